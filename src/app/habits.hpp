#pragma once

#include <string>
#include <vector>

#include "data/past.hpp"
#include "transform/climatology.hpp"

namespace eofcast::app {

/// How each place of a record behaved, so that one bad step can be told from a record-breaking one.
class Habits {
 public:
  static Habits of(const Past& record);

  /// Throws `DataError` for the newest implausible row from `first` up to `end`. The series has the locations and
  /// units of the record.
  void check_steps(const Series& series, size_t first, size_t end, const std::string& label) const;

  /// Adds a note if the newest map has unusually few values. With `refuse`, throws `DataError` if it has under half
  /// the usual number and fewer than any map of the record.
  void check_newest_map(Series& series, const std::string& label, bool refuse) const;

  Archive save() const;
  static Habits load(const Archive& archive);

 private:
  class Judge;

  Climatology climatology_;
  /// For each place, its largest departure from normal, widened if its record is short; NaN if it is too short.
  std::vector<float> reach_;
  /// The largest share of one step's values that equalled its lowest, as on a dry day.
  double most_alike_ = 0;
  /// The lowest value, and the fewest values in a step that had any.
  double least_ = 0;
  size_t fewest_ = 0;
};

}  // namespace eofcast::app
