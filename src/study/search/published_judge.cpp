#include <algorithm>

#include "core/error.hpp"
#include "learn/network_trainer.hpp"
#include "study/search/framed_period.hpp"
#include "study/search/judge.hpp"
#include "study/study.hpp"

namespace eofcast::search {
namespace {

class PublishedJudge final : public Judge {
 public:
  PublishedJudge(const Task& task, const Settings& settings, Monitor& monitor)
      : settings_(settings),
        period_(task, settings, training_rows(task.target.series.time, settings.hindcast), monitor),
        training_(period_.training(monitor)),
        examples_(period_.framing().examples(training_)) {
    if (period_.shape().output_size() == 0) return;
    const std::vector<size_t> rows = random_windows(rows_of(*examples_), published_share, settings.seed);
    const size_t count = *settings.search.folds;
    if (rows.size() < count)
      throw DataError("{} windows are too few for {} folds; lower search.folds", rows.size(), count);
    folds_.resize(count);
    for (size_t fold = 0; fold < count; ++fold)
      for (size_t i = 0; i < rows.size(); ++i)
        (i % count == fold ? folds_[fold].held_out : folds_[fold].learnt).push_back(rows[i]);
  }

  size_t folds() const override { return folds_.size(); }

  Result run(const Trial& trial, Monitor& monitor) const override {
    const ModelSettings model = trial.genome.applied_to(settings_.model);
    const Fold& fold = folds_.at(trial.fold);
    const ExampleSamples learnt(*examples_, fold.learnt, {});
    nn::TrainOptions options = train_options_of(model);
    options.epochs = settings_.search.epochs.front();
    if (options.samples_per_epoch >= learnt.size()) options.samples_per_epoch = 0;
    // Fresh weights for each fold: carried over, they would have seen its validation windows.
    const Random random = training_.random.fork(trial.fold);
    const nn::Trained trained =
        nn::train(nn::Network::initial(period_.architecture(model), random.fork("weights"), *model.predict_change),
                  learnt, nullptr, options, random, monitor);
    const double error = nn::loss(trained.network, ExampleSamples(*examples_, fold.held_out, {.most = 50'000}));
    return {.error = trained.diverged || !std::isfinite(error) ? HUGE_VAL : error,
            .work = planned_work(trial),
            .steps = trained.steps};
  }

  double planned_work(const Trial& trial) const override {
    const ModelSettings model = trial.genome.applied_to(settings_.model);
    size_t examples = period_.examples(model, folds_[trial.fold].learnt.size());
    if (*model.epoch_cases > 0) examples = std::min<size_t>(examples, *model.epoch_cases);
    return period_.work(model, static_cast<double>(examples) * settings_.search.epochs.front());
  }

  size_t parameter_count(const Genome& genome) const override {
    return period_.architecture(genome.applied_to(settings_.model)).parameter_count();
  }

  double speed() const override { return period_.speed(); }

 private:
  /// Rows of issue.
  struct Fold {
    std::vector<size_t> learnt, held_out;
  };

  const Settings& settings_;
  FramedPeriod period_;
  TrainingSet training_;
  std::unique_ptr<Examples> examples_;
  std::vector<Fold> folds_;
};

}  // namespace

std::unique_ptr<Judge> published_judge(const Task& task, const Settings& settings, Monitor& monitor) {
  return std::make_unique<PublishedJudge>(task, settings, monitor);
}

}  // namespace eofcast::search
