#include "nn/plain_network.hpp"

#include <cmath>
#include <stdexcept>

namespace eofcast::testing {
namespace {

using nn::Activation;
using nn::Block;
using nn::Kind;

template <class Scalar>
class PlainNetwork {
 public:
  using Values = std::vector<Scalar>;
  using Sequence = std::vector<Values>;

  PlainNetwork(const nn::Architecture& architecture, std::span<const Scalar> parameters, std::span<const float> masks)
      : architecture_(architecture), unused_(parameters), masks_(masks) {}

  Values run(std::span<const Scalar> sample) {
    Sequence sequence = split(sample);
    const size_t levels = architecture_.widths.size();
    for (level_ = 0; level_ < levels; ++level_) {
      in_block_ = architecture_.block != Block::none && level_ > 0 && level_ < levels - 1;
      sequence = in_block_ ? block(sequence) : stacked(sequence);
      statics_.clear();
    }
    Values last = sequence.back();
    last.push_back(1);
    Values outputs = times(last, take(last.size() * architecture_.outputs));
    if (!unused_.empty()) throw std::logic_error("too many parameters");
    return outputs;
  }

 private:
  Sequence split(std::span<const Scalar> sample) {
    if (architecture_.kind == Kind::mlp) return {Values(sample.begin(), sample.end())};
    Sequence steps;
    auto next = sample.begin();
    for (; steps.size() < architecture_.window; next += architecture_.inputs)
      steps.emplace_back(next, next + architecture_.inputs);
    statics_.assign(next, sample.end());
    return steps;
  }

  std::span<const Scalar> take(size_t count) {
    if (count > unused_.size()) throw std::logic_error("too few parameters");
    const std::span<const Scalar> taken = unused_.first(count);
    unused_ = unused_.subspan(count);
    return taken;
  }

  static Values times(const Values& values, std::span<const Scalar> matrix) {
    Values result(matrix.size() / values.size());
    for (size_t r = 0; r < values.size(); ++r)
      for (size_t c = 0; c < result.size(); ++c) result[c] += values[r] * matrix[r * result.size() + c];
    return result;
  }

  static Sequence plus(Sequence left, const Sequence& right) {
    for (size_t step = 0; step < left.size(); ++step)
      for (size_t unit = 0; unit < left[step].size(); ++unit) left[step][unit] += right[step].at(unit);
    return left;
  }

  static Scalar sigmoid(Scalar x) { return 1 / (1 + std::exp(-x)); }

  bool recurrent() const { return architecture_.kind == Kind::lstm || architecture_.kind == Kind::rnn; }

  Scalar activate(Scalar x) const {
    if (architecture_.activation == Activation::tanh || (recurrent() && !in_block_)) return std::tanh(x);
    if (architecture_.activation == Activation::smooth_relu) return (x + std::sqrt(x * x + 4)) / 2 - 1;
    if (x > 0) return x;
    return architecture_.activation == Activation::relu ? 0 : x / 10;
  }

  /// What a layer reads at one step, in the order of its weights.
  Values read(const Sequence& input, size_t step, const Values& own_output) const {
    Values values = input[step];
    if (architecture_.kind == Kind::tcn) {
      const size_t window = architecture_.window, dilation = size_t{1} << level_;
      size_t kernel = 1;
      while (1 + (kernel - 1) * ((size_t{1} << architecture_.widths.size()) - 1) < window) ++kernel;
      for (size_t back = dilation; back < kernel * dilation && back < window; back += dilation)
        for (size_t i = 0; i < input[0].size(); ++i) values.push_back(back <= step ? input[step - back][i] : 0);
    }
    if (recurrent()) values.insert(values.end(), own_output.begin(), own_output.end());
    values.insert(values.end(), statics_.begin(), statics_.end());
    values.push_back(1);
    return values;
  }

  Sequence layer(const Sequence& input) {
    const size_t width = architecture_.widths[level_];
    const bool lstm = architecture_.kind == Kind::lstm;
    Values output(width), cell(width);
    const auto weights = take(read(input, 0, output).size() * width * (lstm ? 4 : 1));
    Sequence outputs;
    for (size_t step = 0; step < input.size(); ++step) {
      const Values z = times(read(input, step, output), weights);
      for (size_t i = 0; i < width; ++i) {
        if (lstm) cell[i] = sigmoid(z[width + i]) * cell[i] + sigmoid(z[i]) * activate(z[2 * width + i]);
        output[i] = lstm ? sigmoid(z[3 * width + i]) * activate(cell[i]) : activate(z[i]);
      }
      outputs.push_back(output);
    }
    if (masks_.empty()) return outputs;
    for (Values& step : outputs)
      for (size_t i = 0; i < width; ++i) step[i] *= masks_[i];
    masks_ = masks_.subspan(width);
    return outputs;
  }

  Sequence stacked(Sequence input) {
    Sequence output = layer(input);
    if (architecture_.kind != Kind::tcn || architecture_.block != Block::none) return output;
    if (input[0].size() != output[0].size()) {
      const auto projection = take(input[0].size() * output[0].size());
      for (Values& step : input) step = times(step, projection);
    }
    return plus(output, input);
  }

  Sequence block(const Sequence& input) {
    if (architecture_.block == Block::skip_one) return plus(input, layer(input));
    if (architecture_.block == Block::skip_two) return plus(input, layer(layer(input)));
    const Sequence shortcut = layer(input);
    return plus(shortcut, architecture_.block == Block::projected_two ? layer(layer(input)) : layer(input));
  }

  const nn::Architecture& architecture_;
  std::span<const Scalar> unused_;
  std::span<const float> masks_;
  Values statics_;
  size_t level_ = 0;
  bool in_block_ = false;
};

}  // namespace

template <class Scalar>
std::vector<Scalar> plain_outputs(const nn::Architecture& architecture, std::span<const Scalar> parameters,
                                  std::span<const Scalar> sample, std::span<const float> masks) {
  return PlainNetwork<Scalar>(architecture, parameters, masks).run(sample);
}

template std::vector<double> plain_outputs(const nn::Architecture&, std::span<const double>, std::span<const double>,
                                           std::span<const float>);

}  // namespace eofcast::testing
