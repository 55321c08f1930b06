#pragma once

#include "study/steps/pipeline.hpp"
#include "study/study.hpp"

/// The functions of study.hpp for a target that is continued step by step.
namespace eofcast::steps {

Study run_study(const Task& task, const Settings& settings, const StudyOptions& options, Monitor& monitor);

struct Stamps {
  Instant first = 0, last = 0;
};

/// A pipeline fitted to a stretch of a record, as `load_forecaster` takes it.
Archive save_forecaster(const Pipeline& pipeline, Stamps trained);
std::unique_ptr<Forecaster> load_forecaster(const Archive& model, const Settings& settings);

}  // namespace eofcast::steps
