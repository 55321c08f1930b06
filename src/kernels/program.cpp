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
      const auto error = hn::IfThenZeroElse(hn::IsNaN(target), hn::Load(d, outputs.data() + i) - target);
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

Errors evaluate_tile(const Program& program, const float* parameters, const Tile& tile, float* gradient,
                     Workspace& workspace) {
  const View<const float> outputs = Forward<tile_size>(program, parameters, workspace).run(tile.samples);
  const Backward backward(program, parameters, workspace);
  const Errors errors =
      compare(outputs, tile, workspace.targets.data(), backward.gradients(program.nodes.back().output));
  if (gradient != nullptr) backward.run(tile.samples.rows(), gradient);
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
      targets(program.outputs() * tile_size) {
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

Errors evaluate(const Program& program, const float* parameters, const Tile& tile, float* gradient,
                Workspace& workspace) {
  return HWY_DYNAMIC_DISPATCH(evaluate_tile)(program, parameters, tile, gradient, workspace);
}

}  // namespace eofcast::kernels
#endif
