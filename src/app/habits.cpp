#include "app/habits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "transform/percentiles.hpp"

namespace eofcast::app {
namespace {

/// Fewer values than this say nothing of a place, nor of a step as a whole.
constexpr size_t enough_values = 10;
/// A shorter record has probably not met its extremes.
constexpr double enough_years = 10;
/// Departures from normal, in units of a place's reach.
constexpr float collapsed_departure = 2, shared_departure = 4, lone_departure = 8;

struct StepValues {
  size_t count = 0, at_least = 0;
  float least = std::numeric_limits<float>::infinity();

  static StepValues of(std::span<const float> values) {
    StepValues step;
    for (const float value : values) {
      if (std::isnan(value)) continue;
      ++step.count;
      if (value < step.least) std::tie(step.least, step.at_least) = std::pair(value, 0);
      if (value == step.least) ++step.at_least;
    }
    return step;
  }
};

std::vector<float> reach_of(const Past& record, const Climatology& climatology) {
  std::vector<std::vector<float>> terms(record.rows());
  for (size_t row = 0; row < record.rows(); ++row) terms[row] = climatology.terms(record.time(), row);
  std::vector<float> reach(climatology.size());
  parallel_blocks(reach.size(), location_block, [&](size_t first, size_t count) {
    std::vector<float> anomalies(count);
    for (size_t row = 0; row < record.rows(); ++row) {
      for (size_t i = 0; i < count; ++i) anomalies[i] = record.values()(row, climatology.locations()[first + i]);
      climatology.add(terms[row], first, -1, anomalies);
      for (size_t i = 0; i < count; ++i)
        if (std::abs(anomalies[i]) > reach[first + i]) reach[first + i] = std::abs(anomalies[i]);
    }
  });
  const double steps_per_year = record.time().steps_per_year();
  for (size_t place = 0; place < reach.size(); ++place) {
    const double values = std::round(climatology.coverage()[place] * static_cast<double>(record.rows()));
    const double widening = std::sqrt(std::max(1.0, enough_years * steps_per_year / values));
    // A place that never varied has a reach of rounding errors.
    const bool known = values >= enough_values && reach[place] > 1e-4F * std::abs(climatology.mean()[place]);
    reach[place] = known ? reach[place] * static_cast<float>(widening) : missing_value;
  }
  return reach;
}

}  // namespace

/// Nature breaks records by degrees. A failed job leaves zeros, anomalies or a number that has lost its last digits.
class Habits::Judge {
 public:
  Judge(const Habits& habits, const Series& series)
      : habits_(habits), series_(series), is_amount_(habits.least_ >= 0 && is_rainfall(series.variable)) {
    std::vector<float> known = habits.reach_;
    std::erase_if(known, [](float reach) { return std::isnan(reach); });
    if (known.empty()) return;
    std::ranges::sort(known);
    // A cell under ice or in a desert may do what the livelier ones have done.
    lively_reach_ = static_cast<float>(quantile_of_sorted(known, 0.9));
    if (series.space.is_grid()) least_reach_ = static_cast<float>(quantile_of_sorted(known, 0.5));
  }

  /// What is wrong with a row; empty if nothing.
  std::string fault(size_t row) const {
    const StepValues step = StepValues::of(series_.values.row(row));
    if (step.count >= enough_values && step.at_least == step.count && habits_.most_alike_ < 0.5)
      return fmt::format("all {} values are {:g}", step.count, step.least);

    const Climatology& climatology = habits_.climatology_;
    std::vector<float> normal(climatology.size());
    climatology.add(climatology.terms(series_.time, row), 0, 1, normal);
    Suspects collapsed, shifted, wild, negative;
    for (size_t place = 0; place < normal.size(); ++place) {
      const float value = value_at(row, place), departure = std::abs(value - normal[place]);
      if (is_amount_ && value < -0.01F * lively_reach_) negative.add(place);
      if (std::isnan(habits_.reach_[place])) continue;
      const float reach = std::max(habits_.reach_[place], least_reach_);
      if (departure > collapsed_departure * reach && 4 * std::abs(value) < std::abs(normal[place]))
        collapsed.add(place);
      if (departure > shared_departure * reach) shifted.add(place);
      if (departure > lone_departure * std::max(reach, lively_reach_)) wild.add(place);
    }
    // On a grid that holds zeros, such as one of sea ice, more of them are no fault.
    const bool has_collapsed =
        series_.space.is_grid() ? 10 * collapsed.count > step.count && habits_.least_ != 0 : collapsed.count > 0;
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

  float value_at(size_t row, size_t place) const {
    return series_.values(row, habits_.climatology_.locations()[place]);
  }

  std::string describe(const Suspects& suspects, size_t row, const std::vector<float>& normal) const {
    const Space& space = series_.space;
    const size_t at = habits_.climatology_.locations()[suspects.first];
    const std::string name = space.is_grid() ? fmt::format("the cell at latitude {:g}, longitude {:g}",
                                                           space.latitude[at], space.longitude[at])
                                             : space.names[at];
    return fmt::format("{} has {:g} where {:.4g} is normal{}", name, value_at(row, suspects.first),
                       normal[suspects.first],
                       suspects.count > 1 ? fmt::format(", and {} places in all are as far out", suspects.count) : "");
  }

  const Habits& habits_;
  const Series& series_;
  bool is_amount_;
  float least_reach_ = 0, lively_reach_ = 0;
};

Habits Habits::of(const Past& record) {
  Habits habits;
  habits.climatology_ = Climatology::fit(record, true);
  habits.reach_ = reach_of(record, habits.climatology_);
  habits.fewest_ = record.space().size();
  std::vector<StepValues> steps(record.rows());
  parallel_for(steps.size(), [&](size_t row) { steps[row] = StepValues::of(record.values().row(row)); });
  std::erase_if(steps, [](const StepValues& step) { return step.count == 0; });
  if (!steps.empty()) habits.least_ = std::ranges::min(steps, {}, &StepValues::least).least;
  for (const StepValues& step : steps) {
    habits.fewest_ = std::min(habits.fewest_, step.count);
    if (step.count >= enough_values)
      habits.most_alike_ =
          std::max(habits.most_alike_, static_cast<double>(step.at_least) / static_cast<double>(step.count));
  }
  return habits;
}

void Habits::check_steps(const Series& series, size_t first, size_t end, const std::string& label) const {
  if (first >= end) return;
  const Judge judge(*this, series);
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

void Habits::check_newest_map(Series& series, const std::string& label, bool refuse) const {
  if (!series.space.is_grid()) return;
  const size_t row = series.time.size() - 1, count = StepValues::of(series.values.row(row)).count;
  const double usual = std::accumulate(climatology_.coverage().begin(), climatology_.coverage().end(), 0.0);
  const double share = static_cast<double>(count) / usual;
  if (share >= 0.9) return;
  const std::string fact = fmt::format("newest map, of {}, has values at {} cells, where {:.0f} are usual",
                                       series.time.label(row), count, usual);
  if (refuse && share < 0.5 && count < fewest_)
    throw DataError("{}: the {}; wait for the whole map, or add --trust-values", label, fact);
  series.notes.push_back(fmt::format("The {}.", fact));
}

Archive Habits::save() const {
  Archive archive;
  archive.put_child("climatology", climatology_.save());
  archive.put("reach", reach_);
  archive.put("most_alike", most_alike_);
  archive.put("least", least_);
  archive.put_count("fewest", fewest_);
  return archive;
}

Habits Habits::load(const Archive& archive) {
  Habits habits;
  habits.climatology_ = Climatology::load(archive.child("climatology"));
  habits.reach_ = archive.get<std::vector<float>>("reach");
  habits.most_alike_ = archive.get<double>("most_alike");
  habits.least_ = archive.get<double>("least");
  habits.fewest_ = archive.count("fewest");
  return habits;
}

}  // namespace eofcast::app
