#pragma once

#include <functional>
#include <string>
#include <vector>

#include "study/simulated_ocean.hpp"
#include "study/study.hpp"

namespace eofcast::testing {

struct Finished {
  Settings settings;
  Study study;
  std::vector<Forecast> hindcasts;

  /// Over the whole domain and all leads.
  double score(const std::string& metric, const std::string& model = "") const;
  /// RMSE over that of climatology.
  double ratio() const { return score("rmse") / score("rmse", "climatology"); }
};

Finished run(const Task& task, const Settings& settings, int threads = 0);

/// What a stored model issues: for a period, or else from the newest data.
std::vector<Forecast> stored_forecasts(const Archive& model, const Task& task, const Settings& settings,
                                       std::optional<Period> issues = {});
Archive updated(const Finished& earlier, const Task& task);

/// "lstm cells" is that kind in that space; "recursive" may follow.
Settings settings_for(const std::string& words, int leads);
/// The same with the least training that still exercises everything.
Settings hasty_settings_for(const std::string& words, int leads);

Task task_of(Series series);
/// Stations from 1950 on, filled row by row.
Series stations(size_t rows, size_t count, Step step, const std::function<float(size_t row, size_t station)>& value);

/// The task with simulated runs, each given as a task with the same inputs. Its first `trained` rows choose the nodes.
Task with_simulations(Task task, const std::vector<Task>& runs, size_t trained = 24);

/// Whether every number of the two has the same bits.
bool same_bits(const Forecast& a, const Forecast& b);

}  // namespace eofcast::testing
