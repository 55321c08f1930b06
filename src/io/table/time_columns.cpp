#include <algorithm>
#include <set>

#include "io/part.hpp"
#include "io/table/across.hpp"
#include "io/table/month_names.hpp"
#include "io/table/table_time.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Nearly all, so that one mistyped cell is reported by its line and does not change the layout.
template <class Test>
bool holds(const Frame& frame, size_t column, Test test) {
  if (column >= frame.width()) return false;
  const auto passes = std::ranges::count_if(frame.rows, [&](const Row& row) { return bool(test(row.at(column))); });
  return 10 * static_cast<size_t>(passes) >= 9 * frame.rows.size();
}

bool counts(const Frame& frame, size_t column, int least, int most) {
  return holds(frame, column, [&](std::string_view cell) {
    const double number = to_number(cell).value_or(-1);
    return number >= least && number <= most && number == static_cast<int>(number);
  });
}

bool fits(const Frame& frame, size_t column, Heading role) {
  switch (role) {
    case Heading::month:
      return counts(frame, column, 1, 12) || holds(frame, column, month_named);
    case Heading::dekad:
      return counts(frame, column, 1, 36);
    case Heading::pentad:
      return counts(frame, column, 1, 73);
    case Heading::day:
      return counts(frame, column, 1, 31);
    case Heading::day_of_year:
      return counts(frame, column, 1, 366);
    case Heading::hour:
      return counts(frame, column, 0, 24) || holds(frame, column, parse_clock);
    case Heading::minute:
    case Heading::second:
      return counts(frame, column, 0, 59);
    case Heading::season:
      return holds(frame, column, parse_season);
    default:
      return true;
  }
}

/// Whether rows share the time that the columns found so far give, so that another column must refine it.
bool times_repeat(const Frame& frame, const std::vector<Heading>& roles) {
  std::set<std::string> seen;
  for (const Row& row : frame.rows) {
    std::string key;
    for (size_t column = 0; column < roles.size(); ++column)
      if (roles[column] != Heading::other) key.append(row.at(column)).push_back('\n');
    if (!seen.insert(std::move(key)).second) return true;
  }
  return false;
}

bool anchor_is_year(const Frame& frame) {
  return counts(frame, frame.anchor, heading_of(frame.names[frame.anchor]) == Heading::year ? 0 : 1000, 9999);
}

void take_named(const Frame& frame, TimeColumns& columns) {
  for (size_t column = 0; column < frame.width(); ++column) {
    Heading role = heading_of(frame.names[column]);
    const bool after_hour = column > 0 && columns.roles[column - 1] == Heading::hour;
    if (after_hour && is_one_of(plain_name(frame.names[column]), {"mm", "min", "mn", "mi"})) role = Heading::minute;
    if (role == Heading::day && !fits(frame, column, role)) role = Heading::day_of_year;
    if (role == Heading::month && !fits(frame, column, role)) role = Heading::season;
    if (column == frame.anchor || role == Heading::other || role == Heading::date || role == Heading::year) continue;
    // "mm" also heads rainfall.
    const bool doubtful =
        role == Heading::month && lower_case(frame.names[column]) == "mm" && !times_repeat(frame, columns.roles);
    if (columns.find(role) == none && !doubtful && fits(frame, column, role)) columns.roles[column] = role;
  }
}

/// Without names: the year, then month, day and hour, or those in the opposite order before the year.
void take_by_position(const Frame& frame, TimeColumns& columns) {
  for (size_t column = 0; column < frame.width(); ++column)
    if (columns.find(Heading::season) == none && columns.find(Heading::month) == none &&
        columns.roles[column] == Heading::other && column + 1 >= frame.anchor && column <= frame.anchor + 1 &&
        fits(frame, column, Heading::season))
      columns.roles[column] = holds(frame, column, month_number) ? Heading::month : Heading::season;
  const bool backward = frame.anchor > 0 && !fits(frame, frame.anchor + 1, Heading::month);
  size_t column = frame.anchor;
  for (const Heading role : {Heading::month, Heading::day, Heading::hour, Heading::minute}) {
    column = backward ? column - 1 : column + 1;
    if (columns.find(role) != none) continue;
    if (columns.find(Heading::season) != none || columns.find(Heading::day_of_year) != none) return;
    // Monthly values may be dated by a day that never changes.
    const auto constant = [&](std::string_view cell) { return cell == frame.rows[0].at(column); };
    const bool fixed_day = role == Heading::day && !frame.has_header() && column + 1 < frame.width() &&
                           frame.rows.size() > 1 && holds(frame, column, constant);
    if (column >= frame.width() || column + 1 == frame.width() || columns.roles[column] != Heading::other ||
        !fits(frame, column, role) || !(fixed_day || times_repeat(frame, columns.roles)))
      return;
    columns.roles[column] = role;
  }
}

}  // namespace

size_t TimeColumns::find(Heading role) const {
  const auto found = std::ranges::find(roles, role);
  return found == roles.end() ? none : static_cast<size_t>(found - roles.begin());
}

size_t TimeColumns::part_of_month() const {
  return find(Heading::day) != none ? find(Heading::day) : std::min(find(Heading::dekad), find(Heading::pentad));
}

bool TimeColumns::has_days_down() const {
  return !across.empty() && across[0].day == 0 && across[0].season.length == 1 && part_of_month() != none;
}

TimeColumns find_time_columns(const Frame& frame) {
  TimeColumns columns{std::vector(frame.width(), Heading::other)};
  if (!anchor_is_year(frame)) {
    columns.roles[frame.anchor] = Heading::date;
    for (size_t column = 0; column < frame.width() && columns.find(Heading::hour) == none; ++column) {
      const bool named = heading_of(frame.names[column]) == Heading::hour && fits(frame, column, Heading::hour);
      if (named || holds(frame, column, parse_clock)) columns.roles[column] = Heading::hour;
    }
    return columns;
  }
  columns.roles[frame.anchor] = Heading::year;
  take_named(frame, columns);
  if (columns.find(Heading::month) == none && frame.has_header()) columns.across = seasons_across(frame, columns.roles);
  if (columns.find(Heading::day) == none && columns.find(Heading::month) != none) columns.across = days_across(frame);
  if (columns.has_days_down()) {
    // With one row a year, "day" is that of a record or the like.
    std::vector<Heading> coarser = columns.roles;
    coarser[columns.part_of_month()] = Heading::other;
    if (columns.part_of_month() > columns.across[0].column && !times_repeat(frame, coarser)) columns.roles = coarser;
  }
  if (!columns.across.empty() || columns.find(Heading::dekad) != none || columns.find(Heading::pentad) != none)
    return columns;
  if (!frame.has_header() || columns.find(Heading::month) == none) take_by_position(frame, columns);
  if (std::ranges::count(columns.roles, Heading::other) + 1 == static_cast<std::ptrdiff_t>(frame.width()))
    columns.across = seasons_across(frame, columns.roles);
  return columns;
}

}  // namespace eofcast::io
