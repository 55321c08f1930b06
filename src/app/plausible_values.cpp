#include "app/plausible_values.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "transform/percentiles.hpp"

namespace eofcast::app {
namespace {

/// Fewer values than this say nothing of a place, nor of a row as a whole.
constexpr size_t enough_values = 10;
/// A shorter record has probably not met its extremes.
constexpr double enough_years = 10;
/// Departures from normal, in units of a place's reach.
constexpr float collapsed_departure = 2, shared_departure = 4, lone_departure = 8;
/// A run checks this many of its newest rows, on which its forecast leans most, and at most this share of all.
constexpr size_t newest_rows = 12, rows_per_newest = 10;
/// Shares of the usual number of values in a row. Under the first it is noted, and has no mean to compare with those
/// of others. Under the second it is refused.
constexpr double full_share = 0.9, sparse_share = 0.5;
/// In spans of the record's range. Records are broken by degrees, while wrong units and unmarked missing codes
/// overshoot by far at one value, or by less at a quarter of them.
constexpr double lone_overshoot = 3, shared_overshoot = 0.5;
/// So many values that vary so many times less than the record's are in other units.
constexpr double enough_to_be_flat = 100, flatness = 30;

struct RowValues {
  size_t count = 0, at_least = 0;
  float least = std::numeric_limits<float>::infinity();

  static RowValues of(std::span<const float> values) {
    RowValues step;
    for (const float value : values) {
      if (std::isnan(value)) continue;
      ++step.count;
      if (value < step.least) std::tie(step.least, step.at_least) = std::pair(value, 0);
      if (value == step.least) ++step.at_least;
    }
    return step;
  }
};

double caution_for(double rows, const TimeAxis& time) {
  return std::sqrt(std::max(1.0, enough_years * time.steps_per_year() / rows));
}

ValueRange spanning(const ValueRange& a, const ValueRange& b) {
  if (a.count == 0 || b.count == 0) return a.count > 0 ? a : b;
  return {std::max(a.count, b.count), std::min(a.least, b.least), std::max(a.most, b.most),
          (a.count > b.count ? a : b).deviation};
}

std::span<const float> rows_from(const Series& series, size_t first) {
  return series.values.flat().subspan(first * series.values.columns());
}

std::string place_name(const Space& space, size_t at) {
  if (!space.is_grid()) return space.names[at];
  return fmt::format("the cell at latitude {:g}, longitude {:g}", space.latitude[at], space.longitude[at]);
}

}  // namespace

ValueRange ValueRange::of(std::span<const float> values) {
  const auto first = std::ranges::find_if(values, [](float value) { return !std::isnan(value); });
  if (first == values.end()) return {};
  ValueRange range{.least = *first, .most = *first};
  double sum = 0, squares = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    ++range.count;
    range.least = std::min(range.least, value);
    range.most = std::max(range.most, value);
    sum += value - *first;
    squares += (value - *first) * (value - *first);
  }
  range.deviation = std::sqrt(std::max(0.0, squares - sum * sum / range.count) / range.count);
  return range;
}

/// Nature breaks records by degrees. A failed job leaves zeros, anomalies or a number that has lost its last digits.
class PlausibleValues::RowJudge {
 public:
  RowJudge(const PlausibleValues& known, const Series& series)
      : known_(known), series_(series), is_amount_(known.range_.least >= 0 && is_rainfall(series.variable)) {
    std::vector<float> reaches = known.reach_;
    std::erase_if(reaches, [](float reach) { return std::isnan(reach); });
    if (reaches.empty()) return;
    std::ranges::sort(reaches);
    // A cell under ice or in a desert may do what the livelier ones have done.
    lively_reach_ = static_cast<float>(quantile_of_sorted(reaches, 0.9));
    if (series.space.is_grid()) least_reach_ = static_cast<float>(quantile_of_sorted(reaches, 0.5));
  }

  /// What is wrong with a row; empty if nothing.
  std::string fault(size_t row) const {
    const RowValues step = RowValues::of(series_.values.row(row));
    if (step.count >= enough_values && step.at_least == step.count && known_.most_alike_ < 0.5)
      return fmt::format("all {} values are {:g}", step.count, step.least);

    const Climatology& climatology = known_.climatology_;
    std::vector<float> normal(climatology.size());
    climatology.add(climatology.terms(series_.time, row), 0, 1, normal);
    Suspects collapsed, shifted, wild, negative;
    for (size_t place = 0; place < normal.size(); ++place) {
      const float value = value_at(row, place), departure = std::abs(value - normal[place]);
      if (is_amount_ && value < -0.01F * lively_reach_) negative.add(place);
      if (std::isnan(known_.reach_[place])) continue;
      const float reach = std::max(known_.reach_[place], least_reach_);
      if (departure > collapsed_departure * reach && 4 * std::abs(value) < std::abs(normal[place]))
        collapsed.add(place);
      if (departure > shared_departure * reach) shifted.add(place);
      if (departure > lone_departure * std::max(reach, lively_reach_)) wild.add(place);
    }
    // On a grid that holds zeros, such as one of sea ice, more of them are no fault.
    const bool has_collapsed =
        series_.space.is_grid() ? 10 * collapsed.count > step.count && known_.range_.least != 0 : collapsed.count > 0;
    if (has_collapsed) return describe(collapsed, row, normal);
    if (step.count >= enough_values && 2 * shifted.count > step.count) return describe(shifted, row, normal);
    if (4 * negative.count > step.count) return describe(negative, row, normal);
    return wild.count > 0 ? describe(wild, row, normal) : "";
  }

 private:
  struct Suspects {
    size_t count = 0, first = 0;
    void add(size_t place) {
      if (count++ == 0) first = place;
    }
  };

  float value_at(size_t row, size_t place) const { return series_.values(row, known_.climatology_.locations()[place]); }

  std::string describe(const Suspects& suspects, size_t row, const std::vector<float>& normal) const {
    const std::string name = place_name(series_.space, known_.climatology_.locations()[suspects.first]);
    return fmt::format("{} has {:g} where {:.4g} is normal{}", name, value_at(row, suspects.first),
                       normal[suspects.first],
                       suspects.count > 1 ? fmt::format(", and {} places in all are as far out", suspects.count) : "");
  }

  const PlausibleValues& known_;
  const Series& series_;
  bool is_amount_;
  float least_reach_ = 0, lively_reach_ = 0;
};

/// What one pass over some rows finds.
struct PlausibleValues::Survey {
  /// For each place, its largest departure from normal.
  std::vector<float> reach;
  Departures departures;
};

PlausibleValues::Survey PlausibleValues::survey(const Past& record, size_t first_row) const {
  const size_t rows = record.rows() - first_row, places = climatology_.size();
  const bool by_station = !record.space().is_grid() && places > 1;
  Survey found{std::vector<float>(places),
               {record.time().slice(first_row, rows), Matrix<float>(rows, by_station ? 1 + places : 1)}};
  std::vector<std::vector<float>> terms(rows);
  for (size_t row = 0; row < rows; ++row) terms[row] = climatology_.terms(record.time(), first_row + row);
  const size_t blocks = (places + location_block - 1) / location_block;
  Matrix<float> sums(blocks, rows), counts(blocks, rows);
  parallel_blocks(places, location_block, [&](size_t first, size_t count) {
    std::vector<float> anomalies(count);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < count; ++i)
        anomalies[i] = record.values()(first_row + row, climatology_.locations()[first + i]);
      climatology_.add(terms[row], first, -1, anomalies);
      if (by_station) std::ranges::copy(anomalies, &found.departures.values(row, 1 + first));
      float sum = 0, present = 0;
      for (size_t i = 0; i < count; ++i) {
        if (std::isnan(anomalies[i])) continue;
        found.reach[first + i] = std::max(found.reach[first + i], std::abs(anomalies[i]));
        sum += anomalies[i];
        ++present;
      }
      sums(first / location_block, row) = sum;
      counts(first / location_block, row) = present;
    }
  });
  const double least_count = full_share * usual_count();
  for (size_t row = 0; row < rows; ++row) {
    float sum = 0, count = 0;
    for (size_t block = 0; block < blocks; ++block) {
      sum += sums(block, row);
      count += counts(block, row);
    }
    found.departures.values(row, 0) = count >= least_count ? sum / count : missing_value;
  }
  return found;
}

double PlausibleValues::usual_count() const {
  return std::accumulate(climatology_.coverage().begin(), climatology_.coverage().end(), 0.0);
}

void PlausibleValues::count_values(View<const float> rows) {
  std::vector<RowValues> counted(rows.rows());
  parallel_for(counted.size(), [&](size_t row) { counted[row] = RowValues::of(rows.row(row)); });
  for (const RowValues& row : counted) {
    if (row.count > 0) fewest_ = std::min(fewest_, row.count);
    if (row.count >= enough_values)
      most_alike_ = std::max(most_alike_, static_cast<double>(row.at_least) / static_cast<double>(row.count));
  }
}

PlausibleValues PlausibleValues::of(const Past& record) {
  PlausibleValues known;
  known.range_ = ValueRange::of({record.values().data(), record.rows() * record.space().size()});
  known.fewest_ = record.space().size();
  known.count_values(record.values());
  const Climatology& climatology = known.climatology_ = Climatology::fit(record, true);
  Survey found = known.survey(record, 0);
  const auto rows = static_cast<double>(record.rows());
  for (size_t place = 0; place < found.reach.size(); ++place) {
    const double values = std::round(climatology.coverage()[place] * rows);
    // A place that never varied has a reach of rounding errors.
    const bool varied = values >= enough_values && found.reach[place] > 1e-4F * std::abs(climatology.mean()[place]);
    known.reach_.push_back(varied ? found.reach[place] * static_cast<float>(caution_for(values, record.time()))
                                  : missing_value);
  }
  Matrix<float>& departures = found.departures.values;
  const bool any_varied = has_value(known.reach_);
  for (size_t series = 0; series < departures.columns(); ++series)
    if (series == 0 ? !any_varied : std::isnan(known.reach_[series - 1]))
      for (size_t row = 0; row < departures.rows(); ++row) departures(row, series) = missing_value;
  known.shifts_ = MeanShifts::of(found.departures, caution_for(rows, record.time()));
  return known;
}

void PlausibleValues::widen(const Series& series, size_t first) {
  range_ = spanning(range_, ValueRange::of(rows_from(series, first)));
  count_values(series.values.view().row_range(first, series.time.size() - first));
  const Survey found = survey(Past(series), first - std::min(first, MeanShifts::context_rows));
  for (size_t place = 0; place < reach_.size(); ++place)
    if (found.reach[place] > reach_[place]) reach_[place] = found.reach[place];
  shifts_.widen(found.departures);
}

PlausibleValues PlausibleValues::of_checked(Series& series, const Check& how) {
  const size_t rows = series.time.size(), first = rows - std::min(newest_rows, rows / rows_per_newest);
  if (first == rows || first <= enough_values) return of(Past(series));
  PlausibleValues known = of(Past(series, first));
  known.check(series, how, first);
  known.widen(series, first);
  return known;
}

PlausibleValues PlausibleValues::updated(const Series& series) const {
  // The normal values follow the climate only where the series has no less to say than the record had.
  PlausibleValues fresh = of(Past(series));
  const std::vector<size_t>&places = climatology_.locations(), &fresh_places = fresh.climatology_.locations();
  if (fresh.range_.count < range_.count || !std::ranges::includes(fresh_places, places)) {
    PlausibleValues kept = *this;
    kept.widen(series, 0);
    return kept;
  }
  fresh.range_ = spanning(range_, fresh.range_);
  fresh.most_alike_ = std::max(fresh.most_alike_, most_alike_);
  fresh.fewest_ = std::min(fresh.fewest_, fewest_);
  for (size_t place = 0; place < places.size(); ++place) {
    float& reach = fresh.reach_[std::ranges::lower_bound(fresh_places, places[place]) - fresh_places.begin()];
    if (reach_[place] > reach) reach = reach_[place];
  }
  fresh.shifts_.widen(shifts_);
  return fresh;
}

void PlausibleValues::check_newest_map(Series& series, const Check& how) const {
  if (!series.space.is_grid()) return;
  const size_t row = series.time.size() - 1, count = RowValues::of(series.values.row(row)).count;
  const double share = static_cast<double>(count) / usual_count();
  if (share >= full_share) return;
  const std::string fact = fmt::format("newest map, of {}, has values at {} cells, where {:.0f} are usual",
                                       series.time.label(row), count, usual_count());
  if (!how.trusted && share < sparse_share && count < fewest_)
    throw DataError("{}: the {}; wait for the whole map, or add --trust-values", how.label, fact);
  series.notes.push_back(fmt::format("The {}.", fact));
}

void PlausibleValues::check_range(const Series& series, const std::string& label, size_t first) const {
  const std::span<const float> values = rows_from(series, first);
  const ValueRange found = ValueRange::of(values);
  const double span = range_.most - range_.least;
  const auto share_beyond = [&](double spans) {
    const auto outside = [&](float value) {
      return value < range_.least - spans * span || value > range_.most + spans * span;
    };
    return static_cast<double>(std::ranges::count_if(values, outside)) / found.count;
  };
  // Rain may well stay at zero. A few rows may all be calm, or all be extreme.
  const bool too_flat =
      found.count >= enough_to_be_flat && found.deviation < range_.deviation / flatness && range_.least != 0;
  const bool other_scale = first == 0 && (too_flat || share_beyond(shared_overshoot) > 0.25);
  if (span == 0 || !(other_scale || share_beyond(lone_overshoot) > 0)) return;
  throw DataError(
      "{}: values from {:g} to {:g} are outside the plausible range or scale after a record of values from {:g} "
      "to {:g}{}; check the units and the codes for missing values, or add --trust-values",
      label, found.least, found.most, range_.least, range_.most,
      series.variable.units.empty() ? "" : " " + series.variable.units);
}

void PlausibleValues::check_each_row(const Series& series, const std::string& label, size_t first, size_t end) const {
  const RowJudge judge(*this, series);
  std::vector<std::string> faults(end - first);
  parallel_for(faults.size(), [&](size_t i) { faults[i] = judge.fault(first + i); });
  for (size_t i = faults.size(); i-- > 0;) {
    if (faults[i].empty()) continue;
    throw DataError(
        "{}: the step of {} is not plausible: {}; check that the file is complete, and its units and codes for "
        "missing values, or add --trust-values",
        label, series.time.label(first + i), faults[i]);
  }
}

std::vector<std::string> PlausibleValues::check_mean(const Series& series, const Check& how, size_t first,
                                                     size_t end) const {
  const size_t context = std::min(first, MeanShifts::context_rows);
  const Departures departures = survey(Past(series, end), first - context).departures;
  const std::optional<MeanShift> shift = shifts_.find(departures, context, usual_count() >= enough_values);
  if (!shift) return {};
  const std::string place =
      shift->series == 0 ? "" : " of " + place_name(series.space, climatology_.locations()[shift->series - 1]);
  const std::string fact = fmt::format(
      "a step of {:+.3g}{} in the mean{} {} {}, where the record's largest between means of {} is about {:.2g}",
      shift->size, series.variable.units.empty() ? "" : " " + series.variable.units, place,
      shift->from_record ? "between the end of the model's record and these data from" : "at",
      departures.time.label(shift->row), counted(shift->window, "time step"), shift->precedent);
  if (shift->unexplained && !how.trusted)
    throw DataError(
        "{}: there is {}; that is not plausible, so look for a change of processing, datum or units, or "
        "add --trust-values",
        how.label, fact);
  return {fmt::format("There is {}.", fact)};
}

void PlausibleValues::check(Series& series, const Check& how, size_t first) const {
  check_newest_map(series, how);
  if (!how.trusted) {
    check_each_row(series, how.label, first, series.time.size());
    check_range(series, how.label, first);
  }
  std::ranges::move(check_mean(series, how, first, series.time.size()), std::back_inserter(series.notes));
}

std::vector<std::string> PlausibleValues::check_rows(const Series& series, const Check& how, size_t first,
                                                     size_t end) const {
  if (!how.trusted) check_each_row(series, how.label, first, end);
  return check_mean(series, how, first, end);
}

void PlausibleValues::save(Archive& input) const {
  input.put("count", range_.count);
  input.put("least", range_.least);
  input.put("most", range_.most);
  input.put("deviation", range_.deviation);
  input.put_child("shifts", shifts_.save());
  Archive places;
  places.put_child("climatology", climatology_.save());
  places.put("reach", reach_);
  places.put("most_alike", most_alike_);
  places.put_count("fewest", fewest_);
  input.put_child("habits", std::move(places));
}

PlausibleValues PlausibleValues::load(const Archive& input) {
  PlausibleValues known;
  const auto number = [&](const char* name) { return input.get<double>(name); };
  known.range_ = {number("count"), number("least"), number("most"), number("deviation")};
  if (input.has("shifts")) known.shifts_ = MeanShifts::load(input.child("shifts"));
  const Archive& places = input.child("habits");
  known.climatology_ = Climatology::load(places.child("climatology"));
  known.reach_ = places.get<std::vector<float>>("reach");
  known.most_alike_ = places.get<double>("most_alike");
  known.fewest_ = places.count("fewest");
  return known;
}

}  // namespace eofcast::app
