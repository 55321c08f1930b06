#include "io/time/lead.hpp"

#include <cmath>

#include "io/text.hpp"
#include "io/time/time_units.hpp"

namespace eofcast::io {

Moment month_holding(Instant instant, Calendar calendar) {
  const Date date = to_date(instant, calendar);
  const Instant start = to_instant({date.year, date.month}, calendar);
  return {start, {start, add_months(start, 1, calendar)}};
}

Instant nominal_start(Instant start, Calendar calendar) {
  const Period own = month_holding(start, calendar).bounds;
  return start < own.start + seconds_per_day ? own.start : own.end;
}

std::optional<Moment> valid_moment(Instant start, LeadTime lead, Calendar calendar) {
  if (start == Times::unknown) return Moment{Times::unknown};
  if (lead.numbers_months) {
    start = nominal_start(start, calendar);
    lead = {lead.value - 1, "months", false, lead.value - 1, lead.value};
  }
  const bool months = lower_case(lead.units).starts_with("mon");
  const bool in_halves =
      lead.value - std::floor(lead.value) == 0.5 && (months || lower_case(lead.units).starts_with("d"));
  if (lead.first == lead.last && in_halves)
    std::tie(lead.first, lead.last) = std::pair(lead.value - 0.5, lead.value + 0.5);
  if (months && lead.first != lead.last) start = month_holding(start, calendar).stamp;

  const auto stamp = time_after(start, lead.value, lead.units, calendar);
  if (!stamp) return std::nullopt;
  const Period bounds{time_after(start, lead.first, lead.units, calendar).value_or(0),
                      time_after(start, lead.last, lead.units, calendar).value_or(0)};
  return Moment{*stamp, bounds.start != Times::unknown && bounds.start < bounds.end ? bounds : Period{}};
}

}  // namespace eofcast::io
