#include "transform/pod.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/linalg.hpp"
#include "core/parallel.hpp"

namespace eofcast {
namespace {

double planted_value(size_t mode) { return 100 / std::sqrt(mode + 1.0); }

/// Orthonormal rows: the cosine basis, each scaled by `scale(row)`.
Matrix<float> cosines(size_t count, size_t length, double (*scale)(size_t)) {
  Matrix<float> rows(count, length);
  for (size_t k = 0; k < count; ++k)
    for (size_t i = 0; i < length; ++i)
      rows(k, i) = scale(k) * std::sqrt(2.0 / length) * std::cos(std::numbers::pi * (i + 0.5) * (k + 1) / length);
  return rows;
}

/// A matrix whose singular values are `planted_value`.
Matrix<float> planted(size_t rows, size_t columns, size_t rank) {
  return linalg::multiply(cosines(rank, rows, planted_value), cosines(rank, columns, [](size_t) { return 1.0; }),
                          {.transpose_a = true});
}

Pod fit(const Matrix<float>& data, PodOptions options) {
  return Pod::fit(data.view(), std::vector<double>(data.columns(), 1), options);
}

class PodShapes : public ::testing::TestWithParam<std::pair<size_t, size_t>> {};

TEST_P(PodShapes, FindsThePlantedValuesWithTheSameBitsOnAnyThreads) {
  const auto data = planted(GetParam().first, GetParam().second, 60);
  Pod one, two;
  with_threads(1, [&] { one = fit(data, {.modes = 8}); });
  with_threads(2, [&] { two = fit(data, {.modes = 8}); });
  ASSERT_EQ(one.size(), 8);
  for (size_t mode = 0; mode < 8; ++mode) EXPECT_NEAR(one.singular_values()[mode] / planted_value(mode), 1, 1e-5);
  EXPECT_TRUE(std::ranges::equal(one.modes().flat(), two.modes().flat()));
}

TEST_P(PodShapes, StopsAtTheRank) {
  EXPECT_EQ(fit(planted(GetParam().first, GetParam().second, 3), {.modes = 8}).size(), 3);
  EXPECT_EQ(fit(Matrix<float>(GetParam().first, GetParam().second), {}).size(), 0);
}

// In turn: the Gram matrix of rows, the same with iteration, that of columns in two panels, and passes over the data.
INSTANTIATE_TEST_SUITE_P(EveryMethod, PodShapes,
                         ::testing::Values(std::pair(70, 200), std::pair(500, 14000), std::pair(12000, 400),
                                           std::pair(3010, 3020)));

TEST(Pod, ModesAreOrthonormalUnderTheWeightsAndRebuildTheData) {
  auto data = planted(30, 50, 5);
  std::vector<double> weight(50);
  for (size_t i = 0; i < 50; ++i) weight[i] = i;
  data(4, 0) = missing_value;
  const Pod pod = Pod::load(Pod::fit(data.view(), weight, {}).save());
  ASSERT_EQ(pod.size(), 5);
  const auto overlap = pod.encode(pod.modes());
  for (size_t a = 0; a < 5; ++a) {
    for (size_t b = 0; b < 5; ++b) EXPECT_NEAR(overlap(a, b), a == b, 1e-5);
    EXPECT_GE(std::ranges::max(pod.modes().row(a)), -std::ranges::min(pod.modes().row(a)));
    EXPECT_EQ(pod.modes()(a, 0), 0);
  }
  const auto coefficients = pod.encode(data);
  const auto rebuilt = pod.decode(coefficients);
  for (size_t c = 1; c < 50; ++c) EXPECT_NEAR(rebuilt(4, c), data(4, c), 1e-4);
  EXPECT_TRUE(std::ranges::equal(pod.encode(data.view().row_range(21, 1)).flat(), coefficients.row(21)));
}

TEST(Pod, KeepsModesUpToAnInformationContent) {
  // The squares are as 1, 1/2, 1/3 and 1/4, which sum to 25/12.
  const Pod pod = fit(planted(30, 50, 4), {.ric = 0.7});
  ASSERT_EQ(pod.size(), 2);
  EXPECT_NEAR(pod.ric()[1], 18.0 / 25, 1e-6);
  EXPECT_NEAR(pod.truncated(1).ric().back(), 12.0 / 25, 1e-6);
}

TEST(Pod, WorksInAnyUnit) {
  for (const float unit : {1e-25F, 1e25F}) {
    auto data = planted(30, 50, 4);
    for (float& value : data.flat()) value *= unit;
    EXPECT_NEAR(fit(data, {.modes = 2}).singular_values().at(1) / unit, planted_value(1), 1e-3);
  }
}

}  // namespace
}  // namespace eofcast
