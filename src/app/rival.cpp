#include "app/rival.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "app/conform.hpp"
#include "app/lead_steps.hpp"
#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/snapshots/npy_file.hpp"
#include "study/study.hpp"

namespace eofcast::app {

Rival::Rival(std::string path, const Task& task, const Settings& settings)
    : path_(std::move(path)),
      name_(std::filesystem::path(path_).stem().string() + " (rival)"),
      record_(task.target.series),
      leads_(settings.forecast.leads.value()) {
  if (task.seasonal())
    throw UsageError(
        "hindcast.rivals is for step-by-step tasks; score a seasonal system as [[guidance]], or with `eofcast verify`");
  const size_t every = settings.hindcast.every.value();
  std::vector<size_t> rows;
  for (size_t row = training_rows(record_.time, settings.hindcast) - 1; row + leads_ < record_.time.size();
       row += every)
    rows.push_back(row);
  io::file_kind(path_) == io::FileKind::snapshots ? read_array(rows) : open_file(rows);
  scorer_ = std::make_unique<Scorer>(ScorerSetup{name_, record_.variable, record_.space, task.indices,
                                                 record_.time.calendar, leads_, every, false, settings.verify});
}

void Rival::read_array(const std::vector<size_t>& rows) {
  const Space& space = record_.space;
  std::vector<size_t> shape = space.is_grid() ? std::vector{space.grid.rows(), space.grid.columns()} : space.shape;
  if (shape.empty()) shape.push_back(space.size());
  shape.insert(shape.begin(), {rows.size(), leads_});
  io::NpyArray array = io::read_npy(path_);
  if (array.shape.size() == 2) array.shape.push_back(1);
  if (array.shape != shape)
    throw DataError(
        "{}: expected the shape {} of the forecasts in hindcast.nc, which are issued from {} to {}; found {}", path_,
        io::shape_text(shape), record_.time.label(rows.front()), record_.time.label(rows.back()),
        io::shape_text(array.shape));
  array_ = std::move(array.values);
  for (size_t i = 0; i < rows.size(); ++i) positions_[rows[i]] = i;
  lead_rows_.resize(leads_);
  columns_.resize(space.size());
  std::iota(lead_rows_.begin(), lead_rows_.end(), 0);
  std::iota(columns_.begin(), columns_.end(), 0);
  if (space.is_grid()) columns_ = space.cells;
}

void Rival::open_file(const std::vector<size_t>& rows) {
  const TimeAxis& time = record_.time;
  file_ = io::ForecastSource::open(path_, "");
  const io::ForecastLayout& layout = file_->layout();
  const Parties parties{"the target", path_};
  conform_calendar(time, layout.calendar, parties);
  if (const std::string& theirs = layout.variable.units, &ours = record_.variable.units;
      !theirs.empty() && !ours.empty() && theirs != ours)
    throw DataError("{}: expected forecasts in the target's units, {}, found {}; convert them, or set target.units",
                    path_, ours, theirs);
  const bool lone = layout.space.size() == 1 && record_.space.size() == 1;
  const std::vector<size_t> matches =
      lone ? std::vector<size_t>{0} : match_locations(layout.space, record_.space, parties);
  columns_.assign(record_.space.size(), off_grid);
  for (size_t column = 0; column < matches.size(); ++column)
    if (matches[column] < columns_.size()) columns_[matches[column]] = column;

  const LeadSteps steps = LeadSteps::of(*file_, time, false, path_);
  for (size_t lead = 1; lead <= leads_; ++lead) {
    lead_rows_.push_back(std::ranges::find(steps.steps, lead) - steps.steps.begin());
    if (lead_rows_.back() == steps.steps.size())
      throw DataError("{}: expected every lead up to {}, but it has no lead {}; lower forecast.leads", path_, leads_,
                      lead);
  }
  for (size_t position = 0; const Instant init : file_->inits()) {
    const size_t stamped = time.rows_before(init);
    const size_t row = stamped < time.size() && time.stamps[stamped] == init ? stamped : time.rows_known_at(init);
    positions_[steps.from_zero ? row - 1 : row] = position++;
  }
  for (const size_t row : rows)
    if (!positions_.contains(row))
      throw DataError(
          "{}: expected a forecast for every issue of the hindcast, but it has none from {}; set hindcast.train_until, "
          "hindcast.every and target.until to match it",
          path_, time.label(row));
}

Matrix<float> Rival::forecast_from(size_t row) const {
  const size_t position = positions_.at(row);
  const Matrix<float> theirs =
      pick_columns(file_ ? file_->read(position).field.mean
                         : Matrix<float>::copy_of(View(&array_(position, 0), leads_, array_.columns() / leads_)),
                   columns_);
  Matrix<float> mean(leads_, columns_.size());
  for (size_t lead = 0; lead < leads_; ++lead) std::ranges::copy(theirs.row(lead_rows_[lead]), mean.row(lead).begin());
  return mean;
}

void Rival::add(const Forecast& ours) {
  const size_t row = record_.time.rows_before(ours.init);
  const View<const float> observed = record_.values.view().row_range(row + 1, leads_);
  Forecast theirs{.init = ours.init, .valid_time = ours.valid_time, .field = {forecast_from(row)}};
  for (size_t i = 0; float& value : theirs.field.mean.flat()) {
    if (std::isnan(ours.field.mean.flat()[i])) {
      value = missing_value;
    } else if (std::isnan(value) && !std::isnan(observed.data()[i])) {
      // Leaving out its failures would flatter it.
      throw DataError(
          "{}: the forecast from {} lacks a value at lead {} where one was observed; fill it in, with climatology if "
          "need be",
          path_, record_.time.label(row), i / columns_.size() + 1);
    }
    ++i;
  }
  scorer_->add({theirs, ours.reference, observed});
}

}  // namespace eofcast::app
