#include "data/task.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace eofcast {
namespace {

constexpr std::array<std::string_view, 12> month_names{"January",   "February", "March",    "April",
                                                       "May",       "June",     "July",     "August",
                                                       "September", "October",  "November", "December"};

/// From 1; 0 if the text is not the start of a month's name.
int month_of(std::string_view text) {
  for (size_t month = 0; month < month_names.size(); ++month) {
    if (text.size() >= 3 && lower_case(month_names[month]).starts_with(text)) return static_cast<int>(month) + 1;
  }
  return 0;
}

}  // namespace

RowRange Input::known_about(Period period, Instant issue_time, Calendar calendar) const {
  const auto due = [&](Instant instant) {
    return series.time.rows_due_at(convert_calendar(instant, calendar, series.time.calendar));
  };
  const size_t end = due(known_ahead ? period.end : std::min(period.end, issue_time));
  return {end == 0 ? 0 : std::min(end - 1, due(period.start)), end};
}

std::optional<Season> parse_season(std::string_view text) {
  std::string lower = lower_case(text);
  std::erase(lower, ' ');
  // Word processors turn the hyphen into an en dash.
  if (const size_t dash = lower.find("\u2013"); dash != std::string::npos) lower.replace(dash, 3, "-");
  if (const size_t dash = lower.find('-'); dash != std::string::npos) {
    const int first = month_of(lower.substr(0, dash)), last = month_of(lower.substr(dash + 1));
    if (first == 0 || last == 0) return std::nullopt;
    return Season{first, (last - first + 12) % 12 + 1};
  }
  if (const int month = month_of(lower)) return Season{month, 1};
  const size_t start = std::string_view("jfmamjjasondjfmamjjason").find(lower);
  if (lower.size() < 2 || lower.size() > 12 || start == std::string_view::npos) return std::nullopt;
  return Season{static_cast<int>(start) + 1, static_cast<int>(lower.size())};
}

const std::vector<std::string>& statistic_names() {
  static const std::vector<std::string> names{"mean", "sum", "wet-days", "dry-spell", "onset"};
  return names;
}

const std::string& describe(Statistic statistic) { return statistic_names().at(static_cast<size_t>(statistic)); }

Statistic parse_statistic(std::string_view text) {
  const std::vector<std::string>& names = statistic_names();
  const auto found = std::ranges::find(names, text);
  return found == names.end() ? Statistic::mean : static_cast<Statistic>(found - names.begin());
}

std::string describe(Season season) {
  const auto name = [](int month) { return std::string(month_names[(month - 1) % 12].substr(0, 3)); };
  return season.length == 1 ? name(season.first_month)
                            : name(season.first_month) + "-" + name(season.first_month + season.length - 1);
}

}  // namespace eofcast
