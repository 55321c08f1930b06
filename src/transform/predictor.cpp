#include "transform/predictor.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "transform/nearest.hpp"

namespace eofcast {
namespace {

/// The share of the training years in which a place of a seasonal predictor needs a value.
constexpr double least_coverage = 0.8;
/// In standard deviations. Indices that are nearly always zero would otherwise throw a forecast far off.
constexpr float largest_index = 5;

void apply_gain(std::span<float> values, std::span<const float> gain, float limit) {
  for (size_t i = 0; i < values.size(); ++i) values[i] *= gain[i];
  for (size_t i = 0; limit > 0 && i < values.size(); ++i) values[i] = std::clamp(values[i], -limit, limit);
}

PredictorTransform fit_to_seasons(const Series& series, std::span<const size_t> rows) {
  Series years = chosen_rows(series, rows, 1, static_cast<size_t>(std::ceil(least_coverage * rows.size() - 1e-9)));
  std::vector<float> least(series.space.size(), HUGE_VALF), most(least.size(), -HUGE_VALF);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < least.size(); ++i) {
      least[i] = std::min(least[i], years.values(row, i));
      most[i] = std::max(most[i], years.values(row, i));
    }
  }
  for (size_t i = 0; i < least.size(); ++i)
    for (size_t row = 0; least[i] == most[i] && row < rows.size(); ++row) years.values(row, i) = missing_value;
  const Past training(years);
  PredictorTransform result{.climate = Climate::of_seasons(training)};
  const bool is_table = !series.space.is_grid();
  result.gain = gains_for_products(training, result.climate, is_table);
  if (is_table && !result.gain.empty())
    result.limit = largest_index / std::sqrt(static_cast<float>(result.gain.size()));
  result.years = scaled_anomalies(training, result.climate, result.gain, result.limit);
  return result;
}

}  // namespace

Series chosen_rows(const Series& series, std::span<const size_t> rows, size_t lag, size_t least) {
  Series result{series.variable, series.time.slice(0, 0), series.space, {rows.size(), series.space.size()}};
  std::vector<size_t> counts(series.space.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    result.time.stamps.push_back(series.time.stamps[rows[i] - lag]);
    result.time.periods.push_back(series.time.periods[rows[i] - lag]);
    std::ranges::copy(series.values.row(rows[i] - lag), result.values.row(i).begin());
    for (size_t at = 0; at < counts.size(); ++at) counts[at] += std::isnan(result.values(i, at)) ? 0 : 1;
  }
  for (size_t at = 0; at < counts.size(); ++at)
    for (size_t i = 0; counts[at] < least && i < rows.size(); ++i) result.values(i, at) = missing_value;
  return result;
}

std::vector<float> gains_for_products(const Past& training, const Climate& climate, bool standardise) {
  // Above 0 even at a pole, so that every place can be scaled back.
  constexpr double least_area = 1e-12;
  std::vector<double> squares;
  double total = 0;
  for (size_t place = 0; place < climate.size(); ++place) {
    // Gaps count as normal years, and the mean has used up one year.
    const double variance = climate.variance[place] * (climate.climatology.coverage()[place] - 1.0 / training.rows());
    const double area = std::max(training.space().weight[climate.climatology.locations()[place]], least_area);
    squares.push_back(standardise && variance > 0 ? 1 / variance : area);
    if (climate.varies(place)) total += squares.back() * variance;
  }
  std::vector<float> gain(squares.size());
  std::ranges::transform(squares, gain.begin(),
                         [&](double square) { return std::sqrt(square / (total > 0 ? total : 1)); });
  return gain;
}

Matrix<float> scaled_anomalies(const Past& training, const Climate& climate, std::span<const float> gain, float limit) {
  Matrix<float> values(training.rows(), climate.size());
  if (values.empty()) return values;
  Anomalies(training, climate).read(0, 0, values);
  for (size_t row = 0; row < values.rows(); ++row) apply_gain(values.row(row), gain, limit);
  return values;
}

RowRange known_rows(const Input& predictor, const TimeAxis& target, size_t row, size_t lead) {
  const Period period = target.period_after(row, lead);
  const RowRange rows = predictor.known_about(period, target.periods[row].end, target.calendar);
  // What is known ahead need not have ended, so a longer step that is under way serves.
  const TimeAxis& own = predictor.series.time;
  const bool under_way = predictor.known_ahead && predictor.row_names.empty() && rows.end < own.size() &&
                         own.periods[rows.end].start <= convert_calendar(period.start, target.calendar, own.calendar);
  return under_way ? RowRange{rows.end, rows.end + 1} : rows;
}

PredictorTransform PredictorTransform::fit(const Task& task, const Input& input, const TrainingPeriod& period,
                                           const Space& target, bool cycle) {
  if (!period.chosen.empty()) return fit_to_seasons(input.series, period.chosen);
  const size_t due = known_rows(input, task.target.series.time, period.end - 1).end;
  const Past training(input.series, std::min(input.series.time.size(), due));
  PredictorTransform result{.climate = Climate::fit(training, cycle), .known_ahead = input.known_ahead};
  if (result.climate.size() == 0) return result;
  const Space space = training.space().subset(result.climate.climatology.locations());
  for (const float variance : result.climate.variance)
    result.gain.push_back(space.is_grid() || variance == 0 ? 1 : 1 / std::sqrt(variance));
  const Anomalies anomalies(training, result.climate);
  const auto fill = [&](size_t first, View<float> block) {
    anomalies.read(0, first, block);
    for (size_t row = 0; row < block.rows(); ++row)
      apply_gain(block.row(row), std::span(result.gain).subspan(first), 0);
  };
  result.pod = Pod::fit(ColumnSource{training.rows(), space.size(), fill}, space.weight, {.modes = most_indices});
  result.nearest = nearest_places(space, target);
  return result;
}

Archive PredictorTransform::save() const {
  Archive archive;
  archive.put_child("climate", climate.save());
  archive.put("gain", gain);
  archive.put("limit", double{limit});
  archive.put_child("pod", pod.save());
  archive.put_counts("nearest", nearest);
  archive.put("years", years);
  archive.put_flag("known_ahead", known_ahead);
  return archive;
}

PredictorTransform PredictorTransform::load(const Archive& archive) {
  return {Climate::load(archive.child("climate")),
          archive.get<std::vector<float>>("gain"),
          static_cast<float>(archive.get<double>("limit")),
          Pod::load(archive.child("pod")),
          archive.counts("nearest"),
          archive.get<Matrix<float>>("years"),
          archive.flag("known_ahead")};
}

PredictorReader::PredictorReader(const PredictorTransform& transform, const Input& input)
    : transform_(&transform),
      input_(&input),
      anomalies_(Past(input.series), transform.climate),
      field_(1, transform.climate.size()),
      indices_(1, transform.indices()) {}

void PredictorReader::read(const TimeAxis& target, size_t row, size_t lead, std::span<float> indices,
                           std::span<float> local) {
  if (const RowRange rows = known_rows(*input_, target, row, lead); held_ != rows && !field_.empty()) {
    held_ = rows;
    std::ranges::fill(field_.flat(), 0);
    for (size_t own = rows.first; own < rows.end; ++own)
      add_scaled(field_.flat(), 1 / static_cast<float>(rows.end - rows.first), anomalies_.row(own));
    apply_gain(field_.flat(), transform_->gain, transform_->limit);
    if (!indices_.empty()) indices_ = transform_->pod.encode(field_);
  }
  std::ranges::copy(indices_.flat(), indices.begin());
  for (size_t place = 0; place < transform_->nearest.size(); ++place)
    local[place] = transform_->nearest[place] == Neighbours::none ? 0 : field_(0, transform_->nearest[place]);
}

double PredictorReader::unknown_share() const {
  const Climate& climate = transform_->climate;
  double share = 0;
  // The gaps of an observed predictor are in the validation errors already. What is known ahead is expected whole.
  const bool counts_gaps = transform_->known_ahead;
  if (counts_gaps && held_.first == held_.end) return 1;
  const size_t late = held_.end - std::min(held_.end, anomalies_.rows());
  for (size_t place = 0; (late > 0 || counts_gaps) && place < climate.size(); ++place) {
    size_t gap = late;
    while (counts_gaps && gap < std::min(held_.end, Anomalies::gap_memory) &&
           !anomalies_.observed(held_.end - 1 - gap, place))
      ++gap;
    if (gap > 0) share += climate.forgotten(place, gap) / static_cast<double>(climate.size());
  }
  return share;
}

}  // namespace eofcast
