#include "app/reference_period.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "transform/seasonal_task.hpp"

namespace eofcast::app {
namespace {

constexpr size_t least_reference_rows = 3;
constexpr double ample_reference_years = 10;

ReferencePeriod named_period(const TimeAxis& time, const std::string& named) {
  const size_t slash = named.find('/');
  const auto from = parse_period(named.substr(0, slash), time.calendar);
  const auto until = parse_period(slash == std::string::npos ? "" : named.substr(slash + 1), time.calendar);
  if (!from || !until || from->start >= until->end)
    throw UsageError("--climatology must be two dates in order, such as 1991/2020; found \"{}\"", named);
  return {time.rows_before(from->start), time.rows_before(until->end)};
}

}  // namespace

ReferencePeriod ReferencePeriod::of(const TimeAxis& time, size_t first_verified, size_t end_verified,
                                    const std::string& named) {
  // A few early steps would make a poor climatology, which any forecast would beat.
  const bool enough_before = first_verified >= least_reference_rows &&
                             (static_cast<double>(first_verified) >= ample_reference_years * time.steps_per_year() ||
                              2 * first_verified >= end_verified - first_verified);
  ReferencePeriod period =
      named.empty() ? ReferencePeriod{0, enough_before ? first_verified : time.size()} : named_period(time, named);
  if (period.end - period.first < least_reference_rows)
    throw DataError("climatology needs at least {} steps, but the observations, from {} to {}, have {} for it",
                    least_reference_rows, time.label(0), time.label(time.size() - 1), period.end - period.first);
  period.years = fmt::format("{}/{}", year_of(time, period.first), year_of(time, period.end - 1));
  period.note = fmt::format("Climatology and persistence are fitted to the observations from {} to {}.",
                            time.label(period.first), time.label(period.end - 1));
  const size_t from = std::max(period.first, first_verified), to = std::min(period.end, end_verified);
  if (from < to)
    period.note +=
        fmt::format(" That includes {} of the verified period, which favours them.", counted(to - from, "step"));
  if (from < to && named.empty())
    period.note += " Too few observations come before the forecasts; --climatology FROM/UNTIL names another period.";
  return period;
}

}  // namespace eofcast::app
