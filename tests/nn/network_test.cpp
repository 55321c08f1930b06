#include "nn/network.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "kernels/processor.hpp"
#include "nn/layers.hpp"
#include "nn/stored_samples.hpp"
#include "support/expect.hpp"

namespace eofcast::nn {
namespace {

using testing::all_kinds;
using testing::fails_with;
using testing::predictions;
using testing::StoredSamples;

Architecture small(Kind kind) { return {kind, 6, 3, 2, 7, {21, 21, 9}, Block::skip_one, Activation::leaky_relu}; }

TEST(Network, ASampleHasTheSameBitsAloneAndAmongOthers) {
  kernels::for_each_instruction_set([] {
    for (const Kind kind : all_kinds) {
      const Network network = Network::initial(small(kind), Random(1));
      const StoredSamples samples(network.architecture, 43, Random(2));
      const Matrix<float> together = predictions(network, samples.inputs);
      for (size_t i = 0; i < samples.size(); ++i)
        ASSERT_TRUE(
            std::ranges::equal(predictions(network, samples.inputs.view().row_range(i, 1)).flat(), together.row(i)));
    }
  });
}

TEST(Network, ReadsAndWritesPartsOfWiderMatrices) {
  const Network network = Network::initial(small(Kind::rnn), Random(1));
  const StoredSamples wide({.inputs = 25}, 35, Random(2));
  const View<const float> samples = wide.inputs.view().column_range(3, 20);
  const Matrix<float> expected = predictions(network, Matrix<float>::copy_of(samples));
  Matrix<float> found(35, 9, -1);
  network.predict(samples, found.view().column_range(1, 7));
  for (size_t i = 0; i < found.rows(); ++i) {
    EXPECT_TRUE(std::ranges::equal(found.row(i).subspan(1, 7), expected.row(i)));
    EXPECT_TRUE(found(i, 0) == -1 && found(i, 8) == -1);
  }
}

TEST(Network, ThreadsMayPredictWithDifferentNetworksAtOnce) {
  const StoredSamples samples(small(Kind::lstm), 40, Random(2));
  std::vector<Network> networks;
  std::vector<std::vector<float>> expected;
  for (const Kind kind : all_kinds) {
    networks.push_back(Network::initial(small(kind), Random(1)));
    expected.push_back(predictions(networks.back(), samples.inputs).release());
  }
  parallel_for(200,
               [&](size_t i) { EXPECT_EQ(predictions(networks[i % 4], samples.inputs).release(), expected[i % 4]); });
}

TEST(Network, AMissingInputGivesAMissingOutputForThatSampleAlone) {
  kernels::for_each_instruction_set([] {
    for (const Kind kind : all_kinds)
      for (const Activation activation : {Activation::tanh, Activation::relu, Activation::leaky_relu}) {
        const Network network = Network::initial({.kind = kind, .window = 7, .activation = activation}, Random(1));
        StoredSamples samples(network.architecture, 9, Random(2));
        samples.inputs(4, 0) = missing_value;
        const Matrix<float> found = predictions(network, samples.inputs);
        for (size_t i = 0; i < found.rows(); ++i) ASSERT_EQ(std::isnan(found(i, 0)), i == 4);
      }
  });
}

TEST(Network, ATcnReadsEveryStepOfItsWindow) {
  for (size_t window = 1; window <= 35; ++window)
    for (size_t depth = 1; depth <= 7; ++depth) {
      const Architecture architecture{.kind = Kind::tcn, .window = window, .widths = std::vector<size_t>(depth, 2)};
      ASSERT_EQ(needed_steps(architecture, layers_of(architecture))[0], std::vector<bool>(window, true));
    }
}

TEST(Network, ASilentOnePredictsZero) {
  const Network network = Network::initial(small(Kind::tcn), Random(1), true);
  EXPECT_EQ(predictions(network, Matrix<float>(3, 20, 1)).release(), std::vector<float>(21, 0));
}

TEST(Network, InitialisersHaveTheirSpread) {
  const auto deviation = [](Initialiser initialiser) {
    const Architecture architecture{.kind = Kind::mlp, .inputs = 50, .widths = {150}, .initialiser = initialiser};
    const std::vector<float> values = Network::initial(architecture, Random(1)).parameters;
    return std::sqrt(std::inner_product(values.begin(), values.begin() + 7500, values.begin(), 0.0) / 7500);
  };
  EXPECT_NEAR(deviation(Initialiser::uniform), 0.05 / std::sqrt(3), 0.001);
  EXPECT_NEAR(deviation(Initialiser::normal), 0.05, 0.0015);
  EXPECT_NEAR(deviation(Initialiser::glorot_normal), std::sqrt(2.0 / 200), 0.003);
}

TEST(Network, AnLstmStartsOrthogonalWithItsForgetGateOpen) {
  const Network network = Network::initial({.widths = {3}}, Random(1));
  const View<const float> weights(network.parameters.data(), 5, 12);
  for (size_t a = 1; a <= 3; ++a)
    for (size_t b = 1; b <= 3; ++b)
      EXPECT_NEAR(std::inner_product(&weights(a, 0), &weights(a + 1, 0), &weights(b, 0), 0.0), a == b, 1e-6);
  EXPECT_TRUE(std::ranges::equal(weights.row(4), std::vector<float>{0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0}));
}

TEST(Network, CountsParametersAndWork) {
  const Architecture stacked{.window = 15, .outputs = 5, .widths = {20, 20, 20}};
  EXPECT_EQ(stacked.parameter_count(), 80 * 22 + 2 * 80 * 41 + 5 * 21);
  EXPECT_EQ(stacked.training_flops(), 6 * (15 * 80 * (21 + 40 + 40) + 20 * 5));
  // The last step depends on 7, 3 and 1 steps of the three layers.
  const Architecture tcn{.kind = Kind::tcn, .window = 15, .inputs = 20, .outputs = 5, .widths = {20, 20, 20}};
  EXPECT_EQ(tcn.training_flops(), 6 * ((7 + 3 + 1) * 3 * 20 * 20 + 20 * 5));
}

TEST(Network, SurvivesSavingAndLoading) {
  for (const Kind kind : all_kinds) {
    const Network network = Network::initial(small(kind), Random(1)), loaded = Network::load(network.save());
    EXPECT_TRUE(loaded.architecture == network.architecture);
    EXPECT_EQ(loaded.parameters, network.parameters);
  }
}

TEST(Network, RefusesADamagedArchive) {
  Network network = Network::initial({.kind = Kind::mlp, .widths = {2}}, Random(1));
  Archive unknown = network.architecture.save();
  unknown.put("kind", std::string("gru"));
  EXPECT_TRUE(fails_with<DataError>("unknown kind 'gru'", [&] { Architecture::load(unknown); }));
  network.parameters.pop_back();
  EXPECT_TRUE(fails_with<DataError>("needs 7 parameters, but has 6", [&] { Network::load(network.save()); }));
  network.architecture.widths = {size_t{1} << 62};
  EXPECT_TRUE(fails_with<DataError>("number of units", [&] { Network::load(network.save()); }));
}

TEST(Network, RefusesShapesThatCannotWork) {
  const auto refused = [](const std::string& fragment, const Architecture& architecture) {
    return fails_with<UsageError>(fragment, [&] { Network::initial(architecture, Random(1)); });
  };
  EXPECT_TRUE(refused("window must be from 1", {.window = 0}));
  EXPECT_TRUE(refused("number of layers", {.widths = {}}));
  EXPECT_TRUE(refused("number of units", {.widths = {4, 0}}));
  EXPECT_TRUE(refused("input's 4 units, but has 5", {.widths = {4, 5, 4}, .block = Block::skip_two}));
  const Network network = Network::initial({}, Random(1));
  EXPECT_TRUE(fails_with<Error>("given 1 x 2 values", [&] { predictions(network, Matrix<float>(1, 2)); }));
}

}  // namespace
}  // namespace eofcast::nn
