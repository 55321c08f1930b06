// The first line is read as a date, as a CPT range and as the units of a time axis. Each later line holds a number on
// that axis, and perhaps its two bounds.

#include <cstdint>

#include "checks.hpp"
#include "core/error.hpp"
#include "io/cpt/cpt_time.hpp"
#include "io/text.hpp"
#include "io/time/time_units.hpp"

namespace eofcast::fuzz {
namespace {

void check_texts(std::string_view text, Calendar calendar) {
  if (const auto written = io::parse_date(text)) {
    const auto moment = io::to_moment(*written, calendar);
    require(!moment || moment->bounds.start <= moment->bounds.end);
  }
  if (const auto range = io::parse_cpt_time(text, calendar)) require(range->bounds.start < range->bounds.end);
}

void check_axis(const std::vector<std::string_view>& lines, Calendar calendar) {
  std::vector<double> numbers;
  for (size_t line = 1; line < lines.size(); ++line) {
    std::vector<std::string_view> words = io::split(lines[line]);
    words.resize(3, words.empty() ? "" : words.front());
    for (const std::string_view word : words) numbers.push_back(io::to_number(word).value_or(missing_value));
  }
  const auto decoded = io::decode_times(numbers, lines[0], calendar);
  if (!decoded) return;
  io::Part part{.path = "axis", .times = {calendar}};
  for (size_t at = 0; at < numbers.size(); at += 3) {
    const auto [start, end] = std::minmax(decoded->stamps[at + 1], decoded->stamps[at + 2]);
    part.times.stamps.push_back(decoded->stamps[at]);
    part.times.bounds.push_back(start == io::Times::unknown ? Period{} : Period{start, end});
  }
  check_timeline(part);
}

}  // namespace
}  // namespace eofcast::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, size_t size) {
  const auto lines = eofcast::io::lines_of({reinterpret_cast<const char*>(bytes), size});
  const auto calendar = static_cast<eofcast::Calendar>(size % 6);
  try {
    for (const std::string_view line : lines) eofcast::fuzz::check_texts(line, calendar);
    if (!lines.empty()) eofcast::fuzz::check_axis(lines, calendar);
  } catch (const eofcast::Error&) {
    return 0;
  }
  return 0;
}
