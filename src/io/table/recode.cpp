#include "io/table/recode.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/missing_codes.hpp"
#include "io/text.hpp"

namespace eofcast::io {

Recodes::Recodes(const std::vector<std::string>& entries) {
  for (const std::string_view entry : entries) {
    const size_t equals = entry.rfind('='), colon = entry.rfind(':', equals);
    const std::string scope(colon == entry.npos ? "" : trim(entry.substr(0, colon)));
    const std::string_view from = trim(entry.substr(0, equals).substr(colon + 1)), to = trim(entry.substr(equals + 1));
    const auto number_in = [](std::string_view text) {
      const double number = to_number(text).value_or(absurd_value);
      return std::abs(number) < absurd_value ? static_cast<float>(number) : missing_value;
    };
    if (equals == entry.npos || from.empty() || (std::isnan(number_in(to)) && lower_case(to) != "na"))
      throw UsageError(R"(`recode`: expected entries such as "32700 = 0" or "PRES: 9999 = NA", found '{}')",
                       excerpt(entry));
    const std::vector<std::string_view> codes = split(from);
    if (std::ranges::any_of(codes, [&](std::string_view code) { return std::isnan(number_in(code)); })) {
      words_[scope].emplace(lower_case(from), number_in(to));
    } else {
      for (const std::string_view code : codes) numbers_[scope].emplace(number_in(code), number_in(to));
    }
  }
}

void Recodes::check_against(const std::vector<Station>& stations, const std::string& path) const {
  const auto check = [&](const std::string& scope) {
    const auto named = [&](const Station& station) { return station.name == scope || station.quantity == scope; };
    if (!scope.empty() && std::ranges::none_of(stations, named))
      throw DataError("`recode`: {} has no column or station '{}'; its first is '{}'", path, scope, stations[0].name);
  };
  for (const auto& entry : numbers_) check(entry.first);
  for (const auto& entry : words_) check(entry.first);
}

}  // namespace eofcast::io
