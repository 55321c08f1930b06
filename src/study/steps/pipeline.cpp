#include "study/steps/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/archive_list.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "study/steps/distribution.hpp"
#include "study/steps/references.hpp"

namespace eofcast {
namespace {

std::vector<Matrix<float>> tercile_chances(const Distribution& distribution) {
  Matrix<float> below = distribution.chance_above_level(0), near = below, above = distribution.chance_above_level(1);
  add_scaled(near.flat(), -1, above.flat());
  for (float& value : below.flat()) value = 1 - value;
  std::vector<Matrix<float>> chances;
  for (Matrix<float>* chance : {&below, &near, &above}) chances.push_back(std::move(*chance));
  return chances;
}

Estimate estimate_indices(const Task& task, const Matrix<float>& field, const Matrix<float>& size, bool is_amount) {
  constexpr float normal_upper_decile = 1.28155F;
  Matrix<float> mean(size.rows(), size.columns());
  for (size_t lead = 0; lead < mean.rows(); ++lead)
    for (size_t index = 0; index < mean.columns(); ++index)
      mean(lead, index) = region_mean(field.row(lead), task.target.series.space, task.indices[index]);
  Estimate estimate{mean, mean, mean};
  add_scaled(estimate.lower.flat(), -normal_upper_decile, size.flat());
  add_scaled(estimate.upper.flat(), normal_upper_decile, size.flat());
  if (is_amount)
    for (float& value : estimate.lower.flat()) value = std::max(value, 0.0F);
  return estimate;
}

}  // namespace

Parts Parts::fit(const Task& task, size_t rows, const std::vector<Learner>& learners, const Settings& settings,
                 Monitor& monitor) {
  Parts parts{Frame::fit(task, rows, settings.transform), {}};
  const Training training(parts.frame, task,
                          {rows, static_cast<size_t>(*settings.forecast.leads), Random(settings.seed).fork(rows)},
                          monitor);
  for (Learner learner : learners) {
    std::atomic<double> left = 1;
    learner.on_progress = [&](double share) {
      left -= share;
      monitor.advance(share);
    };
    parts.models.push_back(learner.fit(training));
    monitor.advance(left);
  }
  return parts;
}

size_t Parts::lookback() const {
  size_t rows = 1;
  for (const ModelPointer& model : models) rows = std::max(rows, model->lookback());
  return rows;
}

HistoryStream Parts::histories(const Task& task) const {
  return {frame, task, lookback(), std::ranges::any_of(models, &Model::reads_cycle_drift)};
}

std::vector<Matrix<float>> Parts::forecast(const History& history) const {
  std::vector<Matrix<float>> anomalies(models.size());
  parallel_blocks(models.size(), frame.is_small() ? models.size() : 1, [&](size_t first, size_t count) {
    for (size_t part = first; part < first + count; ++part) anomalies[part] = models[part]->forecast(frame, history);
  });
  return anomalies;
}

Pipeline Pipeline::calibrate(Parts parts, const Evidence& evidence, const Task& task, size_t rows,
                             const Settings& settings) {
  Pipeline pipeline{.parts = std::move(parts)};
  const Frame& frame = pipeline.parts.frame;
  pipeline.blend = Blend::fit(evidence, frame, task.indices);
  const Past training(task.target.series, rows);
  pipeline.spread = Spread::fit(evidence, pipeline.blend, frame, training, task.indices);
  pipeline.percentiles = Percentiles::fit(training, frame.climate, percentile_levels(settings.forecast.percentiles));
  return pipeline;
}

Forecast Pipeline::issue(const Task& task, size_t row, const Matrix<float>& anomalies, const Settings& settings) const {
  const Series& series = task.target.series;
  const ForecastSettings& wanted = settings.forecast;
  const Distribution distribution(*this, series, row, anomalies);
  Forecast forecast{.init = series.time.stamps[row],
                    .field = {distribution.mean(), distribution.quantile(0.1), distribution.quantile(0.9)},
                    .terciles = tercile_chances(distribution),
                    .quantile_levels = wanted.quantiles,
                    .thresholds = wanted.thresholds,
                    .percentiles = wanted.percentiles};
  for (size_t lead = 1; lead <= anomalies.rows(); ++lead)
    forecast.valid_time.push_back(row + lead < series.time.size() ? series.time.stamps[row + lead]
                                                                  : series.time.stamp_after(row, lead));
  forecast.indices =
      estimate_indices(task, forecast.field.mean, spread.index_size_at(parts.frame, series.time, row, task.indices),
                       parts.frame.climate.is_amount);
  for (const double level : wanted.quantiles) forecast.quantiles.push_back(distribution.quantile(level));
  for (const double threshold : wanted.thresholds) forecast.exceedance.push_back(distribution.chance_above(threshold));
  for (size_t i = 0; i < wanted.percentiles.size(); ++i)
    forecast.percentile_exceedance.push_back(distribution.chance_above_level(2 + i));
  if (wanted.members > 0) {
    const Matrix<float> perturbations =
        spread.perturbations(wanted.members, Random(settings.seed).fork("members").fork(forecast.init));
    for (size_t member = 0; member < perturbations.rows(); ++member)
      forecast.members.push_back(distribution.member(perturbations.row(member)));
  }
  return forecast;
}

Reference Pipeline::reference(const Task& task, size_t row, const History& history) const {
  std::vector<size_t> steps(history.leads());
  std::iota(steps.begin(), steps.end(), 1);
  return make_reference(task.target.series, parts.frame.climate, percentiles, row, history.last_observed, steps);
}

Archive Pipeline::save() const {
  Archive archive;
  archive.put_child("frame", parts.frame.save());
  put_list(archive, "models", parts.models, &Model::save);
  archive.put_child("blend", blend.save());
  archive.put_child("spread", spread.save());
  archive.put_child("percentiles", percentiles.save());
  return archive;
}

Pipeline Pipeline::load(const Archive& archive, const Settings& settings) {
  return {{Frame::load(archive.child("frame"), settings.transform), load_list(archive, "models", load_model)},
          Blend::load(archive.child("blend")),
          Spread::load(archive.child("spread")),
          Percentiles::load(archive.child("percentiles"))};
}

}  // namespace eofcast
