#include "transform/interpolation.hpp"

#include <numbers>

#include "study/planted.hpp"
#include "support/expect.hpp"

namespace eofcast::testing {
namespace {

Space regular_globe(double step, double west) {
  std::vector<double> latitudes, longitudes;
  for (int row = 0; row * step < 80; ++row) latitudes.push_back(-40 + (row + 0.5) * step);
  for (int column = 0; column * step < 360; ++column) longitudes.push_back(west + (column + 0.5) * step);
  std::vector<size_t> cells(latitudes.size() * longitudes.size());
  std::iota(cells.begin(), cells.end(), 0);
  return Space::of_grid(latitudes, longitudes, cells);
}

Matrix<float> smooth_map(const Space& space) {
  Matrix<float> map(1, space.size());
  for (size_t i = 0; i < space.size(); ++i)
    map(0, i) =
        static_cast<float>(std::sin(space.longitude[i] * std::numbers::pi / 90) * std::cos(space.latitude[i] / 30));
  return map;
}

double worst_interpolation_error(const Space& source, const Space& target) {
  const Matrix<float> found = Interpolation::between(source, target).apply(smooth_map(source)),
                      wanted = smooth_map(target);
  double worst = 0;
  for (size_t i = 0; i < target.size(); ++i) {
    EXPECT_FALSE(std::isnan(found(0, i)));
    if (std::abs(target.latitude[i]) < 35) worst = std::max<double>(worst, std::abs(found(0, i) - wanted(0, i)));
  }
  return worst;
}

TEST(Interpolation, KeepsAMapOnTheSameGridWhereverItsLongitudesBegin) {
  EXPECT_LT(worst_interpolation_error(regular_globe(4, -180), regular_globe(4, 0)), 1e-4);
}

TEST(Interpolation, FollowsASmoothMapToCoarserFinerAndFromCurvedGrids) {
  EXPECT_LT(worst_interpolation_error(regular_globe(1, -180), regular_globe(4, 0)), 0.01);
  EXPECT_LT(worst_interpolation_error(regular_globe(5, -180), regular_globe(2, 0)), 0.04);
  Space curved = regular_globe(2, 0);
  for (size_t i = 0; i < curved.size(); ++i) curved.longitude[i] += curved.latitude[i] * curved.latitude[i] / 50;
  EXPECT_LT(worst_interpolation_error(curved, regular_globe(4, 0)), 0.04);
}

TEST(Interpolation, AveragesAwayWhatACoarseCellCannotHold) {
  const Space fine = regular_globe(1, 0), coarse = regular_globe(4, 0);
  Matrix<float> stripes(1, fine.size());
  for (size_t i = 0; i < fine.size(); ++i) stripes(0, i) = i % 4 == 0 ? 3 : -1;
  const Matrix<float> averaged = Interpolation::between(fine, coarse).apply(stripes);
  for (const float value : averaged.flat()) ASSERT_NEAR(value, 0, 0.01);
}

TEST(Interpolation, GivesACoastalStationTheSeaBesideItAndAnInlandOneNothing) {
  const Space globe = regular_globe(2, 0), sea = globe.subset(globe.locations_in({-40, 40, 100, 200}));
  Space gauges = Space::of_stations({"coast", "inland", "unplaced"});
  gauges.latitude = {10, 10, missing_value};
  gauges.longitude = {-159, -140, missing_value};
  const Matrix<float> found = Interpolation::between(sea, gauges).apply(Matrix<float>(1, sea.size(), 7));
  EXPECT_FLOAT_EQ(found(0, 0), 7);
  EXPECT_TRUE(std::isnan(found(0, 1)) && std::isnan(found(0, 2)));
}

TEST(Interpolation, MatchesStationsByName) {
  const Matrix<float> found = Interpolation::between(Space::of_stations({"a", "b"}), Space::of_stations({"b", "c"}))
                                  .apply(Matrix<float>(1, 2, std::vector<float>{1, 2}));
  EXPECT_EQ(found(0, 0), 2);
  EXPECT_TRUE(std::isnan(found(0, 1)));
}

}  // namespace
}  // namespace eofcast::testing
