#include "io/time/written_date.hpp"

#include <algorithm>
#include <cmath>

#include "io/text.hpp"

namespace eofcast::io {
namespace {

using Numbers = std::vector<std::string_view>;

std::string_view take_while(std::string_view& text, bool (*belongs)(char)) {
  const auto length = static_cast<size_t>(std::ranges::find_if_not(text, belongs) - text.begin());
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return taken;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// -1 unless the text is a few digits.
int whole_number(std::string_view digits) { return to_count(digits).value_or(-1); }

/// Reads "", "z", "utc", "+01:00", "-6" and "utc+0100".
std::optional<int> parse_zone(std::string_view text) {
  if (take(text, "utc") || take(text, "gmt") || take(text, "z")) text = trim(text);
  if (text.empty()) return 0;
  const int sign = take(text, "-") ? -1 : 1;
  if (sign > 0) take(text, "+");
  const std::string_view digits = take_while(text, is_digit);
  int hours = whole_number(digits), minutes = 0;
  if (digits.size() > 2) {
    minutes = hours % 100;
    hours /= 100;
  } else if (take(text, ":")) {
    minutes = whole_number(take_while(text, is_digit));
  }
  if (!text.empty() || hours < 0 || hours > 14 || minutes < 0 || minutes > 59) return std::nullopt;
  return sign * (hours * 3600 + minutes * 60);
}

bool is_filler(std::string_view word) {
  for (const std::string_view day : {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"})
    if (word.size() >= 3 && day.starts_with(word)) return true;
  return is_one_of(word, {"st", "nd", "rd", "th", "of", "at", "t", "z", "utc"});
}

struct Pieces {
  Numbers numbers;
  std::string word;
};

std::optional<Pieces> pieces_of(std::string_view text) {
  Pieces pieces;
  while (!text.empty()) {
    if (is_digit(text.front())) {
      pieces.numbers.push_back(take_while(text, is_digit));
    } else if (is_letter(text.front())) {
      std::string word = lower_case(take_while(text, is_letter));
      if (is_filler(word)) continue;
      if (!pieces.word.empty()) return std::nullopt;
      pieces.word = std::move(word);
    } else if (std::string_view("-/., _'").find(text.front()) != text.npos) {
      text.remove_prefix(1);
    } else if (!take(text, "年") && !take(text, "月") && !take(text, "日")) {
      return std::nullopt;
    }
  }
  return pieces;
}

/// 1950, 195001, 19500131, and so on down to seconds.
std::optional<WrittenDate> from_digits(std::string_view digits) {
  if (digits.size() < 4 || digits.size() > 14 || digits.size() % 2 != 0) return std::nullopt;
  const auto pair = [&](size_t at, int absent) {
    return at < digits.size() ? whole_number(digits.substr(at, 2)) : absent;
  };
  if (pair(8, 0) > 24 || pair(10, 0) > 59 || pair(12, 0) > 59) return std::nullopt;
  const Date date{whole_number(digits.substr(0, 4)), pair(4, 1), pair(6, 1),
                  pair(8, 0) * 3600 + pair(10, 0) * 60 + pair(12, 0)};
  return WrittenDate{date, digits.size() == 4 ? 12 : digits.size() == 6 ? 1 : 0};
}

std::optional<WrittenDate> from_two(const Numbers& n, std::string_view text) {
  if (n[0].size() == 8 && text.find_first_of(".,") == text.npos) return from_digits(std::string(n[0]).append(n[1]));
  // 1950.5 and 1.1950 are numbers.
  const bool like_decimal = text.find_first_of(".,") != text.npos;
  if (n[0].size() == 4 && n[1].size() <= 2 && !like_decimal)
    return WrittenDate{{whole_number(n[0]), whole_number(n[1])}, 1};
  if (n[1].size() != 4 || n[0].size() > 2) return std::nullopt;
  if (like_decimal && (n[0].size() != 2 || whole_number(n[1]) < 1800 || whole_number(n[1]) > 2199)) return std::nullopt;
  return WrittenDate{{whole_number(n[1]), whole_number(n[0])}, 1};
}

/// 1980-06/09, 1979-12/02 or 1979-12/1980-02.
std::optional<WrittenDate> from_month_range(const Numbers& n) {
  const Date first{whole_number(n[0]), whole_number(n[1])};
  const int last = whole_number(n.back()), years = n.size() == 4        ? whole_number(n[2]) - first.year
                                                   : last < first.month ? 1
                                                                        : 0;
  const int months = 12 * std::clamp(years, -1, 2) + last - first.month + 1;
  return last >= 1 && last <= 12 && months >= 1 && months <= 12 ? std::optional(WrittenDate{first, months})
                                                                : std::nullopt;
}

std::optional<WrittenDate> from_numbers(const Numbers& n, std::string_view text) {
  if (n.size() == 1) return text == n[0] ? from_digits(n[0]) : std::nullopt;
  if (n.size() == 2) return from_two(n, text);
  if (n.size() < 3 || n.size() > 4 || n[1].size() > 2) return std::nullopt;
  if (n[0].size() == 4 && text.size() > 7 && text[4] == '-' && text[7] == '/') return from_month_range(n);
  const int hour = n.size() == 4 ? whole_number(n[3]) : 0;
  if (hour < 0 || hour > 24) return std::nullopt;
  if (n[0].size() == 4) return WrittenDate{{whole_number(n[0]), whole_number(n[1]), whole_number(n[2]), hour * 3600}};
  if (n[0].size() > 2 || (n[2].size() != 4 && n[2].size() != 2)) return std::nullopt;
  return WrittenDate{.date = {whole_number(n[2]), whole_number(n[1]), whole_number(n[0]), hour * 3600},
                     .order_open = true,
                     .short_year = n[2].size() == 2};
}

std::optional<WrittenDate> from_word(const std::string& word, Numbers n) {
  if (n.empty() || n.size() > 2) return std::nullopt;
  if (n.size() == 2 && n[0].size() != 4) std::swap(n[0], n[1]);
  const int year = whole_number(n[0]), other = n.size() == 2 ? whole_number(n[1]) : 1;
  if (const auto month = month_number(word); month && (n[0].size() == 4 || n[0].size() == 2))
    return WrittenDate{.date = {year, *month, other}, .months = n.size() == 1, .short_year = n[0].size() == 2};
  if (n[0].size() != 4) return std::nullopt;
  if (n.size() == 2 && word == "m") return WrittenDate{{year, other}, 1};
  if (n.size() == 2 && word == "q" && other >= 1 && other <= 4) return WrittenDate{{year, other * 3 - 2}, 3};
  const auto season = n.size() == 1 && word.size() >= 3 ? parse_season(word) : std::nullopt;
  return season ? std::optional(season_of_year(*season, year)) : std::nullopt;
}

bool is_plausible(const WrittenDate& written) {
  const int month = written.date.month, day = written.date.day;
  if (month < 1 || day < 1 || month > 31 || day > 31) return written.short_year && month >= 1 && month <= 12;
  return month <= 12 || (written.order_open && day <= 12);
}

}  // namespace

std::optional<int> month_number(std::string_view word) {
  const auto season = parse_season(word.substr(0, word.size() - word.ends_with('.')));
  return season && season->length == 1 ? std::optional(season->first_month) : std::nullopt;
}

std::optional<Clock> parse_clock(std::string_view written) {
  const std::string lower = lower_case(trim(written));
  std::string_view text = lower;
  int hour = whole_number(take_while(text, is_digit)), second = 0;
  if (!take(text, ":")) return std::nullopt;
  const int minute = whole_number(take_while(text, is_digit));
  if (take(text, ":")) second = whole_number(take_while(text, is_digit));
  if (take(text, ".")) take_while(text, is_digit);
  if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || second < 0 || second > 60) return std::nullopt;
  text = trim(text);
  if (const bool afternoon = take(text, "pm"); afternoon || take(text, "am")) hour = hour % 12 + (afternoon ? 12 : 0);
  const auto zone = parse_zone(trim(text));
  return zone ? std::optional(Clock{hour * 3600 + minute * 60 + second, *zone}) : std::nullopt;
}

std::optional<WrittenDate> parse_date(std::string_view text) {
  text = trim(text);
  if (text.empty() || text.size() > 60 || !(is_digit(text.front()) || is_letter(text.front()))) return std::nullopt;
  std::optional<Clock> clock;
  if (size_t start = text.find(':'); start != text.npos) {
    while (start > 0 && is_digit(text[start - 1])) --start;
    clock = parse_clock(text.substr(start));
    if (!clock) return std::nullopt;
    text = text.substr(0, start);
    while (!text.empty() && std::string_view("T ,_").find(text.back()) != text.npos) text.remove_suffix(1);
  }
  const auto pieces = pieces_of(text);
  if (!pieces) return std::nullopt;
  auto written = pieces->word.empty() ? from_numbers(pieces->numbers, text) : from_word(pieces->word, pieces->numbers);
  if (!written || !is_plausible(*written) || (clock && written->months > 0)) return std::nullopt;
  if (clock) {
    written->date.second = clock->second;
    written->zone = clock->zone;
  }
  return written;
}

WrittenDate season_of_year(Season season, int year) {
  return {{season.first_month + season.length / 2 > 12 ? year - 1 : year, season.first_month}, season.length};
}

std::optional<Moment> to_moment(const WrittenDate& written, Calendar calendar) {
  const Date day{written.date.year, written.date.month, written.date.day};
  if (!is_valid(day, calendar)) return std::nullopt;
  const Instant start = to_instant(day, calendar);
  if (written.months == 0) return Moment{start + written.date.second - written.zone};
  const bool whole_year = written.months == 12 && day.month == 1;
  return Moment{whole_year ? start : add_months(start, written.months / 2, calendar),
                {start, add_months(start, written.months, calendar)}};
}

bool marks_a_month(double year) { return std::abs(std::remainder(year * 24, 1)) <= 0.125; }

Instant decimal_year(double year, bool monthly, Calendar calendar) {
  const int whole = static_cast<int>(std::floor(year));
  const Instant start = to_instant({whole}, calendar);
  if (monthly) return add_months(start, static_cast<int>((year - whole) * 12 + 0.1), calendar);
  return start + std::llround((year - whole) * static_cast<double>(to_instant({whole + 1}, calendar) - start));
}

}  // namespace eofcast::io
