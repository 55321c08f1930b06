#include "study/runs.hpp"

#include <algorithm>
#include <cstring>

#include "core/parallel.hpp"
#include "study/schedule.hpp"
#include "transform/interpolation.hpp"
#include "transform/season.hpp"
#include "transform/simulations.hpp"

namespace eofcast::testing {

double Finished::score(const std::string& metric, const std::string& model) const {
  return study.verification.score(model.empty() ? study.verification.model : model, "all", 0, metric);
}

Finished run(const Task& task, const Settings& settings, int threads) {
  Finished outcome{.settings = complete(settings, task)};
  Monitor monitor;
  const StudyOptions options{.on_hindcast = [&](const Forecast& forecast) { outcome.hindcasts.push_back(forecast); }};
  with_threads(threads, [&] { outcome.study = run_study(task, outcome.settings, options, monitor); });
  return outcome;
}

std::vector<Forecast> stored_forecasts(const Archive& model, const Task& task, const Settings& settings,
                                       std::optional<Period> issues) {
  std::vector<Forecast> forecasts;
  Monitor monitor;
  const auto keep = [&](const Forecast& each) { forecasts.push_back(each); };
  load_forecaster(model, settings)
      ->forecast(task, issues ? std::optional(Forecaster::Issues{*issues}) : std::nullopt, keep, monitor);
  return forecasts;
}

Archive updated(const Finished& earlier, const Task& task) {
  Monitor monitor;
  return load_forecaster(earlier.study.model, earlier.settings)->updated(task, monitor);
}

Settings settings_for(const std::string& words, int leads) {
  Settings settings;
  settings.forecast.leads = leads;
  settings.model.kind = words.substr(0, words.find(' '));
  if (words.find("cells") != std::string::npos) settings.model.space = "cells";
  if (words.find("recursive") != std::string::npos) settings.model.strategy = "recursive";
  return settings;
}

Settings hasty_settings_for(const std::string& words, int leads) {
  Settings settings = settings_for(words, leads);
  settings.model.epochs = 2;
  settings.model.epoch_cases = 512;
  settings.model.units = 6;
  settings.model.members = 2;
  if (words.ends_with("simulated")) settings.model.window = settings.model.modes = 4;
  settings.seasonal.population = 12;
  settings.seasonal.generations = 10;
  settings.seasonal.folds = 5;
  return settings;
}

Task task_of(Series series) { return {.target = {"target", std::move(series)}}; }

Series stations(size_t rows, size_t count, Step step, const std::function<float(size_t, size_t)>& value) {
  std::vector<std::string> names(count);
  for (size_t i = 0; i < count; ++i) names[i] = std::to_string(i);
  Series series{{"level"}, TimeAxis::regular({.year = 1950}, step, rows), Space::of_stations(names), {rows, count}};
  for (size_t row = 0; row < rows; ++row)
    for (size_t i = 0; i < count; ++i) series.values(row, i) = value(row, i);
  return series;
}

Task with_simulations(Task task, const std::vector<Task>& runs, size_t trained) {
  const auto input_of = [](const Task& whole, size_t input) -> const Input& {
    return input == 0 ? whole.target : whole.predictors[input - 1];
  };
  auto simulations = std::make_shared<Simulations>();
  for (size_t input = 0; input <= task.predictors.size(); ++input)
    simulations->counterparts.push_back(
        Counterpart::of(task, input_of(task, input), trained_locations(input_of(task, input).series, trained)));
  for (const Task& run : runs) {
    const size_t number = simulations->runs.size();
    SimulatedRun& reduced = simulations->runs.emplace_back(SimulatedRun{std::to_string(number / 2)});
    reduced.records.resize(simulations->counterparts.size());
    for (size_t input = 0; input <= run.predictors.size(); ++input) {
      const Counterpart& counterpart = simulations->counterparts[input];
      Series series = input_of(run, input).series;
      series.values = Interpolation::between(series.space, counterpart.nodes).apply(series.values);
      series.space = counterpart.nodes;
      if (counterpart.season) series = seasons_of(series, *counterpart.season, Statistic::mean, "run");
      reduced.records[input] =
          ReducedRecord::of(series, counterpart, {.with_sites = !task.seasonal(), .number = number});
    }
  }
  task.simulations = std::move(simulations);
  return task;
}

bool same_bits(const Forecast& a, const Forecast& b) {
  const auto same = [](const Matrix<float>& x, const Matrix<float>& y) {
    return x.flat().size() == y.flat().size() &&
           (x.empty() || std::memcmp(x.data(), y.data(), x.flat().size_bytes()) == 0);
  };
  const auto alike = [&](const Estimate& x, const Estimate& y) {
    return same(x.mean, y.mean) && same(x.lower, y.lower) && same(x.upper, y.upper);
  };
  return a.init == b.init && alike(a.field, b.field) && alike(a.indices, b.indices) &&
         std::ranges::equal(a.terciles, b.terciles, same) && std::ranges::equal(a.quantiles, b.quantiles, same) &&
         std::ranges::equal(a.members, b.members, same);
}

}  // namespace eofcast::testing
