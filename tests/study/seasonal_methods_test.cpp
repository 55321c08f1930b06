#include <gtest/gtest.h>

#include "kernels/population.hpp"
#include "kernels/processor.hpp"
#include "learn/kinds.hpp"
#include "learn/seasonal/features.hpp"
#include "learn/seasonal/network_genome.hpp"
#include "learn/seasonal/stepwise.hpp"
#include "study/distribution.hpp"
#include "study/planted.hpp"
#include "transform/screening.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast::seasonal {
namespace {

using namespace testing;

/// The small case behind the reference values: 20 training years and one more, counted from 0.
double field(size_t year, size_t cell) {
  const double i = year + 1.0, j = cell + 1.0;
  return std::sin(0.37 * i * i * j + j) * (7 - j);
}

double rain(size_t year, size_t place) {
  return 10 + 0.5 * field(year, place) - 0.3 * field(year, place + 1) +
         2 * std::cos(0.91 * (year + 1) * (year + 1) * (place + 1));
}

void expect_small_forecast(const Settings& settings, const std::vector<double>& expected) {
  Task task{{"target", {{}, TimeAxis::regular({}, {.months = 12}, 22), grid_space(1, 4), {22, 4}}, Season{}},
            {{"field", {{}, TimeAxis::regular({}, {.months = 12}, 22), grid_space(1, 6), {22, 6}}}}};
  TrainingPeriod period{21};
  for (size_t year = 0; year < 21; ++year) {
    for (size_t c = 0; c < 6; ++c) task.predictors[0].series.values(year, c) = static_cast<float>(field(year, c));
    for (size_t c = 0; c < 4; ++c) task.target.series.values(year + 1, c) = static_cast<float>(rain(year, c));
    if (year < 20) period.chosen.push_back(year + 1);
  }
  Monitor monitor;
  const Frame frame = Frame::fit(task, period, {});
  const ModelKind* kind = find_kind(settings.model.kind, true);
  const ModelPointer model =
      kind->fit({"", kind, settings.model, settings.seasonal}, TrainingSet(frame, task, {period}, monitor));
  std::vector<float> forecast = model->forecast(frame, HistoryStream(frame, task, 1).at(20, 1)).release();
  for (size_t c = 0; c < 4; ++c) forecast[c] += frame.climate.climatology.mean()[c];
  for (size_t c = 0; c < 4; ++c) EXPECT_NEAR(forecast[c], expected[c], 1e-4);
}

TEST(Pcr, AgreesWithScikitLearn) {
  // PCA(3), then LinearRegression.
  expect_small_forecast({.model = {.kind = "pcr", .modes = 3}}, {10.26869366, 12.32667574, 10.15572027, 9.66396436});
}

TEST(Cca, AgreesWithStatsmodels) {
  // The first two pairs of CanCorr between scikit-learn's PCA(4) of the field and PCA(3) of the target.
  expect_small_forecast({.model = {.kind = "cca", .modes = 4}, .seasonal = {.target_modes = 3, .canonical_modes = 2}},
                        {9.74973184, 11.30184006, 9.65614073, 9.21191694});
}

TEST(Stepwise, AgreesWithStatsmodels) {
  // The first input is a noisy copy of the sum of the next two, so it enters first and leaves once they are in.
  Sample sample{.inputs = Matrix<double>(20, 4)};
  for (size_t year = 0; year < 20; ++year) {
    const double sum = field(year, 0) + field(year, 1);
    std::ranges::copy(std::vector{sum + 4 * field(year, 5), field(year, 0), field(year, 1), field(year, 3)},
                      sample.inputs.row(year).begin());
    sample.outputs.push_back(sum + 0.5 * std::sin(2.3 * (year + 1)));
  }
  const StepwiseFit fit = stepwise_regression(sample, 0.3, 0.3);
  const std::vector<Move> expected = {{0, true, 47.37046711, 1.946721845e-06},
                                      {1, true, 5.292950666, 0.03434303361},
                                      {2, true, 660.6597285, 1.939587963e-14},
                                      {0, false, 0.001557786308, 0.9690049200},
                                      {3, true, 1.507121744, 0.2373346188}};
  ASSERT_EQ(fit.moves.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_EQ(fit.moves[i].input, expected[i].input);
    EXPECT_EQ(fit.moves[i].entered, expected[i].entered);
    EXPECT_NEAR(fit.moves[i].statistic / expected[i].statistic, 1, 1e-6);
    EXPECT_NEAR(fit.moves[i].probability / expected[i].probability, 1, 1e-6);
  }
  EXPECT_NEAR(fit.intercept, -0.03080108, 1e-7);
  const std::vector<double> slopes = {0, 0.99399818, 1.01223981, -0.05822059};
  for (size_t i = 0; i < slopes.size(); ++i) EXPECT_NEAR(fit.slopes[i], slopes[i], 1e-7);
}

TEST(Screening, JoinsSignificantCellsOfOneSignAroundTheGlobe) {
  const Space space = Space::of_grid({0, 10}, {0, 90, 180, 270}, {0, 1, 2, 3, 4, 5, 6, 7});
  // With 20 years, a correlation is significant at 5% from 0.4438.
  const std::vector<double> map = {0.45, -0.6, 0.44, 0.5, NAN, -0.45, 0.9, 0.1};
  EXPECT_EQ(significant_regions(map, space, {.years = 20, .least_cells = 2}),
            (std::vector<std::vector<size_t>>{{0, 3}, {1, 5}}));
}

TEST(Screening, FindsThePlantedRegion) {
  const Task task = planted_task({.years = 60, .response = [](double s) { return 100 + 20 * s + 20 * s * s; }});
  const Task seasons = task_of_seasons(task, {});
  const TrainingPeriod period{61, complete_seasons(seasons)};
  Monitor monitor;
  const Frame frame = Frame::fit(seasons, period, {});
  const TrainingSet training(frame, seasons, {period}, monitor);
  const auto chosen = screen(training, components_of(training, {})[0].series, {});
  const auto planted = task.predictors[0].series.space.locations_in(planted_box);
  EXPECT_TRUE(std::ranges::includes(chosen.at(0).feature.columns, planted));
  EXPECT_LE(chosen[0].feature.columns.size(), planted.size() + 3);
}

TEST(NetworkGenome, StaysWithinBoundsWithRemovedNodesCleared) {
  const auto operators = network_operators({.inputs = 3, .most_nodes = 6, .bound = 2, .mutation = 0.3});
  Random random(1);
  NetworkGenome a = operators.draw(random), b = operators.draw(random);
  for (int round = 0; round < 200; ++round) {
    const auto total = [&] {
      return std::reduce(a.weights.begin(), a.weights.end()) + std::reduce(b.weights.begin(), b.weights.end());
    };
    const float before = total();
    operators.cross(a, b, random);
    ASSERT_NEAR(total(), before, 1e-4);
    operators.mutate(round % 2 == 0 ? a : b, random);
    for (size_t node = 0; node < 6; ++node)
      for (const float weight : a.node(node))
        ASSERT_TRUE(a.control[node] ? weight != 0 && std::abs(weight) <= 2 : weight == 0);
  }
}

TEST(NetworkGenome, HasTheGradientOfFiniteDifferences) {
  Random random(2);
  const NetworkGenome network = network_operators({.inputs = 2, .most_nodes = 5}).draw(random);
  const std::vector<double> inputs = {0.3, -0.7};
  std::vector<double> gradient(network.weights.size());
  network.add_gradient(inputs, 1, gradient);
  for (size_t i = 0; i < gradient.size(); ++i) {
    NetworkGenome above = network, below = network;
    above.weights[i] += 1e-3F;
    below.weights[i] -= 1e-3F;
    EXPECT_NEAR(gradient[i], (above.output(inputs) - below.output(inputs)) / (above.weights[i] - below.weights[i]),
                1e-5);
  }
}

TEST(NetworkGenome, TheVectorKernelMatchesThePlainNetwork) {
  Random random(3);
  const NetworkGenome network = network_operators({.inputs = 3, .most_nodes = 6}).draw(random);
  Matrix<double> inputs(21, 3);
  std::vector<double> outputs(21, 0.5);
  for (double& value : inputs.flat()) value = random.normal();
  double expected = 0;
  for (size_t c = 0; c < 21; ++c) expected += std::pow(network.output(inputs.row(c)) - 0.5, 2) / 21;
  kernels::for_each_instruction_set([&] {
    const std::vector<std::span<const float>> networks = {network.weights};
    EXPECT_NEAR(kernels::population_errors(networks, {inputs, outputs})[0] / expected, 1, 1e-4);
  });
}

TEST(AmountDistribution, AgreesWithScipy) {
  const AmountDistribution gamma(10, 5, 0);
  EXPECT_NEAR(gamma.quantile(0.1), 4.36192391, 1e-6);
  EXPECT_NEAR(gamma.quantile(0.9), 16.70195767, 1e-6);
  EXPECT_NEAR(gamma.chance_up_to(12), 0.70577008, 1e-7);
  EXPECT_NEAR(ErrorShape().quantile(0.9), 1.28155157, 1e-6);
}

TEST(AmountDistribution, KeepsItsMeanWithAChanceOfNoRain) {
  const AmountDistribution rain(3, 4, 0.3);
  EXPECT_EQ(rain.quantile(0.29), 0);
  EXPECT_DOUBLE_EQ(rain.chance_up_to(0), 0.3);
  double mean = 0;
  for (int i = 0; i < 4000; ++i) mean += rain.quantile((i + 0.5) / 4000) / 4000;
  EXPECT_NEAR(mean, 3, 0.002);
}

}  // namespace
}  // namespace eofcast::seasonal
