#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/series.hpp"

namespace eofcast {

/// Consecutive months, which may run across the new year.
struct Season {
  int first_month = 1;  ///< 1 to 12
  int length = 1;       ///< 1 to 12
};

/// Reads "Apr", "April", "Dec-Feb" or "DJF", in any case.
std::optional<Season> parse_season(std::string_view text);
std::string describe(Season season);

enum class Statistic { mean, sum };

struct NamedBox {
  std::string name;
  Box box;
};

/// A record as read, at its own time step, and how the task uses it.
struct Input {
  /// What messages call it: "target", or "predictor 1 (sst)".
  std::string label;
  Series series;
  std::optional<Season> season;
  Statistic statistic = Statistic::mean;
  /// Seasonal predictors only: fixed boxes whose means stand in for screened regions.
  std::vector<NamedBox> boxes;
};

/// What to forecast, and from what. A target with a season has one case a year; any other goes step by step.
struct Task {
  Input target;
  std::vector<Input> predictors;
  /// Index boxes, as locations of the target.
  std::vector<Region> indices;

  bool seasonal() const { return target.season.has_value(); }
};

}  // namespace eofcast
