#include "io/cpt/cpt_time.hpp"

#include <fmt/core.h>

namespace eofcast::io {

std::optional<Moment> parse_cpt_time(std::string_view text, Calendar calendar) {
  const size_t slash = text.find('/');
  const std::string_view from = text.substr(0, slash), to = slash == text.npos ? from : text.substr(slash + 1);
  if (from.size() < 4) return std::nullopt;
  // The end leaves out what it shares with the start.
  const std::string whole_to = std::string(from.substr(0, from.size() - std::min(from.size(), to.size()))).append(to);
  const auto first = parse_period(from, calendar);
  auto last = parse_period(whole_to, calendar);
  if (!first || !last) return std::nullopt;
  if (last->start < first->start && to.size() == 2 && from.size() == 7) last->end = add_months(last->end, 12, calendar);
  if (last->end <= first->start) return std::nullopt;
  const auto names_days = [](Period period) { return period.end - period.start <= seconds_per_day; };
  if (names_days(*first) || names_days(*last)) return Moment{first->start, {first->start, last->end}};
  const Date start = to_date(first->start, calendar), end = to_date(last->end, calendar);
  return to_moment({start, (end.year - start.year) * 12 + end.month - start.month}, calendar);
}

std::string cpt_time(Period period, Calendar calendar) {
  const Date first = to_date(period.start, calendar), after = to_date(period.end, calendar);
  const Date last = to_date(period.end - 1, calendar);
  const Instant length = period.end - period.start;
  const auto month = [](const Date& date) { return fmt::format("{:04}-{:02}", date.year, date.month); };
  const auto day = [&](const Date& date) { return fmt::format("{}-{:02}", month(date), date.day); };
  if (length < seconds_per_day)
    return fmt::format("{}T{:02}:{:02}", day(first), first.second / 3600, first.second / 60 % 60);
  if (length == seconds_per_day) return day(to_date(period.middle(), calendar));
  if (first.day != 1 || after.day != 1) return day(first) + "/" + day(last);
  if (last.year != first.year) return month(first) + "/" + month(last);
  return last.month == first.month ? month(first) : fmt::format("{}/{:02}", month(first), last.month);
}

}  // namespace eofcast::io
