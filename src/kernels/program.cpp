#include "kernels/program.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/program.cpp"
#include <hwy/foreach_target.h>
// This comment keeps the next header after foreach_target.h.
#include "kernels/passes_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace eofcast::kernels::HWY_NAMESPACE {
namespace {

/// Fewer samples than this are quicker one by one than in a padded tile.
constexpr size_t fewest_in_tile = 8;

void predict_samples(const Program& program, const float* parameters, View<const float> samples, View<float> outputs,
                     Workspace& workspace) {
  for (size_t first = 0; first < samples.rows();) {
    const size_t left = samples.rows() - first, count = left < fewest_in_tile ? 1 : std::min(left, tile_size);
    const View<const float> some = samples.row_range(first, count);
    transpose(count == 1 ? Forward<1>(program, parameters, workspace).run(some)
                         : Forward<tile_size>(program, parameters, workspace).run(some),
              outputs.row_range(first, count));
    first += count;
  }
}

/// Compares outputs x samples with the targets, and writes the weighted errors, which are the outputs' gradient.
/// It leaves the plain errors in `targets`, with NaN where a target is missing.
Errors compare(View<const float> outputs, const Tile& tile, float* targets, float* gradient) {
  if (outputs.columns() < tile_size) std::fill_n(targets, outputs.rows() * tile_size, missing_value);
  transpose(tile.targets, {targets, outputs.rows(), tile_size});
  std::array<float, tile_size> weights{}, squares{}, counts{};
  std::copy(tile.weights.begin(), tile.weights.end(), weights.begin());

  const Full d;
  for (size_t lane = 0; lane < tile_size; lane += full_lanes) {
    const auto weight = hn::LoadU(d, &weights[lane]);
    auto square = hn::Zero(d), count = hn::Zero(d);
    for (size_t i = lane; i < outputs.rows() * tile_size; i += tile_size) {
      const auto target = hn::Load(d, targets + i);
      const auto difference = hn::Load(d, outputs.data() + i) - target;
      const auto error = hn::IfThenZeroElse(hn::IsNaN(target), difference);
      hn::Store(difference, d, targets + i);
      hn::Store(weight * error, d, gradient + i);
      square = hn::MulAdd(error, error, square);
      count += hn::IfThenZeroElse(hn::IsNaN(target), hn::Set(d, 1.0F));
    }
    hn::StoreU(square, d, &squares[lane]);
    hn::StoreU(count, d, &counts[lane]);
  }

  Errors errors;
  for (size_t lane = 0; lane < tile_size; ++lane) {
    const double weight = weights[lane];
    errors.weighted_squares += weight * squares[lane];
    errors.weight += weight * counts[lane];
    errors.count += counts[lane];
  }
  return errors;
}

/// One tile's way through the steps of a rollout, and back.
class RolloutPass {
 public:
  RolloutPass(const Program& program, const float* parameters, const Feedback& feedback, std::span<Workspace> steps)
      : program_(program),
        parameters_(parameters),
        feedback_(feedback),
        steps_(steps),
        outputs_(program.outputs()),
        fed_(feedback.window * feedback.inputs),
        newest_(fed_ - feedback.inputs) {}

  Errors forward(const Tile& tile, size_t step) const {
    Workspace& workspace = steps_[step];
    const Forward<tile_size> pass(program_, parameters_, workspace);
    pass.load(tile.samples.column_range(step * program_.sample_size, program_.sample_size), tile.masks);
    if (step > 0) {
      carry_errors(steps_[step - 1], step > 1, workspace.drift.data());
      add_values(pass.values(0), workspace.drift.data(), fed_ * tile_size, pass.values(0));
    }
    const View<float> outputs = pass.run(tile.samples.rows());
    if (step > 0) {
      const Factors factors{feedback_.bypass.data(), workspace.drift.data(), fed_};
      multiply({{&factors, 1}, fed_, 1, tile_size, outputs.data(), {outputs.data(), outputs_, tile_size}});
    }
    return compare(outputs, {{}, tile.targets.column_range(step * outputs_, outputs_), tile.weights},
                   workspace.targets.data(), output_gradient(workspace));
  }

  /// Leaves the gradient of the step's drift in the first rows of its gradients.
  void backward(size_t samples, size_t step, float* gradient) const {
    Workspace& workspace = steps_[step];
    float* own = workspace.gradients.data();
    if (steps_.size() > 1) std::fill_n(own, program_.sample_size * tile_size, 0.0F);
    if (step + 1 < steps_.size()) {
      const float* later = steps_[step + 1].gradients.data();
      std::copy_n(later, newest_ * tile_size, own + feedback_.inputs * tile_size);
      add_gained(workspace, later + newest_ * tile_size, output_gradient(workspace));
    }
    if (step > 0) {
      const Factors factors{feedback_.bypass.data(), output_gradient(workspace), outputs_};
      multiply({{&factors, 1}, 1, fed_, tile_size, own, {own, fed_, tile_size}});
    }
    Backward(program_, parameters_, workspace).run(samples, gradient);
  }

 private:
  float* output_gradient(const Workspace& workspace) const {
    return workspace.gradients.data() + program_.nodes.back().output * tile_size;
  }

  /// sums += gain x values, where the step has a target.
  void add_gained(const Workspace& step, const float* values, float* sums) const {
    const Full d;
    for (size_t i = 0; i < outputs_ * tile_size; i += full_lanes) {
      const auto gained = hn::Set(d, feedback_.gain[i / tile_size]) * hn::Load(d, values + i);
      const auto missing = hn::IsNaN(hn::Load(d, step.targets.data() + i));
      hn::Store(hn::Load(d, sums + i) + hn::IfThenZeroElse(missing, gained), d, sums + i);
    }
  }

  /// Moves the window on by a step, and puts the errors of `last` at its end.
  void carry_errors(const Workspace& last, bool drifted, float* drift) const {
    std::fill_n(drift, fed_ * tile_size, 0.0F);
    if (drifted) std::copy_n(last.drift.data() + feedback_.inputs * tile_size, newest_ * tile_size, drift);
    add_gained(last, last.targets.data(), drift + newest_ * tile_size);
  }

  const Program& program_;
  const float* parameters_;
  const Feedback& feedback_;
  std::span<Workspace> steps_;
  size_t outputs_, fed_, newest_;
};

Errors evaluate_tile(const Program& program, const float* parameters, const Tile& tile, const Feedback& feedback,
                     float* gradient, std::span<Workspace> steps) {
  const RolloutPass pass(program, parameters, feedback, steps);
  Errors errors;
  for (size_t step = 0; step < steps.size(); ++step) errors += pass.forward(tile, step);
  if (gradient != nullptr)
    for (size_t step = steps.size(); step-- > 0;) pass.backward(tile.samples.rows(), step, gradient);
  return errors;
}

}  // namespace
}  // namespace eofcast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace eofcast::kernels {

HWY_EXPORT(predict_samples);
HWY_EXPORT(evaluate_tile);

Workspace::Workspace(const Program& program)
    : values(program.rows * tile_size),
      gradients(program.gradient_rows * tile_size),
      targets(program.outputs() * tile_size),
      drift(program.sample_size * tile_size) {
  size_t columns = 0;
  for (const Node& node : program.nodes) columns = std::max(columns, node.columns());
  delta = Buffer(columns * tile_size);
  transposed_delta = Buffer(padded_stride(columns) * tile_size);
  cell_gradient = Buffer(columns * tile_size);
}

Errors& Errors::operator+=(const Errors& other) {
  weighted_squares += other.weighted_squares;
  weight += other.weight;
  count += other.count;
  return *this;
}

void predict(const Program& program, const float* parameters, View<const float> samples, View<float> outputs,
             Workspace& workspace) {
  HWY_DYNAMIC_DISPATCH(predict_samples)(program, parameters, samples, outputs, workspace);
}

Errors evaluate(const Program& program, const float* parameters, const Tile& tile, const Feedback& feedback,
                float* gradient, std::span<Workspace> steps) {
  return HWY_DYNAMIC_DISPATCH(evaluate_tile)(program, parameters, tile, feedback, gradient, steps);
}

}  // namespace eofcast::kernels
#endif
