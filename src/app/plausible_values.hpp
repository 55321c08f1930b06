#pragma once

#include <string>
#include <vector>

#include "app/mean_shifts.hpp"
#include "data/past.hpp"
#include "transform/climatology.hpp"

namespace eofcast::app {

/// The valid values of a record, in brief.
struct ValueRange {
  double count = 0, least = 0, most = 0, deviation = 0;

  static ValueRange of(std::span<const float> values);
};

/// What a record says of the values that may follow it, so that bad data can be told from a broken record. A series
/// that is given to any member has the locations and units of that record.
class PlausibleValues {
 public:
  /// How a check names the series, and whether it only adds notes where it would throw a `DataError`.
  struct Check {
    std::string label;
    bool trusted = false;
  };

  static PlausibleValues of(const Past& record);
  /// The same for a whole series, once its newest rows have passed the check of those before them.
  static PlausibleValues of_checked(Series& series, const Check& how);
  /// With all that was plausible before, and all of the series.
  PlausibleValues updated(const Series& series) const;

  /// Checks the rows from `first` on, as those from which a forecast is issued.
  void check(Series& series, const Check& how, size_t first = 0) const;
  /// Only the checks of single rows and of steps in the mean, which rows long after the record pass too.
  /// Returns its notes.
  std::vector<std::string> check_rows(const Series& series, const Check& how, size_t first, size_t end) const;

  /// These keep the layout of format 1, in the group of an input.
  void save(Archive& input) const;
  static PlausibleValues load(const Archive& input);

 private:
  class RowJudge;
  struct Survey;

  Survey survey(const Past& record, size_t first_row) const;
  void count_values(View<const float> rows);
  void widen(const Series& series, size_t first);
  double usual_count() const;
  void check_newest_map(Series& series, const Check& how) const;
  void check_range(const Series& series, const std::string& label, size_t first) const;
  void check_each_row(const Series& series, const std::string& label, size_t first, size_t end) const;
  std::vector<std::string> check_mean(const Series& series, const Check& how, size_t first, size_t end) const;

  ValueRange range_;
  Climatology climatology_;
  /// For each place, its largest departure from normal, widened if its record is short; NaN if it is too short.
  std::vector<float> reach_;
  /// The largest share of one row's values that equalled its lowest, as on a dry day.
  double most_alike_ = 0;
  /// The fewest values in a row that had any.
  size_t fewest_ = 0;
  MeanShifts shifts_;
};

}  // namespace eofcast::app
