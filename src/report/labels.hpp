#pragma once

#include <array>
#include <string>

#include "data/forecast.hpp"
#include "data/task.hpp"

namespace eofcast::report {

/// What the forecasts are of, which for the sum of a rate is not what the record holds. Its units are for reading.
Variable forecast_variable(const Input& target);

/// How to speak of more and less of a quantity.
struct Wording {
  std::array<std::string, 3> categories;
  /// "wetness" if more is wetter, "dryness" if it is drier, and otherwise "anomaly".
  std::string palette;
  /// Of a place that has a normal but no terciles: a label, and a clause.
  std::string no_terciles = "No terciles", why_no_terciles = "too many years were alike for terciles";

  /// The forecast may be null.
  static Wording of(const Input& target, const Forecast* forecast);
};

/// How to speak of a record: as of the climate or, if it has no calendar, as of a dynamical system.
struct Vocabulary {
  /// One location, and the whole of them, as in "a share of the area".
  std::string place, extent;
  /// What anomalies depart from: in a legend, and in a sentence that has no years to name.
  std::string normal, the_normal;
  /// What the scores are of, and what the references are.
  std::string scoring;
  /// Whether readers think in anomalies and terciles, rather than in the values themselves.
  bool is_climate;

  static const Vocabulary& of(const Series& record);
  /// "Point 3" for the point that is named "3".
  std::string place_label(const std::string& name) const;
};

/// The long name if there is one.
std::string variable_label(const Variable& variable);
/// A time stamp at the precision of the record's step: "Mar 2020" or "4 Jun 2005".
std::string stamp_label(Instant stamp, const TimeAxis& time);
/// The same for a forecast's valid time, which in a seasonal task is such as "Dec-Feb 2019/20".
std::string valid_label(Instant stamp, const Input& target);
/// The same for an issue, which for a season is known to the month.
std::string issue_label(Instant init, const Input& target);
/// "1991–2020" for "1991/2020".
std::string period_label(const std::string& period);
/// "Lead (months)".
std::string lead_axis_label(Step step);
/// Seconds since 1970 in the browser's calendar, at the same date or as far through the year.
Instant browser_time(Instant stamp, Calendar calendar);

}  // namespace eofcast::report
