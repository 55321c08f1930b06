#include "transform/percentiles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

/// Steps close in time say much the same, so more than this many in a season add cost and little else.
constexpr size_t most_season_rows = 600;

/// As `quantile_of_sorted`, but reorders the values only as far as needed.
float select_quantile(std::vector<float>& values, double level) {
  if (values.empty()) return missing_value;
  const double position = level * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  const float above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return static_cast<float>(*below + (position - std::floor(position)) * (above - *below));
}

}  // namespace

std::pair<float, float> spacing_of(const Past& training, size_t location, std::span<const size_t> rows) {
  std::vector<float> values;
  for (const size_t row : rows)
    if (const float value = training.values()(row, location); !std::isnan(value)) values.push_back(value);
  std::ranges::sort(values);
  size_t inner = 0, repeats = 0;
  float spacing = HUGE_VALF;
  for (size_t i = 1; i < values.size(); ++i) {
    if (values[i] > values[i - 1]) spacing = std::min(spacing, values[i] - values[i - 1]);
    if (values[i] == values.front() || values[i] == values.back()) continue;
    ++inner;
    repeats += values[i] == values[i - 1] ? 1 : 0;
  }
  return 3 * repeats > inner ? std::pair(spacing, values.front()) : std::pair(0.0F, 0.0F);
}

double quantile_of_sorted(std::span<const float> sorted, double level) {
  const double position = std::clamp(level, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (position - static_cast<double>(below)) * (sorted[above] - sorted[below]);
}

Percentiles Percentiles::fit(const Past& training, const Climate& climate, const Bounds& bounds,
                             const std::vector<double>& levels, std::span<const size_t> period) {
  Percentiles result;
  const double steps = training.time().steps_per_year();
  if (climate.climatology.has_seasons() && steps >= 12 && static_cast<double>(period.size()) >= 10 * steps)
    result.seasons_ = 4;
  result.values_ = Matrix<float>(levels.size() * result.seasons_, climate.size());
  std::vector<std::vector<size_t>> rows(result.seasons_);
  for (const size_t row : period) rows[result.season_of(training.time().phase(row))].push_back(row);

  const Anomalies anomalies(training, climate);
  const std::vector<size_t> tie_rows = spread_over(0, training.rows(), rows_to_find_ties);
  result.spacing_ = result.origin_ = std::vector<float>(climate.size());
  parallel_blocks(climate.size(), location_block, [&](size_t first, size_t count) {
    for (size_t place = first; place < first + count; ++place)
      std::tie(result.spacing_[place], result.origin_[place]) =
          spacing_of(training, climate.climatology.locations()[place], tie_rows);
    std::vector<float> sample;
    for (size_t season = 0; season < result.seasons_; ++season) {
      const std::vector<size_t> picks = spread_over(0, rows[season].size(), most_season_rows);
      Matrix<float> block(picks.size(), count);
      for (size_t r = 0; r < picks.size(); ++r)
        anomalies.read_observed(rows[season][picks[r]], first, block.view().row_range(r, 1));
      for (size_t i = 0; i < count; ++i) {
        sample.clear();
        double at_lower = 0, at_upper = 0;
        const bool is_bounded = std::isfinite(bounds.lower[first + i]) || std::isfinite(bounds.upper[first + i]);
        for (size_t r = 0; is_bounded && r < block.rows(); ++r) {
          const float value = training.values()(rows[season][picks[r]], climate.climatology.locations()[first + i]);
          at_lower += value <= bounds.lower[first + i] ? 1 : 0;
          at_upper += value >= bounds.upper[first + i] ? 1 : 0;
        }
        for (size_t r = 0; r < block.rows(); ++r) {
          // Steps of the golden ratio spread tied values evenly over the range that they stand for.
          const float golden = static_cast<float>(r) * std::numbers::phi_v<float>;
          const float dither = golden - static_cast<float>(static_cast<int>(golden)) - 0.5F;
          if (!std::isnan(block(r, i))) sample.push_back(block(r, i) + dither * result.spacing_[first + i]);
        }
        // Anomalies would smear the values at a bound over a range, so a level that falls among them is marked.
        const auto size = static_cast<double>(sample.size());
        if (result.spacing_[first + i] > 0) {
          at_lower -= tied_allowance * size;
          at_upper -= tied_allowance * size;
        }
        for (size_t level = 0; level < levels.size(); ++level)
          result.values_(level * result.seasons_ + season, first + i) = at_lower > levels[level] * size ? -HUGE_VALF
                                                                        : at_upper > (1 - levels[level]) * size
                                                                            ? HUGE_VALF
                                                                            : select_quantile(sample, levels[level]);
      }
    }
  });
  return result;
}

// Seasons start with December.
size_t Percentiles::season_of(double phase) const {
  return static_cast<size_t>((phase + 1.0 / 12) * static_cast<double>(seasons_)) % seasons_;
}

void Percentiles::add(size_t level, double phase, std::span<float> normal) const {
  add_scaled(normal, 1, values_.row(level * seasons_ + season_of(phase)));
  for (size_t i = 0; i < normal.size(); ++i)
    if (spacing_[i] > 0)
      normal[i] = origin_[i] + spacing_[i] * (std::floor((normal[i] - origin_[i]) / spacing_[i]) + 0.5F);
}

Archive Percentiles::save() const {
  Archive archive;
  archive.put_count("seasons", seasons_);
  archive.put("values", values_);
  archive.put("spacing", spacing_);
  archive.put("origin", origin_);
  return archive;
}

Percentiles Percentiles::load(const Archive& archive) {
  Percentiles result;
  result.seasons_ = archive.count("seasons");
  result.values_ = archive.get<Matrix<float>>("values");
  result.spacing_ = archive.get<std::vector<float>>("spacing");
  result.origin_ = archive.get<std::vector<float>>("origin");
  return result;
}

}  // namespace eofcast
