#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>

#include "kernels/processor.hpp"
#include "kernels/update.hpp"
#include "nn/stored_samples.hpp"

namespace eofcast::kernels {
namespace {

/// Takes four steps, on enough copies of three parameters to fill whole vectors and leave a remainder.
void expect_parameters(Update options, const std::array<double, 3>& expected) {
  constexpr size_t count = 39;
  constexpr std::array<float, 3> start{1, -2, 0.5};
  constexpr std::array<std::array<float, 3>, 4> gradients{
      {{0.5, -3, 1e-7}, {-0.2, -1, 2e-7}, {0.1, 4, 0}, {0.9, 0.01, -1e-7}}};
  options.gradient_scale = 0.25;
  for_each_instruction_set([&] {
    std::vector<float> parameters(count), gradient(count), state(2 * count);
    for (size_t i = 0; i < count; ++i) parameters[i] = start[i % 3];
    for (options.step = 1; options.step <= gradients.size(); ++options.step) {
      for (size_t i = 0; i < count; ++i) gradient[i] = 4 * gradients[options.step - 1][i % 3];
      update(options, gradient, parameters, state);
    }
    for (size_t i = 0; i < count; ++i) ASSERT_NEAR(parameters[i], expected[i % 3], 5e-7) << instruction_set();
  });
}

// The expected values are from torch.optim 2.16 in double precision, with eps=1e-7, alpha=0.9 and rho=0.95.
TEST(Optimisers, AgreeWithPyTorch) {
  expect_parameters({.optimiser = Optimiser::adam, .learning_rate = 0.1}, {0.76169918, -1.82828286, 0.33119760});
  expect_parameters({.optimiser = Optimiser::rmsprop, .learning_rate = 0.1}, {0.46326129, -1.83680439, 0.36503232});
  expect_parameters({.optimiser = Optimiser::sgd, .learning_rate = 0.1}, {0.87000000, -2.00100000, 0.49999998});
  expect_parameters({.optimiser = Optimiser::adadelta, .learning_rate = 10}, {0.97091564, -1.99604149, 0.49999800});
  expect_parameters({.optimiser = Optimiser::adamax, .learning_rate = 0.1}, {0.81109598, -1.84566426, 0.35388565});
  expect_parameters({.learning_rate = 0.1, .weight_decay = 0.2}, {0.69207552, -1.68218146, 0.29850437});
}

TEST(Kernels, SumsAgreeWithPlainLoops) {
  for_each_instruction_set([] {
    for (const size_t count : {0, 1, 15, 16, 17, 1031}) {
      std::vector<float> values(count), sums(count, 2);
      double squares = 0;
      for (size_t i = 0; i < count; ++i) {
        values[i] = std::cos(static_cast<float>(i));
        squares += std::pow(values[i], 2);
      }
      EXPECT_NEAR(sum_of_squares(values), squares, 1e-6 * squares);
      add_to(sums, values);
      for (size_t i = 0; i < count; ++i) ASSERT_EQ(sums[i], 2 + values[i]);
    }
  });
}

TEST(Kernels, TanhIsCloseEverywhere) {
  const nn::Network tanh{{.kind = nn::Kind::mlp, .widths = {1}}, {1, 0, 1, 0}};
  std::vector<float> values{1e-20F, 1e10F, -1e30F, HUGE_VALF, -HUGE_VALF};
  for (int i = -4000; i <= 4000; ++i) values.push_back(static_cast<float>(i) / 400);
  for_each_instruction_set([&] {
    const Matrix<float> found = testing::predictions(tanh, {values.data(), values.size(), 1});
    for (size_t i = 0; i < values.size(); ++i) {
      const double expected = std::tanh(static_cast<double>(values[i]));
      ASSERT_NEAR(found(i, 0), expected, 2e-6 * std::abs(expected)) << values[i];
    }
  });
}

TEST(Kernels, DenormalsAreFlushedOnlyWithinTheScope) {
  const auto denormal_survives = [] {
    volatile float value = std::numeric_limits<float>::min();
    value = value / 4;
    return value != 0;
  };
  {
    const FlushDenormals flush;
    EXPECT_FALSE(denormal_survives());
  }
  EXPECT_TRUE(denormal_survives());
}

}  // namespace
}  // namespace eofcast::kernels
