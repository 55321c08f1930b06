#include "io/table/across.hpp"

#include "core/error.hpp"
#include "io/table/month_names.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

using Columns = std::vector<TimeColumns::Across>;

/// An unknown heading between April and June is May's, if that makes the year whole.
Columns with_unknown_months(const Frame& frame, const Columns& known) {
  Columns months;
  std::vector<std::string> unknown;
  for (const TimeColumns::Across& month : known) {
    if (!months.empty()) {
      const TimeColumns::Across before = months.back();
      const int apart = (month.season.first_month - before.season.first_month + 12) % 12;
      for (int i = 1; i < apart && month.column == before.column + static_cast<size_t>(apart); ++i) {
        months.push_back({before.column + static_cast<size_t>(i), {(before.season.first_month + i - 1) % 12 + 1, 1}});
        unknown.push_back(excerpt(frame.names[months.back().column]));
      }
    }
    months.push_back(month);
  }
  if (!unknown.empty() && months.size() != 12)
    throw DataError(
        "{}: some headings are months, but those between them are not known ({}); head the months Jan to Dec",
        frame.path, listed(unknown));
  return months;
}

}  // namespace

Columns seasons_across(const Frame& frame, const std::vector<Heading>& roles) {
  std::vector<size_t> free;
  std::vector<std::string> headings;
  for (size_t column = 0; column < frame.width(); ++column) {
    if (roles[column] != Heading::other) continue;
    free.push_back(column);
    headings.push_back(frame.names[column]);
  }
  Columns months, seasons;
  if (!frame.has_header()) {
    // A fourteenth column is the annual mean.
    for (size_t i = 0; i < 12 && free.size() >= 12 && frame.width() <= 14; ++i)
      months.push_back({free[i], {static_cast<int>(i) + 1, 1}});
    return months;
  }
  const std::vector<int> headed = months_headed(headings);
  for (size_t i = 0; i < free.size(); ++i) {
    std::string& name = headings[i];
    if (name.size() == 6 && month_number(name.substr(0, 3)) && month_number(name.substr(3)))
      name.insert(name.begin() + 3, '-');  // DECJAN
    if (headed[i] > 0) months.push_back({free[i], {headed[i], 1}});
    if (const auto season = parse_season(name); season && season->length > 1) seasons.push_back({free[i], *season});
  }
  if (!months.empty()) return with_unknown_months(frame, months);
  return seasons.size() >= 3 || frame.two_years ? seasons : Columns{};
}

Columns days_across(const Frame& frame) {
  Columns days;
  for (size_t column = 0; column < frame.width(); ++column) {
    std::string name = plain_name(frame.names[column]);
    name.erase(0, name.starts_with("day") ? 3 : name.starts_with('d') ? 1 : 0);
    const int next = static_cast<int>(days.size()) + 1;
    if (to_count(trim(name)) == next) days.push_back({.column = column, .day = next});
  }
  return days.size() == 31 ? days : Columns{};
}

}  // namespace eofcast::io
