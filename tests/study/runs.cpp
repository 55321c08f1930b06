#include "study/runs.hpp"

#include <algorithm>
#include <cstring>

#include "core/parallel.hpp"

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
  load_forecaster(model, settings)->forecast(task, issues, keep, monitor);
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
