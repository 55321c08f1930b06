#pragma once

#include <span>
#include <vector>

#include "learn/pretrained/tracks.hpp"
#include "nn/train.hpp"

namespace eofcast::pretrained {

/// Forecasts every lead at once: a regression whose slopes follow the conditions, and networks for what it leaves.
struct Dynamics {
  InputLayout layout;
  /// Term x outcome. The terms are the amounts, and then the amounts times each condition.
  Matrix<float> slopes;
  std::vector<nn::Network> networks;
  /// The leading patterns of the outcomes over leads and modes, which are all that the networks predict. The rows are
  /// orthogonal, and sized so that the networks' targets have a variance near 1.
  Matrix<float> directions;
  /// For each lead, the share of the networks' forecast that is used.
  std::vector<float> network_share;

  /// Example x term.
  Matrix<float> terms(View<const float> inputs) const;
  /// Example x outcome.
  Matrix<float> regression(View<const float> inputs) const;
  Matrix<float> forecast(View<const float> inputs) const;
  /// Example x direction.
  Matrix<float> output_of(const nn::Network& network, View<const float> inputs) const;
  /// Outcomes in the networks' terms.
  Matrix<float> along_directions(View<const float> outcomes) const;

  Archive save() const;
  static Dynamics load(const Archive& archive);
};

/// Solves a ridge regression from its sums of products.
Matrix<double> ridge_slopes(Matrix<double> gram, const Matrix<double>& cross, double penalty);

/// Examples with given targets, for a network. Noise on the amounts teaches it not to lean on any detail, since the
/// observations will differ from the runs in all of them.
class NoisyExamples final : public nn::Samples {
 public:
  /// Refers to all three.
  NoisyExamples(const InputLayout& layout, std::span<const Example> examples, View<const float> targets, float noise);

  size_t size() const override { return examples_.size() * (noise_.empty() ? 1 : noisy_copies); }
  float fill(size_t index, std::span<float> input, std::span<float> target) const override;

 private:
  /// So many that training seldom meets one twice.
  static constexpr size_t noisy_copies = 256;

  const InputLayout& layout_;
  std::span<const Example> examples_;
  View<const float> targets_;
  std::vector<float> emphasis_;
  /// Each copy takes a stretch of this, which is far quicker than drawing anew.
  std::vector<float> noise_;
};

}  // namespace eofcast::pretrained
