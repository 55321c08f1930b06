#pragma once

#include <functional>

#include "app/chosen_forecasts.hpp"
#include "app/comparison.hpp"
#include "app/plan.hpp"
#include "app/rival.hpp"
#include "io/output/run_folder.hpp"
#include "study/study.hpp"

namespace eofcast::app {

/// All that a run sets beside its own hindcasts: the other variants and seeds, rivals, the validation steps, and what
/// came of chosen forecasts.
class Contest {
 public:
  /// Refers to all four. Whatever is wrong with its keys or its files is thrown here, before any training.
  Contest(const Plan& plan, const Task& task, Journal& journal, Monitor& monitor);

  /// Takes each of the run's own hindcasts.
  void add(const Forecast& hindcast);
  /// `study` carries out one of the plan's studies. The exhibits go to the run's own.
  void hold(Study& own, const std::function<Study(size_t, StudyOptions)>& study);
  /// Drafts comparison.csv, comparison_by_lead.csv and years.csv, as far as they apply.
  void write(io::RunFolder& folder) const;
  const Comparison& comparison() const { return comparison_; }

 private:
  Settings validation_settings(Settings settings) const;
  Verification validate(const Settings& settings) const;
  Task training_period(const Settings& settings) const;

  const Plan& plan_;
  const Task& task_;
  Journal& journal_;
  Monitor& monitor_;
  ChosenForecasts chosen_;
  std::vector<Rival> rivals_;
  Comparison comparison_;
};

/// The files behind `hindcast.rivals`.
std::vector<std::string> rival_files(const Recipe& recipe, Monitor& monitor);

}  // namespace eofcast::app
