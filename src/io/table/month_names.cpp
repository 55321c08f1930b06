#include "io/table/month_names.hpp"

#include <algorithm>
#include <array>

#include "io/table/header.hpp"
#include "io/text.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {
namespace {

/// Without accents: Spanish, Portuguese, French, Italian, German, Dutch and Indonesian.
constexpr std::array<std::string_view, 12> foreign_months = {
    "enero janeiro janvier gennaio januar janner januari",
    "febrero fevereiro fevrier febbraio februar februari pebruari",
    "marzo marco mars marz maerz mrz maart mrt maret",
    "abril avril aprile",
    "mayo maio mai maggio mei",
    "junio junho juin giugno juni",
    "julio julho juillet luglio juli",
    "agosto aout augustus agustus agt ags",
    "septiembre setiembre setembro septembre settembre",
    "octubre outubro octobre ottobre oktober",
    "noviembre novembro novembre nopember",
    "diciembre dezembro decembre dicembre dezember desember"};

std::string without_accents(std::string word) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> letters = {
      {{"é", "e"}, {"É", "e"}, {"û", "u"}, {"Û", "u"}, {"ä", "a"}, {"Ä", "a"}, {"ç", "c"}, {"Ç", "c"}}};
  for (const auto& [accented, plain] : letters)
    if (const size_t at = word.find(accented); at != word.npos) word.replace(at, accented.size(), plain);
  return word;
}

int numeral(std::string_view heading) {
  constexpr std::array<std::string_view, 12> roman = {"I",   "II",   "III", "IV", "V",  "VI",
                                                      "VII", "VIII", "IX",  "X",  "XI", "XII"};
  const auto* const found = std::ranges::find(roman, heading);
  const int number = found == roman.end() ? to_count(heading).value_or(0) : static_cast<int>(found - roman.begin()) + 1;
  return number <= 12 ? number : 0;
}

/// Twelve in turn, from any month, and no thirteenth.
std::vector<int> by_numerals(std::span<const std::string> headings) {
  std::vector<int> months(headings.size());
  std::vector<int> run;
  for (size_t i = 0; i < headings.size(); ++i) {
    months[i] = numeral(headings[i]);
    if (months[i] > 0) run.push_back(months[i]);
    if (to_count(headings[i]) == 13) return {};
  }
  const auto breaks = [](int month, int next) { return next != month % 12 + 1; };
  return run.size() == 12 && std::ranges::adjacent_find(run, breaks) == run.end() ? months : std::vector<int>{};
}

std::vector<int> by_initials(std::span<const std::string> headings) {
  const auto is_initial = [](const std::string& heading) { return heading.size() == 1 && is_letter(heading[0]); };
  const auto first = static_cast<size_t>(std::ranges::find_if(headings, is_initial) - headings.begin());
  std::string run;
  for (size_t i = first; i < headings.size() && run.size() < 12 && is_initial(headings[i]); ++i)
    run += lower_case(headings[i]);
  for (const std::string year : {"jfmamjjasond", "efmamjjasond", "gfmamglasond"}) {
    const size_t start = run.size() >= 3 ? (year + year).find(run) : run.npos;
    if (start == run.npos) continue;
    std::vector<int> months(headings.size());
    for (size_t i = 0; i < run.size(); ++i) months[first + i] = static_cast<int>((start + i) % 12) + 1;
    return months;
  }
  return {};
}

}  // namespace

std::optional<int> month_named(std::string_view word) {
  if (const auto english = month_number(word)) return english;
  if (word.ends_with("月")) {
    const int month = numeral(word.substr(0, word.size() - std::string_view("月").size()));
    return month > 0 ? std::optional(month) : std::nullopt;
  }
  if (word.ends_with('.')) word.remove_suffix(1);
  if (word.size() < 3 || !is_letter(word.front())) return std::nullopt;
  const std::string plain = without_accents(lower_case(word));
  if (plain.size() < 3 || plain == "jui") return std::nullopt;  // juin or juillet
  for (size_t month = 0; month < foreign_months.size(); ++month)
    for (const std::string_view name : split(foreign_months[month]))
      if (name.starts_with(plain)) return static_cast<int>(month) + 1;
  return std::nullopt;
}

std::vector<int> months_headed(std::span<const std::string> headings) {
  std::vector<int> english, any;
  for (const std::string& heading : headings) {
    english.push_back(month_number(plain_name(heading)).value_or(0));
    any.push_back(month_named(plain_name(heading)).value_or(0));
  }
  const auto known = [](const std::vector<int>& months) { return std::ssize(months) - std::ranges::count(months, 0); };
  // A few among many are stations, such as Julio and Marco.
  if (known(any) >= 12 || (known(any) >= 3 && 2 * known(any) >= std::ssize(headings))) return any;
  if (known(english) >= 2) return english;
  std::vector<int> months = by_initials(headings);
  if (months.empty()) months = by_numerals(headings);
  months.resize(headings.size());
  return months;
}

}  // namespace eofcast::io
