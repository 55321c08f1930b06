#include "transform/seasonal_variance.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "transform/anomalies.hpp"
#include "transform/year_waves.hpp"

namespace eofcast {
namespace {

constexpr size_t wave_count = std::tuple_size_v<YearWaves>, least_years = 5;

/// Estimates the cycle in the squares of some series year by year, so that its standard error is known.
class YearlyCycles {
 public:
  explicit YearlyCycles(size_t columns)
      : sums_(wave_count, columns), squares_(sums_), levels_(columns), years_(columns) {}

  void add_year(View<const float> values, std::span<const YearWaves> waves) {
    const size_t columns = values.columns();
    Matrix<float> products(wave_count, columns), seen_waves(wave_count, columns);
    std::vector<float> square(columns), seen(columns), totals(columns), counts(columns);
    for (size_t row = 0; row < values.rows(); ++row) {
      for (size_t i = 0; i < columns; ++i) {
        const float value = values(row, i);
        seen[i] = std::isnan(value) ? 0 : 1;
        square[i] = std::isnan(value) ? 0 : value * value;
      }
      add_scaled(totals, 1, square);
      add_scaled(counts, 1, seen);
      for (size_t k = 0; k < wave_count; ++k) {
        add_scaled(products.row(k), waves[row][k], square);
        add_scaled(seen_waves.row(k), waves[row][k], seen);
      }
    }
    for (size_t i = 0; i < columns; ++i) {
      if (2 * counts[i] < static_cast<float>(values.rows())) continue;
      const double level = totals[i] / counts[i];
      levels_[i] += level;
      ++years_[i];
      for (size_t k = 0; k < wave_count; ++k) {
        const double amplitude = 2 * (products(k, i) - level * seen_waves(k, i)) / counts[i];
        sums_(k, i) += amplitude;
        squares_(k, i) += amplitude * amplitude;
      }
    }
  }

  /// Column x wave. Each harmonic is shrunk by the share of its power that chance would give it.
  void write(View<float> cycles) const {
    for (size_t i = 0; i < cycles.rows(); ++i) {
      const auto years = static_cast<double>(years_[i]);
      for (size_t k = 0; years_[i] >= least_years && k < wave_count; k += 2) {
        const double power = sums_(k, i) * sums_(k, i) + sums_(k + 1, i) * sums_(k + 1, i);
        const double chance = (years * (squares_(k, i) + squares_(k + 1, i)) - power) / (years - 1);
        if (!(power > chance && levels_[i] > 0)) continue;
        for (const size_t wave : {k, k + 1})
          cycles(i, wave) = static_cast<float>((1 - chance / power) * sums_(wave, i) / levels_[i]);
      }
    }
  }

 private:
  Matrix<double> sums_, squares_;
  std::vector<double> levels_;
  std::vector<size_t> years_;
};

float relative_variance(std::span<const float> cycle, const YearWaves& waves) {
  // Two harmonics can dip below zero beside a short, stormy season.
  constexpr float calmest = 0.15F;
  return std::max(calmest, std::inner_product(waves.begin(), waves.end(), cycle.begin(), 1.0F));
}

}  // namespace

SeasonalVariance SeasonalVariance::fit(const Past& training, const Climate& climate) {
  SeasonalVariance result;
  const double steps = training.time().steps_per_year();
  const auto years = static_cast<size_t>(static_cast<double>(training.rows()) / steps);
  if (years < least_years || steps < 3 || !climate.climatology.has_seasons()) return result;
  std::vector<YearWaves> waves(training.rows());
  for (size_t row = 0; row < waves.size(); ++row) waves[row] = year_waves(training.time().phase(row), steps);
  const auto start_of = [&](size_t year) { return static_cast<size_t>(static_cast<double>(year) * steps); };

  result.anomaly_ = result.shock_ = Matrix<float>(climate.size(), wave_count);
  const Anomalies anomalies(training, climate);
  parallel_blocks(climate.size(), location_block, [&](size_t first, size_t count) {
    YearlyCycles anomaly(count), shock(count);
    std::vector<float> before(count, missing_value);
    for (size_t year = 0; year < years; ++year) {
      Matrix<float> block(start_of(year + 1) - start_of(year), count);
      const std::span<const YearWaves> own = std::span(waves).subspan(start_of(year));
      anomalies.read_observed(start_of(year), first, block);
      anomaly.add_year(block, own);
      for (size_t row = 0; row < block.rows(); ++row)
        for (size_t i = 0; i < count; ++i)
          block(row, i) -= climate.persistence[first + i] * std::exchange(before[i], block(row, i));
      shock.add_year(block, own);
    }
    anomaly.write(result.anomaly_.view().row_range(first, count));
    shock.write(result.shock_.view().row_range(first, count));
  });
  return result;
}

// An error is made of the shocks since the issue, each as far as it persists. Averaging their variance with the
// anomaly's own allows for persistence that varies with the season.
Matrix<float> SeasonalVariance::ahead(const Climate& climate, const TimeAxis& time, size_t row, size_t leads,
                                      std::span<const size_t> places) const {
  Matrix<float> factors(leads, places.size(), 1.0F);
  if (anomaly_.empty()) return factors;
  std::vector<float> shocks(places.size()), usual(places.size());
  for (size_t lead = 0; lead < leads; ++lead) {
    const YearWaves waves = year_waves(time.phase(row, lead + 1), time.steps_per_year());
    for (size_t i = 0; i < places.size(); ++i) {
      const float kept = climate.persistence[places[i]] * climate.persistence[places[i]];
      shocks[i] = kept * shocks[i] + relative_variance(shock_.row(places[i]), waves);
      usual[i] = kept * usual[i] + 1;
      factors(lead, i) = std::sqrt((shocks[i] / usual[i] + relative_variance(anomaly_.row(places[i]), waves)) / 2);
    }
  }
  return factors;
}

Archive SeasonalVariance::save() const {
  Archive archive;
  archive.put("anomaly", anomaly_);
  archive.put("shock", shock_);
  return archive;
}

SeasonalVariance SeasonalVariance::load(const Archive& archive) {
  SeasonalVariance result;
  result.anomaly_ = archive.get<Matrix<float>>("anomaly");
  result.shock_ = archive.get<Matrix<float>>("shock");
  return result;
}

}  // namespace eofcast
