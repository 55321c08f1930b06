#include "nn/evaluator.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "kernels/processor.hpp"
#include "nn/layers.hpp"

namespace eofcast::nn {
namespace {

using kernels::tile_size;

size_t tile_count(size_t samples) { return (samples + tile_size - 1) / tile_size; }

/// A sample that carries no loss may have missing inputs too, which must not reach the gradient as zero times NaN.
float fill(const Samples& samples, size_t index, std::span<float> input, std::span<float> target) {
  const float weight = samples.fill(index, input, target);
  if (weight == 0 || std::all_of(target.begin(), target.end(), [](float value) { return std::isnan(value); })) {
    std::fill(input.begin(), input.end(), 0.0F);
    std::fill(target.begin(), target.end(), missing_value);
    return 0;
  }
  return weight;
}

void check_rollout(const Rollout& rollout, const Architecture& network) {
  const kernels::Feedback& feedback = rollout.feedback;
  if (rollout.steps == 0 || feedback.window != network.window || feedback.inputs != network.inputs ||
      network.outputs > network.inputs || feedback.gain.size() != network.outputs ||
      feedback.bypass.rows() != network.outputs || feedback.bypass.columns() != network.window * network.inputs)
    throw Error("the rollout does not fit a network from {} steps of {} values to {}", network.window, network.inputs,
                network.outputs);
}

}  // namespace

void draw_masks(double dropout, Random random, std::span<float> masks) {
  // One draw of 64 bits serves four units.
  constexpr int bits = 16;
  constexpr std::uint64_t levels = 1 << bits;
  const auto dropped = static_cast<std::uint64_t>(dropout * levels);
  const float scale = static_cast<float>(levels) / static_cast<float>(levels - dropped);
  std::uint64_t draw = 0;
  for (size_t unit = 0; unit < masks.size(); ++unit, draw >>= bits) {
    if (unit % (64 / bits) == 0) draw = random.bits();
    masks[unit] = scale * static_cast<float>(draw % levels >= dropped);
  }
}

Evaluator::Evaluator(const Network& network, const TrainOptions& options)
    : program_(unroll(
          network.architecture,
          {.backward = options.batch > 0, .dropout = options.dropout > 0, .to_window = options.rollout.steps > 1})),
      dropout_(options.dropout),
      feedback_(options.rollout.feedback) {
  const size_t largest_batch = options.batch, steps = options.rollout.steps;
  if (steps != 1) check_rollout(options.rollout, network.architecture);
  const size_t parameters = network.architecture.parameter_count();
  if (network.parameters.size() != parameters)
    throw Error("the network needs {} parameters, but has {}", parameters, network.parameters.size());
  // Each part has a gradient to clear and to add, which costs too much for one tile if each weight is used but once.
  if (network.architecture.kind == Kind::mlp && largest_batch >= 8 * tile_size) tiles_per_part_ = 4;
  const size_t workers = options.share_batches ? std::min<size_t>(thread_count(), most_parts) : 1;
  for (size_t i = 0; i < workers; ++i) {
    workers_.push_back({{},
                        Matrix<float>(tile_size, steps * program_.sample_size),
                        Matrix<float>(tile_size, steps * program_.outputs()),
                        Matrix<float>(tile_size, program_.mask_size),
                        std::vector<float>(tile_size)});
    for (size_t step = 0; step < steps; ++step) workers_.back().steps.emplace_back(program_);
  }
  // One worker needs only the total and the part at hand.
  const size_t buffers = std::min<size_t>(part_count(largest_batch), workers > 1 ? most_parts : 2);
  for (size_t i = 0; i < buffers; ++i) gradients_.emplace_back(parameters);
}

kernels::Errors Evaluator::errors(std::span<const float> parameters, const Batch& batch) {
  return run({parameters.data(), batch, false});
}

kernels::Errors Evaluator::errors_and_gradient(std::span<const float> parameters, const Batch& batch) {
  return run({parameters.data(), batch, true});
}

size_t Evaluator::part_count(size_t samples) const {
  return std::min((tile_count(samples) + tiles_per_part_ - 1) / tiles_per_part_, most_parts);
}

kernels::Errors Evaluator::run(const Job& job) {
  const size_t parts = part_count(job.batch.size);
  if (workers_.size() > 1) {
    run_shared(job, parts);
  } else {
    run_in_turn(job, parts);
  }
  kernels::Errors total;
  for (size_t part = 0; part < parts; ++part) total += errors_[part];
  return total;
}

void Evaluator::run_in_turn(const Job& job, size_t parts) {
  const kernels::FlushDenormals flush;
  for (size_t part = 0; part < parts; ++part) {
    run_part(job, part, workers_[0], std::min<size_t>(part, 1));
    if (job.with_gradient && part > 0) kernels::add_to(gradients_[0].span(), gradients_[1].span());
  }
}

void Evaluator::run_shared(const Job& job, size_t parts) {
  std::atomic<size_t> next = 0;
  const auto work = [&](size_t worker) {
    const kernels::FlushDenormals flush;
    for (size_t part = next++; part < parts; part = next++) run_part(job, part, workers_[worker], part);
  };
  // By reference, so that std::function allocates nothing.
  parallel_for(std::min(workers_.size(), parts), std::cref(work));
  if (!job.with_gradient) return;
  const kernels::FlushDenormals flush;
  for (size_t part = 1; part < parts; ++part) kernels::add_to(gradients_[0].span(), gradients_[part].span());
}

void Evaluator::run_part(const Job& job, size_t part, Worker& worker, size_t buffer) {
  const Batch& batch = job.batch;
  const size_t tiles = tile_count(batch.size), parts = part_count(batch.size);
  const std::span<float> gradient = job.with_gradient ? gradients_[buffer].span() : std::span<float>();
  std::fill(gradient.begin(), gradient.end(), 0.0F);
  kernels::Errors errors;
  for (size_t index = part * tiles / parts; index < (part + 1) * tiles / parts; ++index) {
    const size_t first = batch.first + index * tile_size, count = std::min(tile_size, batch.size - index * tile_size);
    for (size_t i = 0; i < count; ++i)
      worker.weights[i] = fill(batch.samples, batch.order[first + i], worker.samples.row(i), worker.targets.row(i));
    const size_t masked = job.with_gradient && dropout_ > 0 ? count : 0;
    for (size_t i = 0; i < masked; ++i) draw_masks(dropout_, batch.masks.fork(first + i), worker.masks.row(i));
    const kernels::Tile tile{worker.samples.view().row_range(0, count),
                             worker.targets.view().row_range(0, count),
                             {worker.weights.data(), count},
                             worker.masks.view().row_range(0, masked)};
    errors += kernels::evaluate(program_, job.parameters, tile, feedback_, gradient.data(), worker.steps);
  }
  errors_[part] = errors;
}

}  // namespace eofcast::nn
