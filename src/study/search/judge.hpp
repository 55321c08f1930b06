#pragma once

#include <memory>

#include "core/monitor.hpp"
#include "data/task.hpp"
#include "study/search/trial.hpp"
#include "study/settings.hpp"

namespace eofcast::search {

/// The last part of the training period, on which a search judges its trials.
inline constexpr size_t judged_percent = 45;

/// The share of the training windows that the published search, and its winner, learn from.
inline constexpr double published_share = 0.7;

/// Carries out trials. A result depends on the trial, the settings and the training period, and on nothing else.
/// The strategies know the learner through this alone.
class Judge {
 public:
  virtual ~Judge() = default;

  /// None if the data never vary, so that there is nothing to learn.
  virtual size_t folds() const = 0;
  /// Any number of threads may call it at once, each with a monitor of its own that has counted no steps yet.
  virtual Result run(const Trial& trial, Monitor& monitor) const = 0;
  /// The work of a trial that does not stop early.
  virtual double planned_work(const Trial& trial) const = 0;
  virtual size_t parameter_count(const Genome& genome) const = 0;
  /// Work for each second of one thread, measured in a fraction of a second. It is for telling the user alone.
  virtual double speed() const = 0;
};

/// These refer to the task and to the settings, which are those of `trial_settings`.

/// Each fold fits everything afresh to the rows before its block, and forecasts the block as a hindcast would. The
/// error is in physical units. Each fold has three times the epochs of the one before.
std::unique_ptr<Judge> blocked_judge(const Task& task, const Settings& settings, Monitor& monitor);

/// Folds of a random 70% of the training windows. The error is the network's own loss, in scaled units.
std::unique_ptr<Judge> published_judge(const Task& task, const Settings& settings, Monitor& monitor);

}  // namespace eofcast::search
