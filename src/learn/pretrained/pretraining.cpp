#include "learn/pretrained/pretraining.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/archive_list.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "learn/network_setup.hpp"
#include "learn/pretrained/cross_training.hpp"
#include "learn/pretrained/run_tracks.hpp"
#include "transform/interpolation.hpp"

namespace eofcast::pretrained {
namespace {

constexpr size_t fold_count = 5;
/// Enough for every run of a CMIP experiment, month by month. More are thinned.
constexpr size_t most_examples = 400'000;
constexpr size_t most_modes = 48, least_rows_for_mode = 20;
/// Time and memory grow with leads times modes, so a long forecast gets fewer modes.
constexpr size_t most_outcomes = 2400;
/// Rounding and the last scraps of variance make no modes.
constexpr double usual_ric = 0.999;

/// Whole models are held out if there are enough of them, else whole runs, else stretches of each run.
std::vector<std::vector<Example>> folds_of(const Simulations& simulations, const std::vector<Track>& tracks,
                                           std::string& held_out_name) {
  std::map<std::string, size_t> models;
  size_t all = 0, runs = 0;
  for (size_t run = 0; run < tracks.size(); ++run) {
    if (tracks[run].issues.empty()) continue;
    models.emplace(simulations.runs[run].model, models.size());
    all += tracks[run].issues.size() * tracks[run].sites();
    ++runs;
  }
  held_out_name = runs < fold_count                                     ? "runs' length"
                  : models.size() < fold_count || models.size() == runs ? "runs"
                                                                        : "models";
  std::vector<std::vector<Example>> folds(fold_count);
  for (size_t run = 0, number = 0; run < tracks.size(); ++run) {
    const Track& track = tracks[run];
    if (track.issues.empty()) continue;
    const std::vector<Example> examples =
        examples_of(track, 1 + track.issues.size() * track.sites() * most_examples / all);
    const size_t unit = models.size() < fold_count ? number++ : models.at(simulations.runs[run].model);
    for (size_t i = 0; i < examples.size(); ++i)
      folds[runs < fold_count ? i * fold_count / examples.size() : unit % fold_count].push_back(examples[i]);
  }
  return folds;
}

/// A few stretches of a fold, each of one run and at most `rows` long.
std::vector<std::span<const Example>> stretches_of(const std::vector<Example>& fold, size_t rows) {
  constexpr size_t most_stretches = 4, stretch_examples = 2400;
  std::vector<std::span<const Example>> all, chosen;
  for (size_t first = 0, end = 0; first < fold.size(); first = end) {
    while (end < fold.size() && fold[end].track == fold[first].track && fold[end].row < fold[first].row + rows &&
           end - first < most_adapting_examples)
      ++end;
    all.push_back(std::span(fold).subspan(first, end - first));
  }
  const size_t longest = std::ranges::max(all, {}, &std::span<const Example>::size).size();
  std::erase_if(all, [&](std::span<const Example> stretch) { return 3 * stretch.size() < 2 * longest; });
  for (const size_t pick : spread_over(0, all.size(), std::max(most_stretches, stretch_examples / longest)))
    chosen.push_back(all[pick]);
  return chosen;
}

void add_errors(const Matrix<float>& outcomes, const Matrix<float>& forecasts, std::vector<double>& by_lead) {
  for (size_t row = 0; row < outcomes.rows(); ++row)
    for (size_t i = 0; i < outcomes.columns(); ++i)
      by_lead[i * by_lead.size() / outcomes.columns()] += std::pow(outcomes(row, i) - forecasts(row, i), 2);
}

/// Treats stretches of the held-out runs as if each were the observed record.
void try_held_out(const CrossTrained& trained, const std::vector<std::vector<Example>>& folds, size_t rows,
                  Pretraining& result, Monitor& monitor) {
  const InputLayout& layout = trained.whole.layout;
  result.variance = result.regression_error = result.network_error = std::vector<double>(layout.leads);
  for (size_t fold = 0; fold < trained.without.size(); ++fold) {
    for (const std::span<const Example> stretch : stretches_of(folds[fold], rows)) {
      monitor.check();
      const Matrix<float> inputs = layout.inputs(stretch), outcomes = layout.outcomes(stretch);
      const Matrix<float> forecasts = trained.without[fold].forecast(inputs);
      add_errors(outcomes, {outcomes.rows(), outcomes.columns()}, result.variance);
      add_errors(outcomes, trained.without[fold].regression(inputs), result.regression_error);
      add_errors(outcomes, forecasts, result.network_error);
      result.held_out.add(AdaptationErrors::of(layout, stretch, forecasts), 1);
    }
  }
}

std::string origin_of(const Simulations& simulations) {
  std::set<std::string> models;
  double years = 0;
  for (const SimulatedRun& run : simulations.runs) {
    models.insert(run.model);
    years +=
        static_cast<double>(std::ranges::count(run.records[0].present, true)) / run.records[0].time.steps_per_year();
  }
  return fmt::format("{}{}, {:.{}f} years in all", counted(simulations.runs.size(), "run"),
                     models.size() < simulations.runs.size() ? " of " + counted(models.size(), "model") : "", years,
                     years < 10 ? 1 : 0);
}

InputLayout layout_for(const Simulations& simulations, const std::vector<SharedModes>& modes,
                       const Pretraining::Options& options, double baseline_years) {
  const TaskShape& task = options.task;
  InputLayout layout{
      .leads = task.leads,
      // The modes of a few places are complete, so that the two spaces are one.
      .by_site = options.settings.space == "cells" && !task.seasonal && modes[0].nodes.size() > most_modes,
      .has_level = baseline_years > 0,
      .has_cycle = simulations.cycle && !task.seasonal && task.steps_per_year > 2};
  for (size_t input = 1; input < modes.size(); ++input)
    for (const float deviation : modes[input].deviation)
      layout.predictor_sizes.push_back(deviation / modes[input].deviation[0]);
  // Last year's season tells nothing that a predictor does not.
  layout.window = task.seasonal && layout.predictors() > 0 ? 0 : options.settings.window.value_or(1);
  layout.deviations = layout.by_site ? std::vector<float>(std::tuple_size_v<Stencil>, 1) : modes[0].deviation;
  return layout;
}

Pretraining train_on_runs(const Simulations& simulations, const Pretraining::Options& options, Monitor& monitor) {
  const ModelSettings& settings = options.settings;
  const TaskShape& task = options.task;
  Pretraining result{.kind = settings.kind, .cycle = simulations.cycle, .origin = origin_of(simulations)};
  monitor.stage("Learning from " + counted(simulations.runs.size(), "simulated run"), training_work(settings));
  const double wanted = task.seasonal ? 0 : options.transform.baseline_years;
  const double baseline_years =
      2 * static_cast<double>(task.training_rows) >= wanted * task.steps_per_year ? wanted : 0;
  size_t rows = 0;
  for (const SimulatedRun& run : simulations.runs) rows += run.records[0].time.size();
  const size_t modes = settings.modes.value_or(
      std::clamp<size_t>(std::min(rows / least_rows_for_mode, most_outcomes / task.leads), 1, most_modes));
  for (size_t input = 0; input < simulations.counterparts.size(); ++input)
    result.modes.push_back(SharedModes::fit(simulations, {input, modes, settings.ric.value_or(usual_ric),
                                                          RunTerms::trailing_years(input == 0 ? baseline_years : 0)}));
  const InputLayout layout = layout_for(simulations, result.modes, options, baseline_years);
  std::vector<Track> tracks(simulations.runs.size());
  parallel_for(tracks.size(), [&](size_t run) {
    tracks[run] = track_of(simulations.runs[run], {result.modes, layout, task.seasonal, baseline_years},
                           options.random.fork(run));
  });
  const std::vector<std::vector<Example>> folds = folds_of(simulations, tracks, result.held_out_name);
  if (std::ranges::any_of(folds, &std::vector<Example>::empty)) {
    throw DataError(
        "the simulations are too short: a case takes {} without a gap{}, and {} give too few cases; give longer runs{}",
        counted(layout.window + layout.leads, task.seasonal ? "season" : "step"),
        layout.window == 0 ? " and a predictor before it" : "", result.origin,
        task.seasonal ? "" : ", or lower model.window or forecast.leads");
  }
  if (settings.members) result.training = train_options_of(settings);
  CrossTrained trained = cross_train(layout, folds, settings, options.random.fork("networks"), monitor);
  try_held_out(trained, folds, task.training_rows, result, monitor);
  result.dynamics = std::move(trained.whole);
  return result;
}

Pretraining take_up(const Simulations& simulations, const Archive& learnt, const Pretraining::Options& options) {
  Pretraining stored = Pretraining::load(learnt);
  const InputLayout& layout = stored.dynamics.layout;
  const auto require = [](bool met, const std::string& learnt_for, const std::string& found, const char* remedy) {
    if (!met) throw DataError("model.start_from: that model was trained {}, but {}; {}", learnt_for, found, remedy);
  };
  for (size_t input = 0; input < stored.modes.size(); ++input) {
    const SharedModes& modes = stored.modes[input];
    const std::string name = input == 0 ? "the target" : fmt::format("predictor {}", input);
    const std::string timing = input < simulations.counterparts.size() ? simulations.counterparts[input].timing : "";
    require(modes.size() == 0 || modes.timing == timing, fmt::format("with {} in {}", name, modes.timing),
            timing.empty() ? "this recipe has none" : "this one has " + timing,
            "make them alike, or train on the simulations");
    if (modes.size() == 0) continue;
    const Counterpart& here = simulations.counterparts[input];
    require(modes.quantity == here.quantity || modes.quantity.empty() || here.quantity.empty(),
            fmt::format("with {} as {}", modes.quantity, name), "this recipe has " + here.quantity,
            "use a model of that");
    if (input == 0 && layout.by_site) continue;
    const Interpolation reach = Interpolation::between(modes.nodes, here.nodes);
    require(has_value(reach.apply(modes.patterns).row(0)), "at other places",
            here.nodes.latitude.empty() ? name + " has no positions" : "none of them lies near " + name,
            "use a model of this area, or of stations with the same names");
  }
  require(layout.leads >= options.task.leads, "for " + counted(layout.leads, "lead"),
          fmt::format("forecast.leads is {}", options.task.leads), "ask for no more");
  require(2 * layout.window <= options.task.training_rows, "to look back " + counted(layout.window, "step"),
          fmt::format("the training period has only {}", options.task.training_rows),
          "give twice as many as it looks back");
  if (!options.settings.members) stored.dynamics.networks.clear();
  return stored;
}

}  // namespace

std::shared_ptr<const Pretraining> Pretraining::of(const Simulations& simulations, const Options& options,
                                                   Monitor& monitor) {
  auto result = std::make_shared<Pretraining>(simulations.learnt ? take_up(simulations, *simulations.learnt, options)
                                                                 : train_on_runs(simulations, options, monitor));
  if (result->cycle != options.transform.seasonal_cycle)
    throw UsageError("transform.seasonal_cycle must be {} throughout, as it was for the simulations", result->cycle);
  return result;
}

double Pretraining::gain(size_t lead) const {
  const double alone = held_out.least_alone(lead);
  return alone > 0 ? 1 - held_out.best(lead).error / alone : 0;
}

std::string Pretraining::description() const {
  const InputLayout& layout = dynamics.layout;
  std::string name = kind;
  std::ranges::transform(name, name.begin(), [](char letter) { return static_cast<char>(letter - 'a' + 'A'); });
  return fmt::format("a regression{} in {}, trained on {}",
                     dynamics.networks.empty() ? "" : " and " + counted(dynamics.networks.size(), name),
                     layout.by_site ? "cell space" : counted(layout.channels(), "mode"), origin);
}

Archive Pretraining::save() const {
  Archive archive;
  put_list(archive, "modes", modes, &SharedModes::save);
  archive.put_child("dynamics", dynamics.save());
  archive.put("kind", kind);
  archive.put_flag("cycle", cycle);
  archive.put_child("training", save_train_options(training));
  archive.put("origin", origin);
  archive.put("held_out_name", held_out_name);
  archive.put_child("held_out", held_out.save());
  archive.put("variance", variance);
  archive.put("regression_error", regression_error);
  archive.put("network_error", network_error);
  return archive;
}

Pretraining Pretraining::load(const Archive& archive) {
  const auto by_lead = [&](const char* name) { return archive.get<std::vector<double>>(name); };
  Pretraining result{load_list(archive, "modes", SharedModes::load),
                     Dynamics::load(archive.child("dynamics")),
                     archive.get<std::string>("kind"),
                     archive.flag("cycle"),
                     load_train_options(archive.child("training")),
                     archive.get<std::string>("origin"),
                     archive.get<std::string>("held_out_name"),
                     AdaptationErrors::load(archive.child("held_out")),
                     by_lead("variance"),
                     by_lead("regression_error"),
                     by_lead("network_error")};
  const InputLayout& layout = result.dynamics.layout;
  size_t all_modes = 0;
  for (const SharedModes& modes : result.modes) all_modes += modes.size();
  require_intact(!result.modes.empty() && all_modes == result.modes[0].size() + layout.predictors() &&
                 layout.channels() == (layout.by_site ? std::tuple_size_v<Stencil> : result.modes[0].size()));
  for (const size_t leads : {result.held_out.alone.columns(), result.variance.size(), result.regression_error.size(),
                             result.network_error.size()})
    require_intact(leads == layout.leads);
  return result;
}

}  // namespace eofcast::pretrained
