#include "io/table/header.hpp"

#include <algorithm>

#include "io/text.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {
namespace {

bool is_unit(std::string_view cell) {
  const std::string lower = lower_case(cell);
  return lower.starts_with('(') || lower.starts_with('[') || lower.starts_with("deg") || lower.starts_with("°") ||
         lower.starts_with("yyyy-") ||
         is_one_of(lower,
                   {"mm", "cm", "m", "k", "%", "utc", "mm/day", "hpa", "-", "unit", "units", "days", "hours", "m/s"});
}

size_t filled(const Row& row) { return row.cells.size() - static_cast<size_t>(std::ranges::count(row.cells, "")); }

bool names_time(std::string_view cell) { return heading_of(cell) != Heading::other; }

bool could_name(const Row& row, size_t width, bool blank_separated) {
  const size_t count = row.cells.size();
  if (count + 1 < width || (blank_separated && count > width)) return false;
  if (row.cells[0].starts_with("```") || row.cells[0].starts_with("sep=")) return false;
  const bool timed = std::ranges::any_of(row.cells, names_time);
  if (row.comment) return timed && count == width;
  const bool title = filled(row) == 1 && !row.cells[0].empty() && count > 1;
  return timed || !title;
}

bool gives_units(const Row& row, const Row& above, size_t anchor) {
  const auto is_date = [](const std::string& cell) { return !to_number(cell) && parse_date(cell); };
  if (row.cells.size() != above.cells.size() || filled(above) < filled(row) ||
      std::ranges::any_of(above.cells, is_date))
    return false;
  const auto units = static_cast<size_t>(std::ranges::count_if(row.cells, is_unit));
  return names_time(above.at(anchor)) || (!names_time(row.at(anchor)) && 2 * units >= filled(row));
}

/// Between blanks, a row of units has no cell under a heading without a unit.
bool gives_some_units(const Row& row, const Row& above, size_t anchor) {
  const auto units = static_cast<size_t>(std::ranges::count_if(row.cells, is_unit));
  return row.cells.size() < above.cells.size() && names_time(above.at(anchor)) && 2 * units > row.cells.size();
}

}  // namespace

std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name.substr(0, name.find_first_of("([")));
  std::ranges::replace(plain, '_', ' ');
  return std::string(trim(plain));
}

Heading heading_of(std::string_view name) {
  if (name == "mm" || name == "MM") return Heading::month;
  const std::string plain = plain_name(name);
  if (is_one_of(plain, {"year", "years", "yr", "yyyy", "yy", "jahr", "año", "ano", "anno", "année", "annee", "tahun",
                        "jaar", "年"}))
    return Heading::year;
  if (is_one_of(plain,
                {"month", "mon", "mo", "mth", "mn", "monat", "mes", "mese", "mois", "mês", "bulan", "maand", "月"}))
    return Heading::month;
  if (is_one_of(plain, {"day", "dd", "dy", "da", "tag", "dia", "día", "giorno", "jour", "日"})) return Heading::day;
  if (is_one_of(plain, {"dekad", "dek", "dekade", "decade", "décade", "decada", "década"})) return Heading::dekad;
  if (is_one_of(plain, {"pentad", "pentade", "pentada"})) return Heading::pentad;
  if (is_one_of(plain, {"doy", "yday", "day of year", "dayofyear", "julian day"})) return Heading::day_of_year;
  if (is_one_of(plain, {"hour", "hr", "hh"})) return Heading::hour;
  if (is_one_of(plain, {"minute", "minutes"})) return Heading::minute;
  if (is_one_of(plain, {"second", "sec"})) return Heading::second;
  if (is_one_of(plain, {"season", "seas"})) return Heading::season;
  const bool date = is_one_of(
      plain, {"date", "dates", "time", "datetime", "date time", "timestamp", "valid time", "week", "yyyymm", "yyyymmdd",
              "yearmonth", "year month", "decimal date", "decimal year", "datum", "fecha", "日期"});
  return date ? Heading::date : Heading::other;
}

YearNaming year_naming(std::string_view heading) {
  std::string name = plain_name(heading);
  std::erase_if(name, [](char c) { return c == ' ' || c == '-' || c == '.'; });
  if (is_one_of(name, {"wateryear", "wateryr", "wyear", "wy"})) return YearNaming::water;
  if (is_one_of(name, {"startyear", "yearstarting", "yearbeginning"})) return YearNaming::start;
  return is_one_of(name, {"endyear", "yearending"}) ? YearNaming::end : YearNaming::calendar;
}

Header find_header(std::span<const Row> above, size_t width, size_t anchor, bool blank_separated) {
  const auto is_rule = [](const std::string& cell) { return cell.find_first_not_of("-=_+:") == cell.npos; };
  for (; !above.empty(); above = above.first(above.size() - 1)) {
    const Row& row = above.back();
    if (std::ranges::all_of(row.cells, is_rule)) continue;
    const Row* upper = above.size() > 1 ? &above[above.size() - 2] : nullptr;
    if (upper && could_name(*upper, width, blank_separated) &&
        (gives_units(row, *upper, anchor) || (blank_separated && gives_some_units(row, *upper, anchor))))
      return {upper, &row};
    if (could_name(row, width, blank_separated)) return {&row};
    if (!row.comment) break;
  }
  return {};
}

}  // namespace eofcast::io
