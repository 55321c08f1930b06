#pragma once

#include <vector>

#include "learn/model.hpp"

namespace eofcast::search {

/// Forecasts to be issued after a training period, and what was then observed.
class HeldOut {
 public:
  struct Options {
    /// The rows of issue are spread evenly from the first up to, and not including, the second.
    size_t first_issue = 0, end_issue = 0;
    size_t most_issues = 1, leads = 1;
    /// No row from this one on is looked at.
    size_t known_rows = 0;
  };

  /// Refers to the frame and the task.
  HeldOut(const Frame& frame, const Task& task, const Options& options);

  /// Those with something observed to judge them by.
  size_t issues() const { return rows_.size(); }
  /// Over all leads, weighted by area, in the square of the target's units.
  struct Errors {
    double mean_square = 0;
    /// The square of the mean of each forecast's own RMSE, which a few failures sway far less.
    double typical_square = 0;
  };
  Errors errors(const Model& model, Monitor& monitor) const;

 private:
  Matrix<float> observed_after(size_t row) const;

  const Frame& frame_;
  const Task& task_;
  Anomalies known_;
  size_t leads_;
  std::vector<size_t> rows_;
};

}  // namespace eofcast::search
