#include <unicode/dtfmtsym.h>

#include <algorithm>
#include <span>
#include <utility>

#include "io/table/words.hpp"
#include "io/text.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {
namespace {

/// Plain names and their months.
using Language = std::set<std::pair<std::string, int>>;

std::string without_point(const std::string& word) {
  const std::string plain = plain_name(word);
  return plain.substr(0, plain.find_last_not_of('.') + 1);
}

std::map<std::string, Language> load_languages() {
  using Symbols = icu::DateFormatSymbols;
  std::map<std::string, Language> languages;
  int count = 0;
  const icu::Locale* const locales = icu::Locale::getAvailableLocales(count);
  for (const icu::Locale& locale : std::span(locales, static_cast<size_t>(count))) {
    UErrorCode status = U_ZERO_ERROR;
    const Symbols symbols(locale, status);
    for (const auto context : {Symbols::FORMAT, Symbols::STANDALONE}) {
      for (const auto width : {Symbols::WIDE, Symbols::ABBREVIATED}) {
        const icu::UnicodeString* const names = symbols.getMonths(count, context, width);
        for (int month = 0; month < 12 && count == 12; ++month) {
          std::string name;
          languages[locale.getLanguage()].emplace(without_point(names[month].toUTF8String(name)), month + 1);
        }
      }
    }
  }
  return languages;
}

/// 0 if the word starts no month's name, or those of two months.
int month_in(const Language& language, const std::string& word) {
  std::set<int> months;
  for (auto name = language.lower_bound({word, 0}); name != language.end() && name->first.starts_with(word); ++name) {
    if (name->first == word) return name->second;
    months.insert(name->second);
  }
  return months.size() == 1 ? *months.begin() : 0;
}

/// Headings that go through a spelling of the year in turn, from any month, for at least so many.
std::vector<int> run_through(const std::vector<std::string>& headings, std::string_view spelling, size_t least) {
  const std::vector<std::string_view> year = split(spelling);
  std::vector<int> months(headings.size());
  for (size_t at = 0; at < 12 * headings.size(); ++at) {
    const size_t first = at / 12, start = at % 12;
    size_t length = 0;
    while (first + length < headings.size() && length < 12 &&
           matches(folded(headings[first + length]), year[(start + length) % 12]))
      ++length;
    if (length < least) continue;
    for (size_t i = 0; i < length; ++i) months[first + i] = static_cast<int>((start + i) % 12) + 1;
    return months;
  }
  return {};
}

}  // namespace

std::map<std::string, int> months_among(const std::set<std::string>& words) {
  std::map<std::string, int> best;
  std::map<std::string, std::string> plain;
  for (const std::string& word : words) {
    if (without_point(word).size() >= 3 && !to_number(word)) plain[word] = without_point(word);
    if (const auto english = month_number(without_point(word))) best[word] = *english;
  }
  if (best.size() >= std::min<size_t>(plain.size(), 12)) return best;
  static const auto languages = load_languages();
  for (const auto& [code, language] : languages) {
    std::map<std::string, int> known;
    for (const auto& [word, name] : plain)
      if (const int month = month_in(language, name)) known[word] = month;
    // Listopad is October in Croatian and November in Polish.
    for (auto& [word, month] : best)
      if (known.size() == best.size() && known.contains(word) && known[word] != month) month = 0;
    if (known.size() > best.size()) best = std::move(known);
  }
  std::erase_if(best, [](const auto& entry) { return entry.second == 0; });
  return best;
}

std::vector<int> months_headed(const std::vector<std::string>& headings) {
  std::map<std::string, int> named;
  if (headings.size() >= 3) named = months_among({headings.begin(), headings.end()});
  std::vector<int> english, any, whole;
  size_t in_turn = 0, most = 8;
  for (const std::string& heading : headings) {
    english.push_back(month_number(plain_name(heading)).value_or(0));
    in_turn += !any.empty() && any.back() > 0 && named[heading] == any.back() % 12 + 1;
    any.push_back(named[heading]);
  }
  // Nine names in their places tell what the other three headings are.
  for (size_t at = 0; at / 12 + 12 <= any.size() && in_turn >= 5; ++at) {
    std::vector<int> year(any.size());
    size_t agree = 0;
    for (size_t i = 0; i < 12; ++i)
      agree += any[at / 12 + i] == (year[at / 12 + i] = static_cast<int>((at + i) % 12) + 1);
    if (agree > std::exchange(most, std::max(most, agree))) whole = year;
  }
  if (!whole.empty()) return whole;
  const auto known = [](const std::vector<int>& months) { return std::ssize(months) - std::ranges::count(months, 0); };
  // A few among many are stations, such as Julio and Marco.
  if (known(any) >= 12 || (in_turn >= 2 && 2 * known(any) >= std::ssize(headings))) return any;
  if (known(english) >= 2) return english;
  for (const auto& [spelling, least] : {std::pair("[jeg] f m a m [jg] [jl] a s o n d", 3),
                                        {"i ii iii iv v vi vii viii ix x xi xii", 12},
                                        {"1|01 2|02 3|03 4|04 5|05 6|06 7|07 8|08 9|09 10 11 12", 12}})
    if (auto months = run_through(headings, spelling, least);
        !months.empty() && std::ranges::count(headings, "13") == 0)
      return months;
  return std::vector<int>(headings.size());
}

}  // namespace eofcast::io
