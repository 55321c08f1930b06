#pragma once

#include "study/study.hpp"

/// The functions of study.hpp for a target with a season.
namespace eofcast::seasonal {

Settings complete(Settings settings, const Task& task);
Study run_study(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor);
std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings);

/// One row for each complete season of an input that has one, as a study sees it.
Series season_values(const Input& input);

}  // namespace eofcast::seasonal
