#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/archive.hpp"
#include "core/monitor.hpp"
#include "data/exhibit.hpp"
#include "data/forecast.hpp"
#include "data/task.hpp"
#include "study/search/cooperation.hpp"
#include "study/settings.hpp"
#include "study/workings.hpp"
#include "verify/verification.hpp"

namespace eofcast {

/// How many leading rows of a step-by-step record are for training, by `train_until` or else by default.
size_t training_rows(const TimeAxis& time, const HindcastSettings& settings);

/// Checks the settings against the task and fills in what was left open, such as the leads and the test period.
/// Completing twice changes nothing. The functions below take completed settings.
Settings complete(Settings settings, const Task& task);

struct StudyOptions {
  /// Receives each hindcast, in order of issue and on the calling thread.
  std::function<void(const Forecast&)> on_hindcast = {};
  /// Without it the study ends with the scores: no refit, forecast or model.
  bool refit = true;
  /// For a search; either may be null.
  Journal* journal = nullptr;
  Ranks* ranks = nullptr;
};

struct Study {
  Verification verification;
  /// Absent if its predictors have not arrived; `awaited` then names each.
  std::optional<Forecast> forecast;
  std::vector<std::string> awaited;
  /// The pipeline fitted to the whole record, for `load_forecaster`.
  Archive model;
  /// Sentences on what was dropped, filled or chosen.
  std::vector<std::string> notes;
  std::vector<Exhibit> exhibits;
  /// On request: one forecast across the whole record, and its RMSE at each step.
  std::optional<Forecast> free_run;
  std::vector<double> free_run_rmse;
  Workings workings;
  /// Of a search.
  Table trials;
};

/// Fits, hindcasts, scores, refits on the whole record and forecasts.
Study run_study(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor);

/// What every rank but the first does in place of `run_study`. It returns when the first has no more trials.
void serve_study(const Task& task, const Settings& settings, Ranks& ranks, Monitor& monitor);

/// A stored pipeline. Its tasks must have the locations, in order, the units and the time steps that it was
/// fitted to.
class Forecaster {
 public:
  virtual ~Forecaster() = default;

  /// How many of the target's latest rows a forecast depends on; 0 if it needs them all. Given the newest rows, it also
  /// counts those behind the errors since its training, which correct its spread if they are there.
  virtual size_t rows_needed(const TimeAxis* newest = nullptr) const = 0;
  struct Issues {
    Period period;
    /// Of those in the period, only the one for the season that ends in this year.
    std::optional<int> year = {};
  };

  /// One forecast for each of the `issues`, in order; or else the one from the newest data. Throws
  /// `DataError` if the history is too short or a predictor has not arrived. Returns the notes on late data that it
  /// said.
  virtual std::vector<std::string> forecast(const Task& task, std::optional<Issues> issues,
                                            const std::function<void(const Forecast&)>& on_forecast,
                                            Monitor& monitor) const = 0;
  /// Learns from a longer record. Networks train on from their weights, and all else is fitted afresh.
  virtual Archive updated(const Task& task, Monitor& monitor) const = 0;
};

std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings);

/// What a stored pipeline has learnt from simulations, for `Simulations::learnt`. It holds nothing that was observed.
std::optional<Archive> learnt_from_simulations(const Archive& model);

/// The references for forecasts made elsewhere, from the rows `first` up to `end`. The function returned
/// gives them for one forecast, by its `init` and `valid_time`. It refers to `observed`.
std::function<Reference(const Forecast&)> fit_references(const Series& observed, size_t first, size_t end);

}  // namespace eofcast
