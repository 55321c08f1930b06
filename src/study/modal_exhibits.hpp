#pragma once

#include <vector>

#include "study/pipeline.hpp"
#include "study/study.hpp"

namespace eofcast {

/// Follows the hindcasts of a pipeline that has modes, for the figures that show them at work.
class ModalExhibits {
 public:
  ModalExhibits(const Task& task, const Pipeline& pipeline);

  /// Takes a hindcast's anomalies. For a single modal model, returns the part of their error that lies within the
  /// modes, as lead x location; otherwise nothing.
  Matrix<float> add(size_t row, const Matrix<float>& anomalies, const Anomalies& observed);
  /// With `free_run`, the figures show a run from the first window across the whole record, which goes to the study.
  std::vector<Exhibit> finish(bool free_run, Study& study);

 private:
  /// One series of forecasts and what came to pass.
  struct Trace {
    std::vector<size_t> rows;
    std::vector<std::vector<float>> predicted, observed;
    std::vector<double> rmse;
    /// The anomalies at the last row.
    std::vector<float> predicted_field, observed_field;
  };

  void record(size_t row, std::span<const float> anomalies, const Anomalies& observed);
  void run_free(Study& study);
  std::vector<Exhibit> show_modes() const;
  std::vector<Exhibit> show_trace(const std::string& what) const;

  const Task& task_;
  const Pipeline& pipeline_;
  const ModalBasis* basis_ = nullptr;
  Trace trace_;
};

}  // namespace eofcast
