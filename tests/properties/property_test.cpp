#include <algorithm>
#include <numeric>

#include "core/random.hpp"
#include "readers/fixtures.hpp"
#include "study/simulated_ocean.hpp"
#include "study/study.hpp"

namespace eofcast::testing {
namespace {

constexpr size_t rows = 8, columns = 18, steps = 180;

/// One of the ways in which a file may hold the same record.
struct Disguise {
  std::vector<size_t> axis_order = {0, 1, 2};
  bool flip_latitude = false, from_date_line = false, packed = false;
  size_t first_column = 0;
  std::vector<size_t> chunks = {};

  static Disguise draw(Random& random, bool may_pack) {
    Disguise disguise{.flip_latitude = random.chance(0.5),
                      .from_date_line = random.chance(0.5),
                      .packed = may_pack && random.chance(0.7),
                      .first_column = random.below(columns)};
    random.shuffle(disguise.axis_order);
    if (random.chance(0.5)) disguise.chunks = {3 + random.below(6), 3 + random.below(6), 3 + random.below(6)};
    return disguise;
  }
};

class Disguises : public Reading {
 protected:
  Disguises() {
    const Series ocean = SimulatedOcean::simulate({.rows = rows, .columns = columns, .steps = steps}).series;
    for (size_t step = 0; step < steps; ++step)
      for (size_t i = 0; i < ocean.space.size(); ++i) truth_(step, ocean.space.cells[i]) = ocean.values(step, i);
  }

  File disguised(size_t first, size_t count, const Disguise& how, double offset) const {
    const auto row_of = [&](size_t i) { return how.flip_latitude ? rows - 1 - i : i; };
    const auto column_of = [&](size_t i) { return (i + how.first_column) % columns; };
    File file = daily_grid(0, Numbers(rows), Numbers(columns));
    file["time"] = {
        "time", {"time"}, counting(count, static_cast<double>(first)), {{"units", "months since 2000-01-01"}}};
    for (size_t i = 0; i < rows; ++i) file["lat"].values[i] = -35 + 10 * static_cast<double>(row_of(i));
    for (size_t i = 0; i < columns; ++i) {
      const double east = 10 + 20 * static_cast<double>(column_of(i));
      file["lon"].values[i] = how.from_date_line && east > 180 ? east - 360 : east;
    }
    Field& field = file["sst"];
    const Names names = field.dimensions;
    const std::vector<size_t> lengths = {count, rows, columns};
    for (size_t axis = 0; axis < 3; ++axis) field.dimensions[axis] = names[how.axis_order[axis]];
    for (size_t at = 0; at < count * rows * columns; ++at) {
      std::array<size_t, 3> index{};
      for (size_t axis = 3, rest = at; axis-- > 0; rest /= lengths[how.axis_order[axis]])
        index[how.axis_order[axis]] = rest % lengths[how.axis_order[axis]];
      const double value = truth_(first + index[0], row_of(index[1]) * columns + column_of(index[2]));
      field.values.push_back(!how.packed ? value : std::isnan(value) ? -32768 : std::round((value - offset) * 1000));
    }
    field.type = how.packed ? NC_SHORT : NC_FLOAT;
    if (how.packed) field.numbers = {{"scale_factor", {0.001}}, {"add_offset", {offset}}, {"_FillValue", {-32768}}};
    field.chunks = how.chunks;
    if (!how.chunks.empty()) file.format = NC_NETCDF4;
    return file;
  }

  /// The record in up to four files, listed in any order, each in its own disguise.
  std::vector<std::string> scattered(Random random, bool may_pack) const {
    std::vector<std::string> paths;
    for (size_t first = 0, count = 0; first < steps; first += count) {
      count = 45 + random.below(steps);
      if (first + count + 10 > steps) count = steps - first;
      const File file = disguised(first, count, Disguise::draw(random, may_pack), random.uniform(15, 25));
      paths.push_back(write(file, fmt::format("{}.nc", random.bits())));
    }
    return paths;
  }

  std::string plain() const { return write(disguised(0, steps, {}, 0)); }

 private:
  Matrix<float> truth_{steps, rows* columns, missing_value};
};

/// The largest difference between two sets of values at the same places on the globe.
double difference(const Matrix<float>& a, const Space& at, const Matrix<float>& b, const Space& bt) {
  EXPECT_EQ(std::pair(a.rows(), at.size()), std::pair(b.rows(), bt.size()));
  double largest = 0;
  for (size_t i = 0; i < at.size(); ++i) {
    const size_t j = bt.locations_in({at.latitude[i], at.latitude[i], at.longitude[i], at.longitude[i]}).at(0);
    EXPECT_EQ(at.weight[i], bt.weight[j]);
    for (size_t row = 0; row < a.rows(); ++row) {
      const double apart = std::abs(a(row, i) - b(row, j));
      if (!(apart <= largest)) largest = std::isnan(apart) ? HUGE_VAL : apart;
    }
  }
  return largest;
}

TEST_F(Disguises, LeaveTheSeriesUnchanged) {
  const std::string original = plain();
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const bool packs = seed % 2 == 1;
    io::Source source{.files = scattered(random.fork("files"), packs)};
    if (seed % 3 > 0) {
      const double west = random.uniform(-180, 360);
      source.longitude = {west, west + random.uniform(90, 300)};
    }
    const Series expected = read(original, source), found = read(source);
    EXPECT_EQ(found.time.stamps, expected.time.stamps);
    EXPECT_EQ(found.time.periods, expected.time.periods);
    EXPECT_EQ(found.space.grid.wraps, source.longitude.empty());
    EXPECT_TRUE(std::ranges::is_sorted(found.space.grid.x.values));
    EXPECT_LE(difference(found.values, found.space, expected.values, expected.space), packs ? 0.00051 : 0);
  }
}

Matrix<float> lim_forecast(const Series& series) {
  const Task task{.target = {"target", series}};
  Settings settings;
  settings.forecast.leads = 3;
  settings.model.kind = "lim";
  Monitor monitor;
  return run_study(task, complete(settings, task), {}, monitor).forecast.value_or(Forecast{}).field.mean;
}

TEST_F(Disguises, LeaveTheForecastUnchanged) {
  const Series original = read(plain());
  const Matrix<float> expected = lim_forecast(original);
  ASSERT_EQ(expected.rows(), 3U);
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const bool packs = seed % 2 == 1;
    const Series series = read({.files = scattered(Random(seed), packs)});
    EXPECT_LE(difference(lim_forecast(series), series.space, expected, original.space), packs ? 0.003 : 1e-4) << seed;
  }
}

}  // namespace
}  // namespace eofcast::testing
