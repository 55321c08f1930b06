#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/guidance.hpp"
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

/// What a season's rows are summed up by. The last three are of daily rain.
enum class Statistic { mean, sum, wet_days, dry_spell, onset };
/// As a recipe spells them, in that order.
const std::vector<std::string>& statistic_names();
const std::string& describe(Statistic statistic);
/// The mean, for any other text.
Statistic parse_statistic(std::string_view text);

/// What the statistics of daily rain count. Amounts are in millimetres.
struct RainRules {
  /// A day with less is dry.
  double wet_day = 1;
  /// The rains begin once so much has fallen in so many days, unless a dry spell of `onset_dry_days` starts within
  /// `onset_watch` days.
  double onset_rain = 20;
  int onset_days = 3, onset_dry_days = 7, onset_watch = 30;
  bool operator==(const RainRules&) const = default;
};

struct NamedBox {
  std::string name;
  Box box;
};

/// From `first` up to, and not including, `end`.
struct RowRange {
  size_t first = 0, end = 0;
  bool operator==(const RowRange&) const = default;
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
  /// Whether its rows are known before their periods begin, as another model's forecasts are.
  bool known_ahead = false;
  /// In a task of seasons, what messages call each row: "Aug 2020".
  std::vector<std::string> row_names;
  RainRules rain = {};

  /// What is known about a period at an issue time, both in the target's calendar: the rows that end within the period
  /// or, if none is known yet, the last before. Rows past the end of the series are due, but have not arrived.
  RowRange known_about(Period period, Instant issue_time, Calendar calendar) const;
};

struct Simulations;

/// What to forecast, and from what. A target with a season has one case a year; any other goes step by step.
struct Task {
  Input target;
  std::vector<Input> predictors;
  /// Index boxes, as locations of the target.
  std::vector<Region> indices;
  std::vector<Guidance> guidance;
  /// In a task of seasons, for each row: the stamp of the latest observation behind the forecast that follows it.
  std::vector<Instant> inits;
  /// Null if there are none.
  std::shared_ptr<const Simulations> simulations = {};

  bool seasonal() const { return target.season.has_value(); }
};

}  // namespace eofcast
