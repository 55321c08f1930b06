#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/program.hpp"
#include "nn/order.hpp"
#include "nn/train.hpp"

namespace eofcast::nn {

/// The samples at `size` consecutive positions of an order.
struct Batch {
  const Samples& samples;
  const Order& order;
  size_t first = 0, size = 0;
  /// Each position forks the masks of its dropout from this.
  Random masks{0};
};

/// Zero for each hidden unit that is dropped, and for the others what keeps the mean at 1.
void draw_masks(double dropout, Random random, std::span<float> masks);

/// Finds the errors of batches and their gradients, in memory that it takes at the start. A batch is cut into parts
/// by its size alone and the parts are added in order, so the bits are the same whether or not threads share them.
class Evaluator {
 public:
  /// `options.batch` bounds the batches whose gradient is wanted, and is 0 if there are none.
  Evaluator(const Network& network, const TrainOptions& options);

  kernels::Errors errors(std::span<const float> parameters, const Batch& batch);
  /// Also finds the gradient of half the weighted squares, with dropout.
  kernels::Errors errors_and_gradient(std::span<const float> parameters, const Batch& batch);
  std::span<const float> gradient() const { return gradients_.front().span(); }

 private:
  static constexpr size_t most_parts = 16;

  struct Worker {
    std::vector<kernels::Workspace> steps;
    Matrix<float> samples, targets, masks;
    std::vector<float> weights;
  };
  struct Job {
    const float* parameters;
    const Batch& batch;
    bool with_gradient;
  };

  size_t part_count(size_t samples) const;
  kernels::Errors run(const Job& job);
  void run_in_turn(const Job& job, size_t parts);
  void run_shared(const Job& job, size_t parts);
  void run_part(const Job& job, size_t part, Worker& worker, size_t buffer);

  kernels::Program program_;
  double dropout_;
  kernels::Feedback feedback_;
  size_t tiles_per_part_ = 1;
  std::vector<Worker> workers_;
  std::vector<kernels::Buffer> gradients_;
  std::array<kernels::Errors, most_parts> errors_;
};

}  // namespace eofcast::nn
