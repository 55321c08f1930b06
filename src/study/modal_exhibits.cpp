#include "study/modal_exhibits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "learn/modal_basis.hpp"
#include "study/phase_drift.hpp"

namespace eofcast {
namespace {

constexpr size_t most_modes_shown = 8;

/// The root mean square of the coefficients of all modes, over some of their steps.
double amplitude(const std::vector<std::vector<double>>& modes, size_t first, size_t end) {
  double squares = 0;
  for (const std::vector<double>& mode : modes)
    for (size_t step = first; step < end; ++step) squares += mode[step] * mode[step];
  return std::sqrt(squares / static_cast<double>(end - first));
}

/// The same for their changes from each step to the next.
double pace(const std::vector<std::vector<double>>& modes, size_t first, size_t end) {
  double squares = 0;
  for (const std::vector<double>& mode : modes)
    for (size_t step = first + 1; step < end; ++step) squares += std::pow(mode[step] - mode[step - 1], 2);
  return std::sqrt(squares / static_cast<double>(end - first));
}

size_t last_quarter(size_t steps) { return steps - (steps + 3) / 4; }

}  // namespace

ModalExhibits::ModalExhibits(const Task& task, const Pipeline& pipeline, size_t trained_rows)
    : task_(task), pipeline_(pipeline), trained_rows_(trained_rows) {
  for (const ModelPointer& model : pipeline.parts.models) {
    if (basis_ == nullptr && model->basis() != nullptr && model->basis()->size() > 0) basis_ = model->basis();
  }
}

Matrix<float> ModalExhibits::add(size_t row, const Matrix<float>& anomalies, const Anomalies& observed) {
  if (basis_ == nullptr || pipeline_.parts.models.size() > 1) return {};
  record(row + anomalies.rows(), anomalies.row(anomalies.rows() - 1), observed);
  Matrix<float> error(anomalies.rows(), anomalies.columns());
  observed.read_observed(row + 1, 0, error);
  for (size_t i = 0; i < error.flat().size(); ++i)
    error.flat()[i] = std::isnan(error.flat()[i]) ? 0 : anomalies.flat()[i] - error.flat()[i];
  return pipeline_.parts.frame.climate.climatology.on_locations(basis_->pod().decode(basis_->pod().encode(error)),
                                                                task_.target.series.space.size());
}

void ModalExhibits::record(size_t row, std::span<const float> anomalies, const Anomalies& observed) {
  const std::vector<float> truth = observed.row(row), predicted = basis_->encode(anomalies),
                           actual = basis_->encode(truth);
  trace_.last.assign(anomalies.begin(), anomalies.end());
  trace_.rows.push_back(row);
  trace_.predicted.resize(predicted.size());
  trace_.observed.resize(predicted.size());
  for (size_t mode = 0; mode < predicted.size(); ++mode) {
    trace_.predicted[mode].push_back(predicted[mode]);
    trace_.observed[mode].push_back(actual[mode]);
  }
  double squares = 0, area = 0;
  for (size_t place = 0; place < anomalies.size(); ++place) {
    if (!observed.observed(row, place)) continue;
    const double error = anomalies[place] - truth[place], weight = pipeline_.parts.frame.space.weight[place];
    squares += weight * error * error;
    area += weight;
  }
  trace_.rmse.push_back(std::sqrt(squares / area));
}

FieldPair ModalExhibits::fields_at(size_t row, std::span<const float> anomalies) const {
  const Series& series = task_.target.series;
  const Climatology& normal = pipeline_.parts.frame.climate.climatology;
  Matrix<float> field(1, anomalies.size(), {anomalies.begin(), anomalies.end()});
  normal.add(normal.terms(series.time, row), 0, 1, field.flat());
  return {series.time.label(row) + (row < trained_rows_ ? ", in training" : ""),
          {series.values.row(row).begin(), series.values.row(row).end()},
          normal.on_locations(std::move(field), series.space.size()).release()};
}

std::vector<FieldPair> ModalExhibits::run_free(const std::vector<size_t>& shown, Study& study) {
  const Series& series = task_.target.series;
  const Frame& frame = pipeline_.parts.frame;
  const size_t lookback = pipeline_.parts.lookback(), last = series.time.size() - 1;
  const size_t row = std::min(series.time.trajectory_start(last) + lookback - 1, last - 1), leads = last - row;
  HistoryStream stream(frame, task_, lookback);
  Matrix<float> fields = pipeline_.parts.models.front()->forecast(frame, stream.at(row, leads));
  trace_ = {};
  std::vector<FieldPair> pairs;
  for (size_t lead = 1; lead <= leads; ++lead) {
    record(row + lead, fields.row(lead - 1), stream.anomalies());
    if (std::ranges::binary_search(shown, row + lead)) pairs.push_back(fields_at(row + lead, fields.row(lead - 1)));
    frame.climate.climatology.add(frame.climate.climatology.terms(series.time, row + lead), 0, 1, fields.row(lead - 1));
  }
  study.free_run = Forecast{.init = series.time.stamps[row],
                            .valid_time = series.time.slice(row + 1, leads).stamps,
                            .field = {frame.climate.climatology.on_locations(std::move(fields), series.space.size())}};
  study.free_run_rmse = trace_.rmse;
  return pairs;
}

double ModalExhibits::position_of(size_t row) const {
  const TimeAxis& time = task_.target.series.time;
  return time.dated() ? to_date(time.periods[row].middle(), time.calendar).year + time.phase(row)
                      : static_cast<double>(time.stamps[row]);
}

Chart ModalExhibits::over_time(const std::string& label, std::vector<Curve> curves) const {
  double least = HUGE_VAL, most = -HUGE_VAL;
  for (Curve& curve : curves) {
    if (curve.x.empty())
      for (const size_t row : trace_.rows) curve.x.push_back(position_of(row));
    for (const double value : curve.y)
      std::tie(least, most) = std::pair(std::fmin(least, value), std::fmax(most, value));
  }
  if (const double end = position_of(trained_rows_ - 1); trace_.rows.front() < trained_rows_)
    curves.push_back({.name = "End of training", .x = {end, end}, .y = {least, most}, .style = Curve::Style::dashed});
  return {task_.target.series.time.dated() ? "Year" : "Step", label, std::move(curves)};
}

Exhibit ModalExhibits::show_spectrum(const Learner& learner, Monitor& monitor) const {
  // Enough to see where the curve flattens.
  constexpr int fewest_shown = 40;
  const std::vector<double> ric = basis_->pod().ric();
  std::vector<Curve> curves{{.name = "Kept", .y = ric, .style = Curve::Style::points}};
  if (const Frame& frame = pipeline_.parts.frame; pipeline_.parts.models.size() == 1 && ric.size() < frame.places()) {
    Learner wider = learner;
    wider.settings.modes = std::max(fewest_shown, 2 * static_cast<int>(ric.size()));
    wider.settings.ric.reset();
    wider.settings.remainder = false;
    curves.push_back({.name = "RIC",
                      .y = ModalBasis::fit(wider, TrainingSet(frame, task_, {{trained_rows_}}, monitor)).pod().ric()});
  }
  for (Curve& curve : curves)
    while (curve.x.size() < curve.y.size()) curve.x.push_back(static_cast<double>(curve.x.size() + 1));
  return {"Relative information content",
          fmt::format("With {} kept, the modes hold {:.4g}% of the training period's variance.", ric.size(),
                      100 * ric.back()),
          Chart{"Modes", "Share of variance", std::move(curves)}};
}

Exhibit ModalExhibits::show_modes() const {
  const Space& space = pipeline_.parts.frame.space;
  const std::vector<double> ric = basis_->pod().ric();
  const size_t shown = std::min(most_modes_shown, basis_->size());
  Maps maps{.space = space,
            .units = "loading",
            .frames = Matrix<float>::copy_of(basis_->patterns().view().row_range(0, shown)),
            .centred_on_zero = true};
  for (size_t mode = 0; mode < shown; ++mode)
    maps.names.push_back(
        fmt::format("Mode {} ({:.1f}%)", mode + 1, 100 * (ric[mode] - (mode > 0 ? ric[mode - 1] : 0))));
  Exhibit exhibit{"Modes", "The leading patterns, each with its share of the variance.", maps};
  if (is_drawn_as_map(space)) return exhibit;
  ChartSet& lines = exhibit.content.emplace<ChartSet>(ChartSet{maps.names});
  for (size_t mode = 0; mode < shown; ++mode)
    lines.charts.push_back({"Point",
                            "Loading",
                            {{"Mode",
                              {space.cells.begin(), space.cells.end()},
                              {maps.frames.row(mode).begin(), maps.frames.row(mode).end()}}}});
  return exhibit;
}

std::vector<Exhibit> ModalExhibits::show_trace(const std::string& what) const {
  ChartSet coefficients;
  for (size_t mode = 0; mode < std::min(most_modes_shown, basis_->size()); ++mode) {
    coefficients.names.push_back(fmt::format("Mode {}", mode + 1));
    coefficients.charts.push_back(
        over_time("Coefficient", {{"True", {}, trace_.observed[mode]}, {"Predicted", {}, trace_.predicted[mode]}}));
  }
  return {{"True and predicted coefficients", what, std::move(coefficients)},
          {"Field error over time", what, over_time("RMSE", {{"RMSE", {}, trace_.rmse}})}};
}

bool ModalExhibits::comes_to_rest() const {
  // Far below the pace of any run that has only lost the noise of the record.
  constexpr double still = 0.01;
  const size_t steps = trace_.rows.size(), late = last_quarter(steps);
  return pace(trace_.predicted, late, steps) < still * pace(trace_.observed, late, steps);
}

Exhibit ModalExhibits::show_stability() const {
  constexpr size_t stretches = 20;
  // A run within this factor of the true amplitude is still on the attractor, whatever its phase.
  constexpr double near = 1.5;
  const size_t steps = trace_.rows.size(), count = std::min(stretches, steps), late = last_quarter(steps);
  Curve truth{"True"}, run{"Free run"};
  for (size_t i = 0; i < count; ++i) {
    const size_t first = i * steps / count, end = (i + 1) * steps / count;
    truth.x.push_back(position_of(trace_.rows[(first + end) / 2]));
    truth.y.push_back(amplitude(trace_.observed, first, end));
    run.y.push_back(amplitude(trace_.predicted, first, end));
  }
  run.x = truth.x;
  const double ratio = amplitude(trace_.predicted, late, steps) / amplitude(trace_.observed, late, steps);
  const char* verdict = ratio < 1 / near  ? "dies away"
                        : comes_to_rest() ? "comes to rest at a steady state"
                        : ratio <= near   ? "keeps its amplitude"
                                          : "grows out of range";
  return {"Stability of the free run",
          fmt::format("The run {}: over its last quarter, its coefficients are {:.2f} times the size of the true ones.",
                      verdict, ratio),
          over_time("Root mean square of the coefficients", {std::move(truth), std::move(run)})};
}

Exhibit ModalExhibits::show_phase() const {
  const std::string title = "Drift in phase of the free run";
  const std::optional<PhaseDrift> drift = phase_drift(trace_.observed.front(), trace_.predicted.front());
  if (!drift) return {title, "The leading mode has no steady oscillation whose phase could drift."};
  if (comes_to_rest())
    return {title, fmt::format("The leading mode has a period of {:.1f} steps, but the run stops.", drift->period)};
  Curve curve{"Mode 1", {}, drift->lead};
  double in_training = 0;
  for (size_t i = 0; i < drift->steps.size(); ++i) {
    const size_t row = trace_.rows[static_cast<size_t>(drift->steps[i])];
    curve.x.push_back(position_of(row));
    if (row < trained_rows_) in_training = drift->lead[i];
  }
  return {title,
          fmt::format("The leading mode has a period of {:.1f} steps. The run is ahead of it by {:+.1f} steps where "
                      "training ends, and "
                      "by {:+.1f} at the end of the record.",
                      drift->period, in_training, drift->lead.back()),
          over_time("Steps ahead of the truth", {std::move(curve)})};
}

std::vector<Exhibit> ModalExhibits::finish(const Settings& settings, const Learner& first, Study& study,
                                           Monitor& monitor) {
  study.workings = workings_of(pipeline_.parts, task_, monitor);
  std::vector<Exhibit> exhibits = training_exhibits(study.workings);
  if (basis_ == nullptr) return exhibits;
  const Series& series = task_.target.series;
  exhibits.push_back(show_spectrum(first, monitor));
  if (series.space.is_grid() || !series.space.shape.empty()) exhibits.push_back(show_modes());
  const bool free_run = settings.model.free_run;
  std::vector<FieldPair> fields =
      free_run ? run_free(shown_rows(series.time, settings.hindcast), study) : std::vector<FieldPair>();
  if (trace_.rows.empty()) return exhibits;
  if (fields.empty()) fields.push_back(fields_at(trace_.rows.back(), trace_.last));
  const std::string what = free_run ? "A free run from the first window of the record, training period included."
                                    : "Hindcasts at the longest lead.";
  std::ranges::move(show_trace(what), std::back_inserter(exhibits));
  exhibits.push_back(side_by_side("True and predicted fields", what, series, fields));
  if (free_run) exhibits.insert(exhibits.end(), {show_stability(), show_phase()});
  return exhibits;
}

}  // namespace eofcast
