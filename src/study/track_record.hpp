#pragma once

#include <vector>

#include "data/case.hpp"

namespace eofcast {

/// How a fit's errors since its training compare with the scale that it gave them. A change of regime, which no
/// validation can foresee, shows here first.
///
/// It goes by a fixed series of issues that begins where training ends, so that a stored model finds the same
/// correction as a hindcast does.
class TrackRecord {
 public:
  /// `every` is the steps between hindcasts. `places` is the number of those that vary.
  TrackRecord(Instant fitted_until, size_t leads, size_t every, size_t places);

  /// Whether an issue belongs to the series.
  bool counts(Case issue) const;
  /// The most rows by which an issue of the series can lie before one that it corrects.
  size_t reach(const TimeAxis& time, size_t row) const;

  /// Takes the mean square of an issue's errors, in units of their scale. Rows must ascend.
  void add(size_t row, double mean_square) { squares_.emplace_back(row, mean_square); }
  /// What to multiply the scale by at a row, from the issues that are verified by then. It is 1 while their errors
  /// could be chance.
  float correction(size_t row) const;

 private:
  /// Negative within the training period.
  double steps_since_training(const TimeAxis& time, size_t row) const;

  Instant fitted_until_;
  size_t leads_, spacing_;
  /// The independent errors in one issue.
  double freedom_;
  std::vector<std::pair<size_t, double>> squares_;
};

}  // namespace eofcast
