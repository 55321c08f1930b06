// The vector code, on every instruction set, against the plain network and its finite differences in double precision.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/processor.hpp"
#include "nn/evaluator.hpp"
#include "nn/plain_network.hpp"
#include "nn/stored_samples.hpp"

namespace eofcast::nn {
namespace {

using testing::StoredSamples;

/// Of one sample, with its masks, through all the steps of its rollout.
double plain_squares(const Architecture& network, const std::vector<double>& parameters, const StoredSamples& samples,
                     size_t index, const TrainOptions& options) {
  // More than any of these networks has hidden units.
  std::vector<float> masks(options.dropout > 0 ? 128 : 0);
  draw_masks(options.dropout, Random(0).fork(index), masks);
  const kernels::Feedback& feedback = options.rollout.feedback;
  const size_t fed = network.window * network.inputs;
  // For each step from the first window's oldest: the forecast less the observation.
  std::vector<double> drift(fed + options.rollout.steps * network.inputs);
  double sum = 0;
  for (size_t step = 0; step < options.rollout.steps; ++step) {
    const auto observed = samples.inputs.row(index).subspan(step * network.sample_size(), network.sample_size());
    std::vector<double> sample(observed.begin(), observed.end());
    const double* moved = &drift[step * network.inputs];
    for (size_t i = 0; i < fed; ++i) sample[i] += moved[i];
    const auto outputs = testing::plain_outputs<double>(network, parameters, sample, masks);
    for (size_t j = 0; j < outputs.size(); ++j) {
      double error = outputs[j] - samples.targets(index, step * outputs.size() + j);
      if (std::isnan(error)) continue;
      for (size_t i = 0; step > 0 && i < fed; ++i) error += feedback.bypass(j, i) * moved[i];
      if (!feedback.gain.empty()) drift[fed + step * network.inputs + j] = feedback.gain[j] * error;
      sum += error * error;
    }
  }
  return sum;
}

double half_squares(const Architecture& architecture, const std::vector<double>& parameters,
                    const StoredSamples& samples, const TrainOptions& options) {
  double sum = 0;
  for (size_t i = 0; i < samples.size(); ++i)
    sum += samples.weights[i] * plain_squares(architecture, parameters, samples, i, options);
  return sum / 2;
}

double finite_difference(const Network& network, const StoredSamples& samples, size_t index,
                         const TrainOptions& options) {
  constexpr double step = 1e-7;
  std::vector<double> parameters(network.parameters.begin(), network.parameters.end());
  parameters[index] += step;
  const double above = half_squares(network.architecture, parameters, samples, options);
  parameters[index] -= 2 * step;
  return (above - half_squares(network.architecture, parameters, samples, options)) / (2 * step);
}

void expect_plain_outputs(const Network& network, const StoredSamples& samples) {
  const std::vector<double> parameters(network.parameters.begin(), network.parameters.end());
  const Matrix<float> found = testing::predictions(network, samples.inputs);
  for (size_t i = 0; i < samples.size(); ++i) {
    const std::vector<double> sample(samples.inputs.row(i).begin(), samples.inputs.row(i).end());
    const auto expected = testing::plain_outputs<double>(network.architecture, parameters, sample);
    for (size_t j = 0; j < expected.size(); ++j) ASSERT_NEAR(found(i, j), expected[j], 5e-5) << i << ", " << j;
  }
}

/// Checks the outputs, the loss, and the gradient of every `stride`th parameter.
void expect_plain_results(const Architecture& architecture, size_t batch, size_t stride, TrainOptions options = {}) {
  options.batch = batch;
  Random random(7);
  Network network = Network::initial(architecture, random);
  // Biases of zero would hide faults, and would put ReLU on its kink.
  for (float& parameter : network.parameters) parameter += static_cast<float>(random.uniform(-0.1, 0.1));
  StoredSamples samples(architecture, batch, Random(8), options.rollout.steps);
  for (float& weight : samples.weights) weight = static_cast<float>(random.uniform(0.5, 1.5));
  samples.targets(batch - 1, 0) = missing_value;

  const double squares =
      half_squares(architecture, {network.parameters.begin(), network.parameters.end()}, samples, options);
  std::vector<double> expected;
  double mean_size = 0;
  for (size_t i = 0; i < network.parameters.size(); i += stride)
    expected.push_back(finite_difference(network, samples, i, options));
  for (const double value : expected) mean_size += std::abs(value) / expected.size();
  ASSERT_GT(mean_size, 1e-4);

  kernels::for_each_instruction_set([&] {
    SCOPED_TRACE(kernels::instruction_set());
    if (options.rollout.steps == 1) expect_plain_outputs(network, samples);
    Evaluator evaluator(network, options);
    const Order order = Order::sequential();
    // The second run meets whatever the first left in memory.
    evaluator.errors_and_gradient(network.parameters, {samples, order, 0, batch});
    const kernels::Errors errors = evaluator.errors_and_gradient(network.parameters, {samples, order, 0, batch});
    EXPECT_NEAR(errors.weighted_squares / 2, squares, 1e-5 * squares);
    EXPECT_EQ(errors.count, batch * samples.targets.columns() - 1);
    for (size_t i = 0; i < expected.size(); ++i)
      ASSERT_NEAR(evaluator.gradient()[i * stride], expected[i], 1e-4 * (std::abs(expected[i]) + mean_size))
          << "parameter " << i * stride;
  });
}

class Gradient : public ::testing::TestWithParam<Kind> {};

TEST_P(Gradient, IsRightForEveryBlockAndActivation) {
  for (const Block block : {Block::none, Block::skip_one, Block::skip_two, Block::projected_two, Block::projected_one})
    for (const Activation activation :
         {Activation::tanh, Activation::relu, Activation::leaky_relu, Activation::smooth_relu}) {
      SCOPED_TRACE(fmt::format("block {}, activation {}", static_cast<int>(block), static_cast<int>(activation)));
      const size_t middle = block == Block::skip_one || block == Block::skip_two ? 3 : 2;
      expect_plain_results({GetParam(), 5, 2, 2, 2, {3, 3, middle, 4}, block, activation}, 2, 1);
    }
}

// These widths take every shape of block in the matrix product, and these batches end in partial tiles.
TEST_P(Gradient, IsRightForOddWidthsAndBatches) {
  const size_t sparse = GetParam() == Kind::lstm ? 4 : 1;
  expect_plain_results({GetParam(), 3, 7, 0, 5, {31, 13}}, 37, 13 * sparse + 1);
  expect_plain_results({GetParam(), 2, 1, 5, 19, {95}}, 9, 41 * sparse);
  expect_plain_results({GetParam(), 1, 1, 0, 2, {1}}, 1, 1);
  expect_plain_results({GetParam(), 2, 1, 1, 1, {2}}, 555, 1);
}

TEST_P(Gradient, IsRightForLongWindows) {
  expect_plain_results({GetParam(), 15, 1, 1, 2, {3, 3, 3}}, 3, 1);
  expect_plain_results({GetParam(), 30, 2, 0, 2, {2}}, 3, 1);
}

TEST_P(Gradient, IsRightWithDropout) {
  for (const Block block : {Block::none, Block::skip_one, Block::projected_two})
    expect_plain_results({GetParam(), 4, 2, 1, 2, {5, 5, 6}, block}, 35, 5, {.dropout = 0.3});
}

TEST_P(Gradient, IsRightThroughARollout) {
  for (const size_t window : {1, 3}) {
    // The third input is a predictor, which nothing is fed back to.
    Rollout rollout{5, {window, 3, {0.4F, 0.7F}, Matrix<float>(2, window * 3)}};
    Random random(3);
    for (float& slope : rollout.feedback.bypass.flat()) slope = static_cast<float>(random.uniform(-0.5, 0.5));
    expect_plain_results({GetParam(), window, 3, 1, 2, {3, 4}}, 34, 3, {.rollout = rollout});
    expect_plain_results({GetParam(), window, 3, 0, 2, {4}}, 2, 1, {.dropout = 0.2, .rollout = rollout});
  }
}

INSTANTIATE_TEST_SUITE_P(Kinds, Gradient, ::testing::ValuesIn(testing::all_kinds));

}  // namespace
}  // namespace eofcast::nn
