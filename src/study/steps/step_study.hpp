#pragma once

#include "study/steps/pipeline.hpp"
#include "study/study.hpp"

/// The functions of study.hpp for a target that is continued step by step.
namespace eofcast::steps {

Study run_study(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor);

/// A pipeline fitted to the record from `first_stamp` on, as `load_forecaster` takes it.
Archive save_forecaster(const Pipeline& pipeline, const Series& record, Instant first_stamp);
std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings);

}  // namespace eofcast::steps
