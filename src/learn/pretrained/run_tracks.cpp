#include "learn/pretrained/run_tracks.hpp"

#include <algorithm>

#include "core/vector_math.hpp"
#include "transform/anomalies.hpp"

namespace eofcast::pretrained {
namespace {

/// A shorter run has no trend to speak of, and its own mean serves as normal and as baseline.
constexpr double years_for_normals = 20;

bool has_normals(const TimeAxis& time) { return time.size() >= rows_in(years_for_normals, time); }

/// For each row, the mean over a training period such as real ones are: 20 to 60 years that ended up to 20 years ago.
Matrix<float> earlier_normals(const Matrix<float>& values, const TimeAxis& time, Random random) {
  Matrix<float> normals(values.rows(), values.columns());
  if (!has_normals(time)) return normals;
  Matrix<double> sums(values.rows() + 1, values.columns());
  for (size_t row = 0; row < values.rows(); ++row)
    for (size_t i = 0; i < values.columns(); ++i) sums(row + 1, i) = sums(row, i) + values(row, i);
  for (size_t known = 1; known <= values.rows(); ++known) {
    const size_t age = std::min(known, rows_in(random.uniform(0, 20), time));
    const size_t end = std::max(known - age, std::min(known, rows_in(10, time)));
    const size_t first = end - std::min(end, rows_in(random.uniform(20, 60), time));
    for (size_t i = 0; i < values.columns(); ++i)
      normals(known - 1, i) = static_cast<float>((sums(end, i) - sums(first, i)) / static_cast<double>(end - first));
  }
  return normals;
}

/// Fills a predictor's columns, and marks the rows of the target at which it is known.
void add_predictor(const ReducedRecord& record, const SharedModes& modes, const TimeAxis& time, const RunTerms& terms,
                   Random random, View<float> columns, std::vector<bool>& informed) {
  Matrix<float> values = Encoding::of_run(modes, record, RunTerms::trailing_years(0)).coefficients;
  add_scaled(values.flat(), -1, earlier_normals(values, record.time, random).flat());
  const Input predictor{.series = {.time = record.time}};
  for (size_t row = 0; row < time.size(); ++row) {
    const Period period = time.period_after(row, terms.seasonal ? 1 : 0);
    const size_t end = predictor.known_about(period, terms.seasonal ? period.start : period.end, time.calendar).end;
    if (end == 0 || end > values.rows() || !record.present[end - 1]) continue;
    informed[row] = true;
    const size_t first = terms.seasonal ? end - 1 : predictor.known_about(period, period.end, time.calendar).first;
    for (size_t own = first; own < end; ++own)
      for (size_t mode = 0; mode < modes.size(); ++mode)
        columns(row, mode) += values(own, mode) * input_scale(modes.deviation, mode) / static_cast<float>(end - first);
  }
}

}  // namespace

Track track_of(const SimulatedRun& run, const RunTerms& terms, Random random) {
  const ReducedRecord& target = run.records.front();
  const InputLayout& layout = terms.layout;
  const TimeAxis& time = target.time;
  Track track{.predictors = {time.size(), layout.predictors()}};
  if (layout.by_site) {
    track.values = target.sites;
    track.persistence = target.persistence;
  } else {
    track.values =
        Encoding::of_run(terms.modes[0], target, RunTerms::trailing_years(terms.baseline_years)).coefficients;
  }
  const Matrix<float> normals = earlier_normals(track.values, time, random);
  track.level = track.baseline = terms.baseline_years > 0 && has_normals(time)
                                     ? trailing_means(track.values, rows_in(terms.baseline_years, time))
                                     : normals;
  add_scaled(track.level.flat(), -1, normals.flat());
  for (size_t row = 0; row < time.size(); ++row) track.phases.push_back(time.phase(row));

  std::vector<bool> informed(time.size(), layout.window > 0);
  for (size_t input = 1, column = 0; input < terms.modes.size(); column += terms.modes[input++].size()) {
    if (run.records[input].coefficients.empty()) continue;
    add_predictor(run.records[input], terms.modes[input], time, terms, random.fork(input),
                  track.predictors.view().column_range(column, terms.modes[input].size()), informed);
  }
  // At the very start, a normal or a baseline is the mean of a few steps.
  const size_t settled = has_normals(time) ? std::min(rows_in(5, time), time.size() / 10) : 0;
  for (size_t row = 0, unbroken = 0; row < time.size(); ++row) {
    unbroken = target.present[row] ? unbroken + 1 : 0;
    if (unbroken >= layout.window + layout.leads && row >= settled + layout.leads && informed[row - layout.leads])
      track.issues.push_back(row - layout.leads);
  }
  return track;
}

}  // namespace eofcast::pretrained
