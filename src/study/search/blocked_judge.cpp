#include <algorithm>

#include "core/error.hpp"
#include "learn/network_model.hpp"
#include "study/schedule.hpp"
#include "study/search/framed_period.hpp"
#include "study/search/held_out.hpp"
#include "study/search/judge.hpp"
#include "study/study.hpp"

namespace eofcast::search {
namespace {

/// Enough forecasts to rank networks by, and few enough to cost less than training them.
size_t most_issues(size_t places, const Settings& settings) {
  const size_t affordable =
      settings.model.space == "cells" ? 100'000 / places : 20'000'000 / (places * *settings.forecast.leads);
  return std::clamp<size_t>(affordable, 12, 400);
}

struct Fold {
  Fold(const Task& task, const Settings& settings, RowRange block, Monitor& monitor)
      : period(task, settings, block.first, monitor),
        held_out(period.frame(), task,
                 {.first_issue = block.first - 1 + *settings.search.gap,
                  .end_issue = block.end - 1,
                  .most_issues = most_issues(period.frame().places(), settings),
                  .leads = static_cast<size_t>(*settings.forecast.leads),
                  .known_rows = training_rows(task.target.series.time, settings.hindcast)}) {}

  FramedPeriod period;
  HeldOut held_out;
};

class BlockedJudge final : public Judge {
 public:
  BlockedJudge(const Task& task, const Settings& settings, Monitor& monitor)
      : settings_(settings), dated_(task.target.series.time.dated()) {
    const TimeAxis& time = task.target.series.time;
    const std::vector<RowRange> blocks =
        forward_blocks(training_rows(time, settings.hindcast), search::judged_percent, *settings.search.folds);
    for (const RowRange& block : blocks) {
      auto fold = std::make_unique<Fold>(task, settings, block, monitor);
      if (fold->held_out.issues() > 0) folds_.push_back(std::move(fold));
    }
    if (folds_.empty()) {
      throw DataError("a search is judged on {} to {}, where the target has no values; move hindcast.train_until",
                      time.label(blocks.front().first), time.label(blocks.back().end - 1));
    }
    std::erase_if(folds_, [](const auto& fold) { return fold->period.shape().output_size() == 0; });
  }

  size_t folds() const override { return folds_.size(); }

  Result run(const Trial& trial, Monitor& monitor) const override {
    const Fold& fold = *folds_.at(trial.fold);
    const Learner learner = fold.period.learner(model_of(trial));
    const TrainingSet training = fold.period.training(monitor, trial.repeat);
    Result result{.work = planned_work(trial)};
    try {
      const auto model = fit_framed_network(learner, training, fold.period.framing_for(learner, training));
      // On a chaotic system, the one stretch that every network gets wrong would decide a mean square, and by luck.
      const HeldOut::Errors errors = fold.held_out.errors(*model, monitor);
      const double error = dated_ ? errors.mean_square : errors.typical_square;
      if (std::isfinite(error)) result.error = error;
      result.work = work(trial, model->logs.at(0).passes);
    } catch (const Diverged&) {
      result.error = HUGE_VAL;
    }
    result.steps = monitor.training_steps();
    return result;
  }

  double planned_work(const Trial& trial) const override {
    const ModelSettings model = model_of(trial);
    const FramedPeriod& period = folds_[trial.fold]->period;
    return work(trial, planned_passes(model, period.examples(model, period.rows())));
  }

  size_t parameter_count(const Genome& genome) const override {
    return folds_.back()->period.architecture(genome.applied_to(settings_.model)).parameter_count();
  }

  double speed() const override { return folds_.front()->period.speed(); }

 private:
  ModelSettings model_of(const Trial& trial) const {
    constexpr double growth = 3;
    ModelSettings model = trial.genome.applied_to(settings_.model);
    model.members = 1;
    const std::vector<int>& given = settings_.search.epochs;
    const double longest = given.size() == 1 ? given.front() : trial.genome.epochs;
    model.epochs =
        static_cast<int>(std::ceil(longest / std::pow(growth, trial.repeat > 0 ? 0 : folds_.size() - 1 - trial.fold)));
    return model;
  }

  double work(const Trial& trial, double passes) const {
    // On a large grid, going over the field costs more than a small network does. It is bound by memory, and a
    // value takes about as long as this many operations of a network.
    constexpr double work_per_value = 300;
    const Fold& fold = *folds_[trial.fold];
    const ModelSettings model = model_of(trial);
    const size_t places = fold.period.frame().places(), issues = fold.held_out.issues();
    const size_t leads = *settings_.forecast.leads, values = places * (fold.period.rows() + issues * leads);
    const size_t forecasts = issues * (model.space == "cells" ? places : model.strategy == "recursive" ? leads : 1);
    return fold.period.work(model, passes + static_cast<double>(forecasts) / 3) + fold.period.work_to_frame(model) +
           work_per_value * static_cast<double>(values);
  }

  const Settings& settings_;
  bool dated_;
  std::vector<std::unique_ptr<Fold>> folds_;
};

}  // namespace

std::unique_ptr<Judge> blocked_judge(const Task& task, const Settings& settings, Monitor& monitor) {
  return std::make_unique<BlockedJudge>(task, settings, monitor);
}

}  // namespace eofcast::search
