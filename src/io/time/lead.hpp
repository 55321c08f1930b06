#pragma once

#include <optional>
#include <string>

#include "io/time/written_date.hpp"

namespace eofcast::io {

/// A value of a lead axis, with what the axis says of it.
struct LeadTime {
  double value = 0;
  /// "months", "days", "hours" and so on.
  std::string units;
  /// Whether it is ECMWF's `forecastMonth`, which numbers months from 1.
  bool numbers_months = false;
  /// The leads that it averages over; equal if the axis does not say.
  double first = 0, last = 0;
};

/// What a forecast is for. This alone gives leads their meaning:
///
///   forecastMonth       1 is the first whole month from the start
///   halves, as in L     the middle of a period of one unit, or of the stated width: 0.5 months is the start's month
///   any other           the start plus the lead
///
/// Nothing if the units are not those of a time.
std::optional<Moment> valid_moment(Instant start, LeadTime lead, Calendar calendar);

/// The first of the month that a seasonal forecast goes by. The members of a lagged ensemble start late in the month
/// before.
Instant nominal_start(Instant start, Calendar calendar);

/// A whole month, stamped at its start.
Moment month_holding(Instant instant, Calendar calendar);

}  // namespace eofcast::io
