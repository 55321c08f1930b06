#pragma once

#include <vector>

#include "study/field_exhibits.hpp"
#include "study/pipeline.hpp"
#include "study/study.hpp"

namespace eofcast {

/// Follows the hindcasts of a pipeline that has modes, for the figures that show them at work.
class ModalExhibits {
 public:
  /// `trained_rows` are those that the pipeline was fitted to.
  ModalExhibits(const Task& task, const Pipeline& pipeline, size_t trained_rows);

  /// Takes a hindcast's anomalies. For a single modal model, returns the part of their error that lies within the
  /// modes, as lead x location; otherwise nothing.
  Matrix<float> add(size_t row, const Matrix<float>& anomalies, const Anomalies& observed);
  /// With `model.free_run`, the figures show a run from the first window across the whole record, which goes to the
  /// study. So do the workings of the model.
  std::vector<Exhibit> finish(const Settings& settings, const Learner& first, Study& study, Monitor& monitor);

 private:
  /// One series of forecasts and what came to pass.
  struct Trace {
    std::vector<size_t> rows;
    /// For each mode, the coefficient at each row.
    std::vector<std::vector<double>> predicted, observed;
    std::vector<double> rmse;
    /// The anomalies at the last row.
    std::vector<float> last;
  };

  void record(size_t row, std::span<const float> anomalies, const Anomalies& observed);
  FieldPair fields_at(size_t row, std::span<const float> anomalies) const;
  std::vector<FieldPair> run_free(const std::vector<size_t>& shown, Study& study);
  double position_of(size_t row) const;
  /// With a line where training ends, if the chart reaches across it.
  Chart over_time(const std::string& label, std::vector<Curve> curves) const;
  Exhibit show_spectrum(const Learner& learner, Monitor& monitor) const;
  Exhibit show_modes() const;
  std::vector<Exhibit> show_trace(const std::string& what) const;
  /// Whether a free run ends at a fixed point, which may lie as far from the mean as the truth does.
  bool comes_to_rest() const;
  Exhibit show_stability() const;
  Exhibit show_phase() const;

  const Task& task_;
  const Pipeline& pipeline_;
  size_t trained_rows_;
  const ModalBasis* basis_ = nullptr;
  Trace trace_;
};

}  // namespace eofcast
