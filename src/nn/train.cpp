#include "nn/train.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "nn/descent.hpp"

namespace eofcast::nn {
namespace {

using kernels::Errors;

/// Goes through all samples in runs that are short enough to notice a cancellation.
template <class Evaluate>
Errors all_errors(const Samples& samples, Evaluate evaluate) {
  constexpr size_t run = 2048;
  const Order order = Order::sequential();
  Errors total;
  for (size_t first = 0; first < samples.size(); first += run)
    total += evaluate(Batch{samples, order, first, std::min(run, samples.size() - first)});
  return total;
}

/// The share of the learning rate to use at a step, counted from 0.
double annealing(double step, double steps) {
  const double warm_up = std::ceil(0.03 * steps);
  if (step < warm_up) return (step + 1) / warm_up;
  return 0.5 * (1 + std::cos(std::numbers::pi * (step - warm_up) / (steps - warm_up)));
}

/// Tells the monitor of the steps taken during its life, however that ends.
class CountedSteps {
 public:
  CountedSteps(Monitor& monitor, const Descent& descent)
      : monitor_(monitor), descent_(descent), before_(descent.steps()) {
    monitor_.begin_training();
  }
  ~CountedSteps() { monitor_.end_training(descent_.steps() - before_); }

 private:
  Monitor& monitor_;
  const Descent& descent_;
  std::uint64_t before_;
};

class Training {
 public:
  Training(Network start, const TrainOptions& options, Monitor& monitor)
      : options_(options), monitor_(monitor), result_{.network = start}, descent_(std::move(start), options) {}

  Trained run(const Samples& training, const Samples* validation, Random random) && {
    const Errors at_start = validation != nullptr ? validate(*validation) : Errors{};
    const bool validating = at_start.count > 0, stopping_early = validating && options_.patience > 0;
    double best = std::isnan(at_start.mean_square()) ? HUGE_VAL : at_start.mean_square();

    for (size_t epoch = 1; epoch <= options_.epochs; ++epoch) {
      const std::optional<Errors> errors = run_epoch(training, epoch, random.fork(epoch));
      const double score = errors && validating ? validate(*validation).mean_square() : 0;
      result_.diverged = !errors || !std::isfinite(score);
      if (result_.diverged) break;
      result_.training_loss.push_back(errors->mean_square());
      if (validating) result_.validation_loss.push_back(score);
      if (!stopping_early || score < best) {
        best = score;
        result_.best_epoch = epoch;
        result_.network.parameters = descent_.network().parameters;
      }
      if (options_.after_epoch) options_.after_epoch();
      if (stopping_early && epoch - result_.best_epoch >= options_.patience) break;
    }
    result_.steps = descent_.steps();
    return std::move(result_);
  }

 private:
  Errors validate(const Samples& samples) {
    return all_errors(samples, [&](const Batch& batch) {
      monitor_.check();
      return descent_.errors(batch);
    });
  }

  /// Nothing if the network diverged.
  std::optional<Errors> run_epoch(const Samples& samples, size_t epoch, Random random) {
    const bool draw = options_.samples_per_epoch > 0 && samples.size() > 0;
    const Order order = draw ? Order::drawn(samples.size(), random) : Order::shuffled(samples.size(), random);
    const size_t length = draw ? options_.samples_per_epoch : samples.size();
    const size_t batches = (length + options_.batch - 1) / options_.batch;

    const Random masks = random.fork("dropout");
    const CountedSteps counted(monitor_, descent_);
    Errors total;
    for (size_t index = 0; index < batches; ++index) {
      monitor_.check();
      const size_t first = index * options_.batch;
      const double share = options_.anneal ? annealing((epoch - 1) * batches + index, options_.epochs * batches) : 1;
      const std::optional<Errors> errors = descent_.step(
          {samples, order, first, std::min(options_.batch, length - first), masks}, share * options_.learning_rate);
      if (!errors) return std::nullopt;
      total += *errors;
    }
    // No loss has seen the weights of the last step yet, and they may be about to be kept.
    const Errors after = descent_.errors({samples, order, 0, std::min(kernels::tile_size, length)});
    if (!std::isfinite(after.weighted_squares + kernels::sum_of_squares(descent_.network().parameters)))
      return std::nullopt;
    return total;
  }

  const TrainOptions& options_;
  Monitor& monitor_;
  Trained result_;
  Descent descent_;
};

}  // namespace

Trained train(Network start, const Samples& training, const Samples* validation, const TrainOptions& options,
              Random random, Monitor& monitor) {
  if (options.batch == 0) throw UsageError("a batch must hold at least 1 sample, but holds 0");
  if (!(options.dropout >= 0 && options.dropout < 1))
    throw UsageError("dropout must be at least 0 and below 1, but is {}", options.dropout);
  return Training(std::move(start), options, monitor).run(training, validation, random);
}

double loss(const Network& network, const Samples& samples, const Rollout& rollout) {
  Evaluator evaluator(network, {.batch = 0, .share_batches = true, .rollout = rollout});
  return all_errors(samples, [&](const Batch& batch) { return evaluator.errors(network.parameters, batch); })
      .mean_square();
}

}  // namespace eofcast::nn
