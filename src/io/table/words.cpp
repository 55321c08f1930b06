#include "io/table/words.hpp"

#include <unicode/normalizer2.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/platform.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Patterns for plain names. The first row that fits holds.
constexpr std::pair<ColumnRole, std::string_view> headings[] = {
    {ColumnRole::date,
     "date|dates|time|datetime|date[ /]time|timestamp|valid time|week|yyyymm|yyyymmdd|aaaamm|aaaammjj|yearmonth|"
     "year month|decimal date|decimal year|datum|fecha|日期|mjd|epoch|unix time|system:time start"},
    {ColumnRole::year, "year|years|yr|yyyy|yy|jahr|ano|anno|annee|tahun|jaar|rok|年"},
    {ColumnRole::start_year, "start[ .-]year|startyear|year starting|year beginning"},
    {ColumnRole::end_year, "end[ .-]year|endyear|year ending"},
    {ColumnRole::water_year, "water[ .-]year|water[ .-]yr|wateryear|wateryr|wyear|wy"},
    {ColumnRole::season, "season|seas"},
    {ColumnRole::month, "month|mon|mo|mm|mth|mn|monat|mes|mese|mois|bulan|maand|miesiac|月"},
    {ColumnRole::dekad, "dekad|dek|dekade|decade|decada"},
    {ColumnRole::pentad, "pentad|pentade|pentada"},
    {ColumnRole::day, "day|dd|dy|da|tag|dia|giorno|jour|dzien|日"},
    {ColumnRole::day_of_year, "doy|yday|day of year|dayofyear|julian day"},
    {ColumnRole::hour, "hour|hr|hh"},
    {ColumnRole::minute, "minute|minutes"},
    {ColumnRole::second, "second|sec"},
    {ColumnRole::latitude, "lat|lat[s.:]|latitud|latitude|latitude:"},
    {ColumnRole::longitude, "lon|lon[gs.:]|long[.:]|longitud|longitude|longitude:"},
    {ColumnRole::elevation, "elev|elev[.:]|elv|alt|alti|altitud|altitude|zlev"},
    {ColumnRole::height, "elevation|depth|height"},
    {ColumnRole::id,
     "id|*station[ .]id|*station number|*station no|*station code|stationid|site id|site no|stn id|location id|"
     "gauge id|wmo|wmo id|indicativo|num poste"},
    {ColumnRole::station, "station|stn|site|gauge|location|region|series|place|city|estacion|estacao|stazione"},
    {ColumnRole::name, "name|station name|site name|nombre|nom usuel"},
    {ColumnRole::quantity, "variable|parameter|element"},
    {ColumnRole::row_number, "index|no|no.|nr|row|x|unnamed*|field[0-9]|...[0-9]"},
    {ColumnRole::flag,
     "*flag|*flags|flag[ .0-9]*|* flag *|qc|qa|q[ac] *|* q[ac]|* qc *|quality*|* quality*|qualifier*|qualit[ae]*|"
     "calidad|status|* attributes|objectid|fid|oid|system:index|system:time end"},
    {ColumnRole::code, "code|codigo|*[ .]id|id *|* code|cod *|codigo *|sensor n[or]|sensor number|serial|serial n*"}};

}  // namespace

bool matches(const std::string& text, std::string_view patterns) {
  return std::ranges::any_of(split(patterns, "|"), [&](std::string_view pattern) {
    if (pattern.find_first_of("*?[") == pattern.npos) return text == pattern;
    return platform::name_matches(std::string(pattern), text);
  });
}

std::string folded(std::string_view text) {
  std::string letters = lower_case(text), result;
  if (std::ranges::any_of(text, [](unsigned char c) { return c > 127; })) {
    UErrorCode status = U_ZERO_ERROR;
    const auto* form = icu::Normalizer2::getInstance(nullptr, "nfkc_cf", UNORM2_DECOMPOSE, status);
    if (!form) throw Error("cannot load ICU's data ({})", u_errorName(status));
    form->normalize(icu::UnicodeString::fromUTF8(std::exchange(letters, "")), status).toUTF8String(letters);
  }
  for (const std::string_view word : split(letters)) result.append(result.empty() ? "" : " ").append(word);
  return result;
}

std::string plain_name(std::string_view name) {
  std::string plain(name.substr(0, name.find_first_of("([")));
  std::ranges::replace(plain, '_', ' ');
  plain = folded(plain);
  constexpr char accent = '\xcc';  // the first of the two bytes of U+0300 to U+033F
  for (size_t at = plain.find(accent); at != plain.npos; at = plain.find(accent, at)) plain.erase(at, 2);
  return plain;
}

ColumnRole role_of(std::string_view heading) {
  if (heading.empty() || to_number(heading)) return ColumnRole::other;
  const std::string plain = plain_name(heading);
  const auto* const found = std::ranges::find_if(headings, [&](const auto& row) { return matches(plain, row.second); });
  return found == std::end(headings) ? ColumnRole::other : found->first;
}

bool means_missing(std::string_view cell) {
  if (cell.find_first_not_of("-*.?/ ") == cell.npos) return true;
  if (is_digit(cell.front())) return false;
  if (cell.front() == '#' && (cell.back() == '!' || cell.back() == '?')) return true;  // a spreadsheet's error
  static const auto words = split(
      "na|n/a|#n/a|#n/d|#nv|<na>|n.a.|nan|-nan|null|none|nil|nd|n/d|n.d.|m|mm|missing|no data|nodata|s/d|s/i|sin dato|"
      "sin datos|sem dados|k.a.|mq|缺测|inf|-inf|+inf|infinity|-infinity|\u2013|\u2014",
      "|");
  return std::ranges::count(words, lower_case(cell)) > 0;
}

bool means_trace(std::string_view cell) {
  return is_one_of(lower_case(cell),
                   {"t", "tr", "tr.", "trace", "traces", "ip", "inap", "traza", "trazas", "tz", "微量"});
}

}  // namespace eofcast::io
