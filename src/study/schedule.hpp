#pragma once

#include <string>
#include <vector>

#include "data/case.hpp"
#include "study/settings.hpp"

namespace eofcast {

/// One fit, and the cases that it forecasts.
struct Split {
  TrainingPeriod training;
  std::vector<Case> cases = {};
};

/// A fit whose forecasts are issued, with the fits before it that show how to blend and calibrate it.
struct Round {
  std::vector<Split> validation;
  Split fit;
};

/// Which cases each fit of a study trains on, validates on and forecasts.
struct Schedule {
  /// In order of the cases forecast.
  std::vector<Round> hindcasts;
  /// On the whole record. It has no cases.
  Round last;
  /// Whether hindcasts, once verified, are evidence for the later rounds. Otherwise each round gathers its own.
  bool cumulative = false;
  /// The rows between two cases that serve as evidence. Closer ones would cost time and add little.
  size_t evidence_gap = 1;

  /// Takes completed settings. Throws `DataError` if the record is too short for them.
  static Schedule of(const Task& record, const Settings& settings);
  /// One fit to the whole record, with validation of its own.
  static Round whole_record(const Task& record, const Settings& settings);
};

/// `hindcast.train_until`, where the recipe leaves it open.
std::string default_train_until(const Task& record);
/// Among the first `rows` of a series, those that hold any value.
std::vector<size_t> rows_with_data(const Series& series, size_t rows);
/// The locations that hold any value among those rows. One first seen later must not sway any choice.
std::vector<size_t> trained_locations(const Series& series, size_t rows);
/// Equal blocks of the last part of some rows, the earliest first. Each is forecast from a fit to all before it.
std::vector<RowRange> forward_blocks(size_t rows, size_t percent, size_t count);
/// One sentence on how the hindcast is made.
std::string describe(const Schedule& schedule, const HindcastSettings& settings);

}  // namespace eofcast
