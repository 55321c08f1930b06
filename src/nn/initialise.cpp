// Starting weights as Keras gives them: the chosen initialiser for what a layer reads from below, orthogonal
// recurrent weights, and biases of zero but for the forget gate's.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nn/layers.hpp"
#include "nn/network.hpp"

namespace eofcast::nn {
namespace {

double draw(Initialiser initialiser, const Layer& layer, Random& random) {
  constexpr double small = 0.05;
  if (initialiser == Initialiser::uniform) return random.uniform(-small, small);
  if (initialiser == Initialiser::normal) return small * random.normal();
  // The standard deviation of a standard normal cut off at 2.
  constexpr double truncated_deviation = 0.87962566;
  const auto fans = static_cast<double>(layer.taps * (layer.input_width + layer.columns()) + layer.statics);
  double value = random.normal();
  while (std::abs(value) > 2) value = random.normal();
  return value * std::sqrt(2 / fans) / truncated_deviation;
}

/// Gram-Schmidt on random rows.
void fill_orthonormal(View<float> weights, Random& random) {
  Matrix<double> basis(weights.rows(), weights.columns());
  for (size_t r = 0; r < basis.rows(); ++r) {
    const std::span<double> row = basis.row(r);
    const auto dot = [&](std::span<double> other) {
      return std::transform_reduce(row.begin(), row.end(), other.begin(), 0.0);
    };
    for (double& value : row) value = random.normal();
    for (size_t earlier = 0; earlier < r; ++earlier) {
      const double overlap = dot(basis.row(earlier));
      for (size_t c = 0; c < row.size(); ++c) row[c] -= overlap * basis(earlier, c);
    }
    const double length = std::sqrt(dot(row));
    for (double& value : row) value /= length;
    std::copy(row.begin(), row.end(), weights.row(r).begin());
  }
}

void initialise(const Layer& layer, Initialiser initialiser, Random random, View<float> weights) {
  const auto draw_rows = [&](size_t first, size_t count) {
    std::generate_n(weights.data() + first * layer.columns(), count * layer.columns(),
                    [&] { return static_cast<float>(draw(initialiser, layer, random)); });
  };
  draw_rows(0, layer.recurrent_row());
  draw_rows(layer.static_row(), layer.statics);
  if (layer.recurrent()) fill_orthonormal(weights.row_range(layer.recurrent_row(), layer.width), random);
  if (layer.type == Layer::Type::lstm) std::fill_n(&weights(layer.rows() - 1, layer.width), layer.width, 1.0F);
}

}  // namespace

Network Network::initial(const Architecture& architecture, Random random, bool silent) {
  const std::vector<Layer> layers = layers_of(architecture);
  Network network{architecture, std::vector<float>(layers.back().end())};
  for (size_t i = 0; i < layers.size() - (silent ? 1 : 0); ++i) {
    const Layer& layer = layers[i];
    if (layer.type == Layer::Type::sum) continue;
    initialise(layer, architecture.initialiser, random.fork(i),
               {&network.parameters[layer.offset], layer.rows(), layer.columns()});
  }
  return network;
}

}  // namespace eofcast::nn
