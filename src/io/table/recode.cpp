#include "io/table/recode.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/missing_codes.hpp"
#include "io/text.hpp"

namespace eofcast::io {

Recodes parse_recodes(const std::vector<std::string>& entries) {
  const auto is_value = [](std::string_view text) {
    return std::abs(to_number(text).value_or(HUGE_VAL)) < absurd_value;
  };
  const auto value_of = [](std::string_view text) {
    return static_cast<float>(to_number(text).value_or(missing_value));
  };
  Recodes recodes;
  for (const std::string_view entry : entries) {
    const size_t equals = entry.rfind('='), colon = entry.rfind(':', equals);
    const std::string_view from = trim(entry.substr(0, equals).substr(colon + 1)), to = trim(entry.substr(equals + 1));
    if (equals == entry.npos || from.empty() || !(is_value(to) || lower_case(to) == "na"))
      throw UsageError(R"(`recode`: expected entries such as "32700 = 0" or "PRES: 9999 = NA", found '{}')", entry);
    Recoding& recoding = recodes[std::string(colon == entry.npos ? "" : trim(entry.substr(0, colon)))];
    if (std::ranges::all_of(split(from), is_value)) {
      for (const std::string_view code : split(from)) recoding.numbers.emplace(value_of(code), value_of(to));
    } else {
      recoding.words.emplace(lower_case(from), value_of(to));
    }
  }
  return recodes;
}

Recoding recoding_for(const Station& station, const Recodes& recodes) {
  Recoding own;
  for (const std::string& scope : {station.quantity.empty() ? station.name : station.quantity, station.name, {}}) {
    Recoding more = recodes.contains(scope) ? recodes.at(scope) : Recoding{};
    own.numbers.merge(more.numbers);
    own.words.merge(more.words);
  }
  return own;
}

}  // namespace eofcast::io
