#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/task.hpp"
#include "learn/seasonal/fold.hpp"
#include "learn/seasonal/seasonal_settings.hpp"

namespace eofcast::seasonal {

/// A task's sources, lined up by the year in which the target season ends. Outlooks and examples refer to it.
class Record {
 public:
  Record(const Task& task, const SeasonalSettings& settings);

  const Layout& layout() const { return layout_; }
  Calendar calendar() const { return target_.time.calendar; }
  /// The first and last years in which the target was observed.
  int first_year() const { return closing_year_of(0); }
  int last_year() const { return closing_year_of(target_.time.size() - 1); }
  /// The latest year for which every predictor has arrived, or else `last_year`.
  int newest_year() const;

  /// Every year with the target and all the predictors, in order.
  std::vector<Example> examples() const;
  /// Absent unless every predictor has its season for that year.
  std::optional<Outlook> outlook(int year) const;
  /// Names the season of a predictor that belongs to a year: "predictor 1 (sst) for Aug 2020".
  std::string predictor_season(size_t predictor, int year) const;
  bool has_predictor(size_t predictor, int year) const { return predictor_row(predictor, year).has_value(); }

  /// The stamp of the latest observation that a year's forecast uses.
  Instant init(int year) const;
  Instant valid_time(int year) const;
  /// The start of the last month of a year's target season.
  Instant last_month(int year) const;

  /// Sentences on how the sources were lined up and which years were dropped.
  std::vector<std::string> notes() const;

 private:
  struct Predictor {
    Series seasons;
    /// Another model's forecast of the target season itself.
    bool model_output = false;
  };

  int closing_year_of(size_t row) const;
  std::span<const float> target_row(int year) const;
  Instant deadline(size_t predictor, int year) const;
  std::optional<size_t> predictor_row(size_t predictor, int year) const;

  Season season_;
  Series target_;
  std::vector<Predictor> predictors_;
  Layout layout_;
  std::vector<std::string> notes_;
};

/// "1961-1981, 1990 and 2003"
std::string list_years(const std::vector<int>& years);

/// Adds "At 2 of the 3 locations of the target (B, C), " and their fate, unless there are none. Only stations are
/// named.
void note_places(std::vector<std::string>& notes, const std::vector<size_t>& places, const Space& space,
                 const std::string& source, const std::string& fate);

}  // namespace eofcast::seasonal
