#include "study/modal_exhibits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "learn/modal_basis.hpp"

namespace eofcast {
namespace {

constexpr size_t most_modes_shown = 8;

double decimal_year(const TimeAxis& time, size_t row) {
  return to_date(time.periods[row].middle(), time.calendar).year + time.phase(row);
}

}  // namespace

ModalExhibits::ModalExhibits(const Task& task, const Pipeline& pipeline) : task_(task), pipeline_(pipeline) {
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
  trace_.predicted_field.assign(anomalies.begin(), anomalies.end());
  trace_.observed_field = observed.row(row);
  trace_.rows.push_back(row);
  trace_.predicted.push_back(basis_->encode(anomalies));
  trace_.observed.push_back(basis_->encode(trace_.observed_field));
  double squares = 0, area = 0;
  for (size_t place = 0; place < anomalies.size(); ++place) {
    if (!observed.observed(row, place)) {
      trace_.observed_field[place] = missing_value;
      continue;
    }
    const double error = anomalies[place] - trace_.observed_field[place],
                 weight = pipeline_.parts.frame.space.weight[place];
    squares += weight * error * error;
    area += weight;
  }
  trace_.rmse.push_back(std::sqrt(squares / area));
}

void ModalExhibits::run_free(Study& study) {
  const Series& series = task_.target.series;
  const Frame& frame = pipeline_.parts.frame;
  const size_t row = pipeline_.parts.lookback() - 1, leads = series.time.size() - 1 - row;
  HistoryStream stream(frame, task_, row + 1);
  Matrix<float> fields = pipeline_.parts.models.front()->forecast(frame, stream.at(row, leads));
  trace_ = {};
  for (size_t lead = 1; lead <= leads; ++lead) {
    record(row + lead, fields.row(lead - 1), stream.anomalies());
    frame.climate.climatology.add(frame.climate.climatology.terms(series.time, row + lead), 0, 1, fields.row(lead - 1));
  }
  study.free_run = Forecast{.init = series.time.stamps[row],
                            .valid_time = series.time.slice(row + 1, leads).stamps,
                            .field = {frame.climate.climatology.on_locations(std::move(fields), series.space.size())}};
  study.free_run_rmse = trace_.rmse;
}

std::vector<Exhibit> ModalExhibits::show_modes() const {
  const Frame& frame = pipeline_.parts.frame;
  const std::vector<double> ric = basis_->pod().ric();
  Curve curve{.name = "RIC", .y = ric};
  for (size_t mode = 1; mode <= ric.size(); ++mode) curve.x.push_back(static_cast<double>(mode));
  std::vector<Exhibit> exhibits{
      {"Relative information content",
       fmt::format("The modes kept hold {:.1f}% of the training period's variance.", 100 * ric.back()),
       Chart{"Modes", "Share of variance", {std::move(curve)}}}};
  if (!frame.space.is_grid()) return exhibits;
  const size_t shown = std::min(most_modes_shown, basis_->size());
  Maps maps{.space = frame.space,
            .units = "loading",
            .frames = Matrix<float>::copy_of(basis_->patterns().view().row_range(0, shown)),
            .centred_on_zero = true};
  for (size_t mode = 0; mode < shown; ++mode)
    maps.names.push_back(
        fmt::format("Mode {} ({:.1f}%)", mode + 1, 100 * (ric[mode] - (mode > 0 ? ric[mode - 1] : 0))));
  exhibits.push_back({"Modes", "The leading patterns, each with its share of the variance.", std::move(maps)});
  return exhibits;
}

std::vector<Exhibit> ModalExhibits::show_trace(const std::string& what) const {
  const Series& series = task_.target.series;
  std::vector<double> years;
  for (const size_t row : trace_.rows) years.push_back(decimal_year(series.time, row));
  ChartSet coefficients;
  for (size_t mode = 0; mode < std::min(most_modes_shown, basis_->size()); ++mode) {
    Curve observed{"True", years, {}}, predicted{"Predicted", years, {}};
    for (size_t i = 0; i < years.size(); ++i) {
      observed.y.push_back(trace_.observed[i][mode]);
      predicted.y.push_back(trace_.predicted[i][mode]);
    }
    coefficients.names.push_back(fmt::format("Mode {}", mode + 1));
    coefficients.charts.push_back({"Year", "Coefficient", {std::move(observed), std::move(predicted)}});
  }
  std::vector<Exhibit> exhibits{{"True and predicted coefficients", what, std::move(coefficients)}};
  if (series.space.is_grid()) {
    Maps maps{pipeline_.parts.frame.space,
              series.variable.units,
              {"True", "Predicted"},
              {2, trace_.observed_field.size()},
              true};
    std::ranges::copy(trace_.observed_field, maps.frames.row(0).begin());
    std::ranges::copy(trace_.predicted_field, maps.frames.row(1).begin());
    exhibits.push_back({"True and predicted fields",
                        fmt::format("Anomalies on {}. {}", series.time.label(trace_.rows.back()), what),
                        std::move(maps)});
  }
  exhibits.push_back({"Field error over time", what, Chart{"Year", "RMSE", {{"RMSE", years, trace_.rmse}}}});
  return exhibits;
}

std::vector<Exhibit> ModalExhibits::finish(bool free_run, Study& study) {
  if (basis_ == nullptr) return {};
  if (free_run) run_free(study);
  std::vector<Exhibit> exhibits = show_modes();
  if (trace_.rows.empty()) return exhibits;
  std::ranges::move(show_trace(free_run ? "A free run from the first window of the record, training period included."
                                        : "Hindcasts at the longest lead."),
                    std::back_inserter(exhibits));
  return exhibits;
}

}  // namespace eofcast
