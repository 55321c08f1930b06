#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/exhibit.hpp"
#include "report/detail.hpp"

/// Numbers, maps and exhibits as the JSON that the page's scripts read.
namespace eofcast::report {

using Json = nlohmann::json;

/// Rounded to so many significant digits; null unless finite.
Json number(double value, int digits = 6);
Json numbers(std::span<const double> values, int digits = 6);

struct Range {
  double low = 0, high = 1;
};

/// Quantised and in base64: two bytes a value over their own range, or one byte a value held within `range`.
Json pack(std::span<const float> values, std::optional<Range> range = {});

/// Fields on one colour scale.
struct Layer {
  /// What the scripts know it by.
  std::string key;
  std::string title, units;
  /// A name from `palettes` in page/colour.js.
  std::string palette;
  View<const float> frames;  ///< frame x location
  std::optional<Range> range = {};
  /// The neutral value of a diverging palette.
  double centre = 0;
};

/// Layers with the same space and frames.
struct Atlas {
  const Space& space;
  std::vector<std::string> frames;
  std::vector<Layer> layers;
  std::span<const Region> outlines = {};
  /// At full detail, in each layer.
  size_t most_values = 120'000;
};

Json encode(const Atlas& atlas, Detail detail);
Json encode(const Exhibit& exhibit, Detail detail);

}  // namespace eofcast::report
