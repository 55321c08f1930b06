#include "transform/normal_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "transform/percentiles.hpp"

namespace eofcast {
namespace {

constexpr size_t days_of_year = 365;
/// The days on either side that are pooled, and that are then averaged.
constexpr size_t pooled_days = 5, smoothed_days = 15;
/// A place needs this many values at a time of year, unless the period has fewer.
constexpr size_t least_sample = 5;
/// A bound on a value that holds more than this share of the sample would leave no category near its third.
constexpr double heavy_tie = 0.2;
/// Their values, sorted by time of year, stay in the cache.
constexpr size_t places_at_once = 16;

size_t slots_of(Step step) {
  if (step.within_months) return step == dekad ? 36 : 72;
  return step.months > 0 ? static_cast<size_t>(12 / step.months) : days_of_year;
}

/// What is known of the values that one place can take.
struct PlaceRange {
  float lower, upper;
  /// Between those that can occur, or 0 if they do not tie.
  float spacing;
};

/// A quantile that falls on a heavy tie moves half a step, to the side where the share below it is nearer the level.
float untied_quantile(std::span<const float> sorted, double level, PlaceRange range) {
  const auto value = static_cast<float>(quantile_of_sorted(sorted, level));
  if (range.spacing == 0) return value;
  const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
  const auto size = static_cast<double>(sorted.size());
  const double under = static_cast<double>(first - sorted.begin()) / size,
               up_to = static_cast<double>(end - sorted.begin()) / size;
  if (first == end) {
    const auto is_heavy = [&](float tied) {
      return static_cast<double>(std::ranges::count(sorted, tied)) > heavy_tie * size;
    };
    return is_heavy(first[-1]) && is_heavy(*first) ? (first[-1] + *first) / 2 : value;
  }
  if (up_to - under <= heavy_tie) return value;
  if (value <= range.lower) return up_to <= level + tied_allowance ? value + range.spacing / 2 : value;
  if (value >= range.upper) return under >= level - tied_allowance ? value - range.spacing / 2 : value;
  return value + (up_to - level < level - under ? range.spacing : -range.spacing) / 2;
}

/// One place's values of a run of slots, kept sorted as the run moves through the year.
class SlotWindow {
 public:
  SlotWindow(const std::vector<std::vector<float>>& sorted, size_t reach) : slots_(sorted), reach_(reach) {
    for (size_t i = 0; i <= 2 * reach; ++i) std::ranges::copy(at(i), std::back_inserter(values_));
    std::ranges::sort(values_);
  }

  std::span<const float> values() const { return values_; }

  void advance() {
    kept_.clear();
    std::ranges::set_difference(values_, at(0), std::back_inserter(kept_));
    ++centre_;
    values_.resize(kept_.size() + at(2 * reach_).size());
    std::ranges::merge(kept_, at(2 * reach_), values_.begin());
  }

 private:
  const std::vector<float>& at(size_t offset) const {
    return slots_[(centre_ + slots_.size() - reach_ + offset) % slots_.size()];
  }

  const std::vector<std::vector<float>>& slots_;
  size_t reach_, centre_ = 0;
  std::vector<float> values_, kept_;
};

/// A running mean round the year. A value at a bound stays there, so that it still shows that there are no terciles.
void smooth_days(View<float> column, PlaceRange range) {
  const size_t days = column.rows();
  std::vector<float> raw(days + 2 * smoothed_days);
  for (size_t i = 0; i < raw.size(); ++i) raw[i] = column((i + days - smoothed_days) % days, 0);
  for (size_t day = 0; day < days; ++day) {
    if (!(column(day, 0) > range.lower && column(day, 0) < range.upper)) continue;
    double sum = 0, count = 0;
    for (const float value : std::span(raw).subspan(day, 2 * smoothed_days + 1)) {
      sum += std::isnan(value) ? 0 : value;
      count += std::isnan(value) ? 0 : 1;
    }
    column(day, 0) = static_cast<float>(sum / count);
  }
}

}  // namespace

bool NormalTable::suits(Step step) {
  return step.within_months || step == Step{.seconds = seconds_per_day} || (step.months > 0 && 12 % step.months == 0);
}

bool NormalTable::is_pooled() const { return slots() == days_of_year; }

size_t NormalTable::slot(const TimeAxis& time, size_t row, size_t lead) const {
  if (slots() == 1) return 0;
  const Instant middle = time.period_after(row, lead).middle();
  if (time.step.within_months) return static_cast<size_t>(month_part_at(middle, time.step, time.calendar)) % slots();
  if (!is_pooled()) return static_cast<size_t>(to_date(middle, time.calendar).month - 1) * slots() / 12;
  // A leap day goes with the day before it.
  Date date = to_date(convert_calendar(middle, time.calendar, Calendar::noleap), Calendar::noleap);
  date.year = Date().year;
  return static_cast<size_t>(to_instant(date, Calendar::noleap) / seconds_per_day);
}

NormalTable NormalTable::fit(const Past& record, const Climatology& climatology, const Bounds& bounds,
                             const Options& options) {
  const size_t slots = slots_of(record.time().step), places = climatology.size(), levels = options.levels.size();
  NormalTable table;
  table.mean_ = {slots, places, missing_value};
  table.quantiles_ = {levels * slots, places, missing_value};
  if (options.gamma) table.shape_ = table.scale_ = table.none_ = table.mean_;
  std::vector<size_t> slot_of, tie_rows;
  for (const size_t row : options.rows) slot_of.push_back(table.slot(record.time(), row, 0));
  for (const size_t pick : spread_over(0, options.rows.size(), rows_to_find_ties))
    tie_rows.push_back(options.rows[pick]);
  const size_t least = std::clamp<size_t>(options.rows.size() / slots, 1, least_sample);

  const auto fit_place = [&](size_t place, std::vector<std::vector<float>>& by_slot) {
    const PlaceRange range{bounds.lower[place], bounds.upper[place],
                           spacing_of(record, climatology.locations()[place], tie_rows).first};
    for (std::vector<float>& values : by_slot) std::ranges::sort(values);
    SlotWindow window(by_slot, table.is_pooled() ? pooled_days : 0);
    for (size_t slot = 0; slot < slots; ++slot, window.advance()) {
      const std::span<const float> sample = window.values();
      if (sample.size() < least) continue;
      table.mean_(slot, place) =
          static_cast<float>(std::reduce(sample.begin(), sample.end(), 0.0) / static_cast<double>(sample.size()));
      for (size_t level = 0; level < levels; ++level)
        table.quantiles_(level * slots + slot, place) = untied_quantile(sample, options.levels[level], range);
      if (options.gamma) table.fit_gamma(sample, slot, place);
    }
    if (!table.is_pooled()) return;
    smooth_days(table.mean_.view().column_range(place, 1), range);
    for (size_t level = 0; level < levels; ++level)
      smooth_days(table.quantiles_.view().row_range(level * slots, slots).column_range(place, 1), range);
  };
  parallel_blocks(places, location_block, [&](size_t first, size_t count) {
    std::vector samples(places_at_once, std::vector<std::vector<float>>(slots));
    for (size_t start = first; start < first + count; start += places_at_once) {
      const size_t width = std::min(places_at_once, first + count - start);
      for (size_t r = 0; r < options.rows.size(); ++r)
        for (size_t i = 0; i < width; ++i)
          if (const float value = record.values()(options.rows[r], climatology.locations()[start + i]);
              !std::isnan(value))
            samples[i][slot_of[r]].push_back(value);
      for (size_t i = 0; i < width; ++i) {
        fit_place(start + i, samples[i]);
        for (std::vector<float>& values : samples[i]) values.clear();
      }
    }
  });
  return table;
}

void NormalTable::fit_gamma(std::span<const float> sorted, size_t slot, size_t place) {
  const std::span<const float> wet(std::ranges::upper_bound(sorted, 0.0F), sorted.end());
  if (wet.size() < least_sample || wet.front() == wet.back()) return;
  double mean = 0, logarithm = 0;
  for (const double value : wet) {
    mean += value / static_cast<double>(wet.size());
    logarithm += std::log(value) / static_cast<double>(wet.size());
  }
  const double shape = gamma_shape(std::max(std::log(mean) - logarithm, 1e-7));
  shape_(slot, place) = static_cast<float>(shape);
  scale_(slot, place) = static_cast<float>(mean / shape);
  none_(slot, place) = 1 - static_cast<float>(wet.size()) / static_cast<float>(sorted.size());
}

float NormalTable::standardised(size_t slot, size_t place, float value) const {
  if (!std::isfinite(value + shape_(slot, place))) return missing_value;
  const double none = none_(slot, place),
               wet = gamma_below(shape_(slot, place), std::max(value, 0.0F) / scale_(slot, place));
  return static_cast<float>(normal_quantile(none + (1 - none) * wet));
}

Archive NormalTable::save() const {
  Archive archive;
  archive.put("mean", mean_);
  archive.put("quantiles", quantiles_);
  archive.put("shape", shape_);
  archive.put("scale", scale_);
  archive.put("none", none_);
  return archive;
}

NormalTable NormalTable::load(const Archive& archive) {
  const auto matrix = [&](const char* name) { return archive.get<Matrix<float>>(name); };
  NormalTable table;
  table.mean_ = matrix("mean");
  table.quantiles_ = matrix("quantiles");
  table.shape_ = matrix("shape");
  table.scale_ = matrix("scale");
  table.none_ = matrix("none");
  require_intact(table.slots() > 0 && table.quantiles_.columns() == table.places());
  return table;
}

}  // namespace eofcast
