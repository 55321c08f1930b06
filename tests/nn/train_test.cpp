#include "nn/train.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "nn/evaluator.hpp"
#include "nn/order.hpp"
#include "nn/stored_samples.hpp"
#include "support/expect.hpp"

namespace eofcast::nn {
namespace {

using testing::all_kinds;
using testing::StoredSamples;

Architecture small(Kind kind = Kind::lstm) { return {kind, 5, 1, 1, 1, {12, 12}}; }

/// The target needs the oldest step, the newest and the static value, and is not linear in them.
StoredSamples learnable(size_t count, std::uint64_t seed) {
  StoredSamples samples(small(), count, Random(seed));
  for (size_t i = 0; i < count; ++i)
    samples.targets(i, 0) =
        0.6F * (samples.inputs(i, 0) - samples.inputs(i, 5)) + std::abs(samples.inputs(i, 4)) - 0.8F;
  return samples;
}

Trained fit(const Network& start, const Samples& training, const TrainOptions& options,
            const Samples* validation = nullptr) {
  Monitor monitor;
  return train(start, training, validation, options, Random(5), monitor);
}

Network fresh(Kind kind = Kind::lstm) { return Network::initial(small(kind), Random(4)); }

/// Every weight is zero and stays so, which leaves the last bias as the prediction and the only parameter to learn.
Network constant() { return {{.kind = Kind::mlp, .widths = {1}}, {0, 0, 0, 0}}; }

StoredSamples with_targets(const std::vector<float>& targets) {
  StoredSamples samples(constant().architecture, targets.size(), Random(1));
  samples.targets = Matrix<float>(targets.size(), 1, targets);
  return samples;
}

TEST(Train, EveryKindLearnsWhatALineCannot) {
  const StoredSamples training = learnable(1000, 1), unseen = learnable(300, 2);
  for (const Kind kind : all_kinds) {
    const Trained trained = fit(fresh(kind), training, {.learning_rate = 0.02, .anneal = true, .epochs = 40}, &unseen);
    // The best line leaves 1 - 2 / pi = 0.36.
    EXPECT_LT(trained.validation_loss.back(), 0.03) << static_cast<int>(kind);
    EXPECT_EQ(trained.validation_loss.back(), loss(trained.network, unseen));
    EXPECT_EQ(trained.training_loss.size(), 40);
    EXPECT_EQ(trained.best_epoch, 40);
    EXPECT_EQ(trained.steps, 40 * 16);
  }
}

TEST(Train, GivesTheSameBitsAtAnyThreadCountSharedOrNot) {
  const StoredSamples training = learnable(1500, 1), validation = learnable(2100, 2);
  for (const Kind kind : all_kinds)
    for (const size_t batch : {7, 100, 700}) {
      TrainOptions options{.batch = batch, .epochs = 2, .samples_per_epoch = batch == 100 ? 450U : 0U};
      options.dropout = batch == 700 ? 0.2 : 0;
      const Trained alone = fit(fresh(kind), training, options, &validation);
      options.share_batches = true;
      for (const int threads : {1, 2})
        with_threads(threads, [&] {
          const Trained shared = fit(fresh(kind), training, options, &validation);
          EXPECT_EQ(shared.network.parameters, alone.network.parameters);
          EXPECT_EQ(shared.training_loss, alone.training_loss);
          EXPECT_EQ(shared.validation_loss, alone.validation_loss);
        });
    }
}

TEST(Train, DropoutActsInTrainingAloneAndKeepsTheMean) {
  const StoredSamples samples = learnable(500, 1);
  const Trained trained =
      fit(fresh(Kind::mlp), samples, {.learning_rate = 0.02, .epochs = 20, .dropout = 0.4}, &samples);
  EXPECT_EQ(trained.validation_loss.back(), loss(trained.network, samples));
  const Trained still = fit(trained.network, samples, {.learning_rate = 0, .epochs = 1, .dropout = 0.4}, &samples);
  EXPECT_EQ(still.validation_loss.back(), trained.validation_loss.back());
  EXPECT_GT(still.training_loss.back(), 1.1 * still.validation_loss.back());

  std::vector<float> masks(20000);
  draw_masks(0.3, Random(1), masks);
  EXPECT_NEAR(std::ranges::count(masks, 0.0F), 6000, 250);
  EXPECT_NEAR(std::accumulate(masks.begin(), masks.end(), 0.0), 20000, 350);
}

TEST(Train, FindsTheWeightedMeanOfTheTargetsThatAreThere) {
  StoredSamples samples = with_targets({1, 5, missing_value, 100});
  samples.weights = {1.5, 0.5, 1, 0};
  samples.inputs(2, 0) = samples.inputs(3, 0) = missing_value;
  EXPECT_DOUBLE_EQ(loss(constant(), samples), (1.5 * 1 + 0.5 * 25) / 2);
  const Trained trained = fit(constant(), samples, {.optimiser = Optimiser::sgd, .learning_rate = 0.2});
  EXPECT_NEAR(trained.network.parameters.back(), 2, 1e-5);
  EXPECT_NEAR(trained.training_loss.back(), 3, 1e-5);
}

TEST(Train, TakesNoStepWithoutATarget) {
  for (const StoredSamples& samples : {with_targets({}), with_targets({missing_value})}) {
    const Trained trained = fit(constant(), samples, {.epochs = 3, .samples_per_epoch = 4, .patience = 1}, &samples);
    EXPECT_EQ(trained.steps, 0);
    EXPECT_FALSE(trained.diverged);
    EXPECT_TRUE(trained.validation_loss.empty());
    EXPECT_EQ(trained.network.parameters, constant().parameters);
  }
}

TEST(Train, ClipsTheGradientAndAnnealsTheRate) {
  const auto travelled = [](double clip, bool anneal, size_t epochs) {
    const TrainOptions options{Optimiser::sgd, 0.01, anneal, 0, clip, 1, epochs};
    return fit(constant(), with_targets({50}), options).network.parameters.back();
  };
  EXPECT_FLOAT_EQ(travelled(0, false, 1), 1);
  EXPECT_FLOAT_EQ(travelled(1000, false, 1), 1);
  EXPECT_NEAR(travelled(2, false, 100), 2, 1e-4);
  // Three steps of warm-up add up to 2 full steps, and the cosine's 97 to 49.
  EXPECT_NEAR(travelled(2, true, 100), 0.02 * 51, 1e-4);
}

TEST(Train, DecaysTheWeights) {
  Network start = constant();
  start.parameters.back() = 3;
  const Trained trained = fit(start, with_targets({3}), {.learning_rate = 0.1, .weight_decay = 0.5, .epochs = 1});
  EXPECT_FLOAT_EQ(trained.network.parameters.back(), 3 * 0.95F);
}

TEST(Train, StopsEarlyAndGoesBackToTheBestWeights) {
  // The prediction moves by 1 in each epoch, past the validation target or away from it.
  size_t epochs = 0;
  const TrainOptions options{
      .optimiser = Optimiser::sgd, .learning_rate = 1, .patience = 3, .after_epoch = [&] { ++epochs; }};
  for (const float target : {4.0F, 0.0F}) {
    const StoredSamples validation = with_targets({target});
    epochs = 0;
    const Trained trained = fit(constant(), with_targets({50}), options, &validation);
    EXPECT_FLOAT_EQ(trained.network.parameters.back(), target);
    EXPECT_EQ(trained.best_epoch, target);
    EXPECT_EQ(trained.validation_loss.size(), target + 3);
    EXPECT_EQ(epochs, target + 3);
  }
}

TEST(Train, DivergenceLeavesWeightsWhoseLossIsFinite) {
  const StoredSamples samples = with_targets({1});
  for (const double rate : {1e3, 1e6, 1e30})
    for (size_t epochs = 1; epochs <= 8; ++epochs) {
      const Trained trained =
          fit(constant(), samples, {.optimiser = Optimiser::sgd, .learning_rate = rate, .clip = 0, .epochs = epochs});
      EXPECT_TRUE(std::isfinite(loss(trained.network, samples)));
      EXPECT_EQ(trained.diverged, trained.best_epoch < epochs);
      EXPECT_TRUE(trained.diverged || epochs < 8);
    }
}

TEST(Train, DivergenceWithPatienceLeavesTheBestWeights) {
  const StoredSamples samples = learnable(200, 1);
  const TrainOptions options{.optimiser = Optimiser::sgd, .learning_rate = 100, .clip = 0, .patience = 50};
  const Trained trained = fit(fresh(), samples, options, &samples);
  EXPECT_TRUE(trained.diverged);
  EXPECT_EQ(trained.network.parameters, fresh().parameters);
}

TEST(Train, StopsWhenCancelledAndCountsItsSteps) {
  struct Impatient : Monitor {
    bool cancelled() override { return ++checks > 10; }
    int checks = 0;
  } monitor;
  EXPECT_THROW(train(fresh(), learnable(200, 1), nullptr, {}, Random(5), monitor), Cancelled);
  EXPECT_EQ(monitor.training_steps(), 10);
  EXPECT_GT(monitor.training_seconds(), 0);
}

TEST(Train, LeavesDenormalsAsTheyWereOnEveryThread) {
  fit(fresh(), learnable(2000, 1), {.batch = 256, .epochs = 2, .share_batches = true});
  parallel_for(5000, [](size_t) {
    const volatile float smallest = std::numeric_limits<float>::min();
    EXPECT_GT(smallest / 4, 0);
  });
}

TEST(Train, RefusesAnEmptyBatch) {
  EXPECT_TRUE(testing::fails_with<UsageError>("at least 1", [] { fit(constant(), with_targets({1}), {.batch = 0}); }));
}

TEST(Order, AShuffleVisitsEverySampleOnce) {
  for (const size_t count : {1, 2, 16, 17, 100, 1025}) {
    const Order order = Order::shuffled(count, Random(count));
    std::vector<int> visits(count);
    for (size_t position = 0; position < count; ++position) ++visits.at(order[position]);
    EXPECT_EQ(visits, std::vector<int>(count, 1));
  }
}

TEST(Order, NeighbouringPositionsGetUnrelatedSamples) {
  constexpr size_t count = 300, epochs = 15000;
  for (const auto make : {Order::shuffled, Order::drawn}) {
    std::vector<double> firsts(count), gaps(count);
    for (size_t epoch = 0; epoch < epochs; ++epoch) {
      const Order order = make(count, Random(1).fork(epoch));
      ++firsts[order[0]];
      ++gaps[(order[1] + count - order[0]) % count];
    }
    // Chi-squared is 300 +- 25 by chance. A shuffle has no gap of zero, which adds 50.
    const auto add = [](double sum, double found) { return sum + std::pow(found - 50, 2) / 50; };
    EXPECT_LT(std::accumulate(firsts.begin(), firsts.end(), 0.0, add), 400);
    EXPECT_LT(std::accumulate(gaps.begin(), gaps.end(), 0.0, add), 450);
  }
}

}  // namespace
}  // namespace eofcast::nn
