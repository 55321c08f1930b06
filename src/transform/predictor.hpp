#pragma once

#include <span>
#include <vector>

#include "data/case.hpp"
#include "transform/anomalies.hpp"
#include "transform/pod.hpp"

namespace eofcast {

/// The chosen rows of a series, less `lag`, as a series of their own. Places with under `least` values are blanked.
Series chosen_rows(const Series& series, std::span<const size_t> rows, size_t lag, size_t least);

/// What each place's anomaly is multiplied by, so that products between rows weigh places by their area, or with
/// `standardise` alike, and the rows have a mean square length of 1.
std::vector<float> gains_for_products(const Past& training, const Climate& climate, bool standardise);
/// Row x place: the anomalies times their gains, and kept within `limit` of zero if that is above 0.
Matrix<float> scaled_anomalies(const Past& training, const Climate& climate, std::span<const float> gain, float limit);

/// A predictor's transforms, which reduce it to what a model can take in.
struct PredictorTransform {
  static constexpr size_t most_indices = 8;

  Climate climate;
  /// Gives the columns of a table, which may be in any units, the same say.
  std::vector<float> gain;
  /// If above 0, scaled anomalies are kept within this of 0.
  float limit = 0;
  /// Steps: the modes whose coefficients are its indices.
  Pod pod;
  /// Steps: the predictor's place at each of the target's, or `Neighbours::none`; empty if they share none.
  std::vector<size_t> nearest;
  /// Seasons: training year x place, scaled. With so few years, they are their own best basis.
  Matrix<float> years;
  /// Steps: whether the models see its values at the leads too.
  bool known_ahead = false;

  /// `target` holds the places of the target's own transforms.
  static PredictorTransform fit(const Task& task, const Input& input, const TrainingPeriod& period, const Space& target,
                                bool cycle);

  size_t indices() const { return pod.size(); }
  bool is_local() const { return !nearest.empty(); }

  Archive save() const;
  static PredictorTransform load(const Archive& archive);
};

/// The rows of a predictor that are known, at the end of one of the target's, about that or a later step.
RowRange known_rows(const Input& predictor, const TimeAxis& target, size_t row, size_t lead = 0);

/// Reads a predictor as it was known at the end of each of the target's steps.
class PredictorReader {
 public:
  PredictorReader(const PredictorTransform& transform, const Input& input);

  /// `local` is written only for a local predictor.
  void read(const TimeAxis& target, size_t row, size_t lead, std::span<float> indices, std::span<float> local);
  /// The scaled anomalies that were last read.
  std::span<const float> field() const { return field_.flat(); }
  /// The share of their variance that was unknown, because the newest rows have not arrived.
  double unknown_share() const;

 private:
  const PredictorTransform* transform_;
  const Input* input_;
  Anomalies anomalies_;
  /// A slow predictor stays the same for many steps of the target.
  RowRange held_;
  Matrix<float> field_, indices_;
};

}  // namespace eofcast
