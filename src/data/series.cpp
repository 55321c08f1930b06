#include "data/series.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string_view>

#include "core/text.hpp"

namespace eofcast {
namespace {

using Words = std::vector<std::string>;

/// In lower case, split at all but letters.
Words words_of(const std::string& text) {
  Words words(1);
  for (const char letter : lower_case(text)) {
    const bool inside = (letter >= 'a' && letter <= 'z') || static_cast<unsigned char>(letter) > 127;
    if (inside) words.back() += letter;
    if (!inside && !words.back().empty()) words.emplace_back();
  }
  std::erase(words, "");
  return words;
}

bool is_among(const std::string& word, std::initializer_list<std::string_view> list) {
  return std::ranges::count(list, word) > 0;
}

bool means_rain(const std::string& word) {
  return word.starts_with("precipita") || word.starts_with("prectot") ||
         is_among(word, {"rain", "rainfall", "rainf", "rainc", "rainnc", "precip", "prec", "prect", "prcp", "prate"});
}

}  // namespace

bool is_described_as(const Variable& variable, std::initializer_list<std::string_view> phrases) {
  std::string text = " ";
  for (const std::string& word : words_of(variable.standard_name + " " + variable.long_name)) text += word + " ";
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return text.find(" " + std::string(phrase)) != std::string::npos; });
}

bool is_anomaly(const Variable& variable) {
  const auto marks = [](const std::string& word) {
    return word.starts_with("anom") || is_among(word, {"index", "ssta"});
  };
  return std::ranges::any_of(words_of(variable.name + " " + variable.standard_name + " " + variable.long_name), marks);
}

bool is_sea_surface_temperature(const Variable& variable) {
  const auto names = [](const std::string& word) {
    return word.starts_with("sst") || is_among(word, {"tos", "thetao", "ersst", "oisst", "hadisst"});
  };
  return std::ranges::any_of(words_of(variable.name), names) ||
         is_described_as(variable, {"sst", "sea surface temperature"});
}

bool is_rainfall(const Variable& variable) {
  if (is_anomaly(variable)) return false;
  // The name of a table's one column may be that of a station, so every word of it must speak of rain.
  Words name = words_of(variable.name);
  std::erase_if(name, [](const std::string& word) {
    return is_among(word, {"total", "sum", "amount", "rate", "daily", "monthly", "mm", "in", "inches", "day"});
  });
  const bool named =
      name.size() == 1 && (means_rain(name[0]) || is_among(name[0], {"pr", "pre", "tp", "ppt", "rr", "rfe", "rf"}));
  return named || std::ranges::any_of(words_of(variable.standard_name + " " + variable.long_name), means_rain) ||
         variable.units == "mm/day" || variable.units == "mm/month";
}

bool has_value(std::span<const float> values) {
  return std::ranges::any_of(values, [](float value) { return !std::isnan(value); });
}

}  // namespace eofcast
