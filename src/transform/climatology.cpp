#include "transform/climatology.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "transform/tide.hpp"

namespace eofcast {
namespace {

/// Room for the mean, six annual harmonics and every tidal constituent.
constexpr size_t most_terms = 96;

std::vector<size_t> count_observed(View<const float> values) {
  std::vector<size_t> counts(values.columns());
  parallel_blocks(values.columns(), 16 * location_block, [&](size_t first, size_t count) {
    for (size_t row = 0; row < values.rows(); ++row)
      for (size_t i = first; i < first + count; ++i) counts[i] += std::isnan(values(row, i)) ? 0 : 1;
  });
  return counts;
}

size_t annual_harmonics(const TimeAxis& time) {
  const double steps = time.steps_per_year(), years = (static_cast<double>(time.size()) + 0.5) / steps;
  if (years < 2) return 0;
  // Six harmonics of monthly data are the plain monthly means, which need many years to be steady.
  return std::min<size_t>(time.step.months > 0 && years >= 20 ? 6 : 4, static_cast<size_t>(steps / 2));
}

size_t daily_harmonics(const TimeAxis& time) {
  const Instant step = time.step.seconds;
  if (step == 0 || step * static_cast<Instant>(time.size()) < 5 * seconds_per_day) return 0;
  return std::min<size_t>(2, seconds_per_day / step / 2);
}

/// Adds a penalty on the harmonics. At the highest frequency, either the sine or the cosine is always zero.
Matrix<double> penalised(Matrix<double> gram, double share, size_t terms = most_terms) {
  for (size_t term = 1; term < std::min(terms, gram.rows()); ++term) gram(term, term) += share * gram(0, 0);
  return gram;
}

}  // namespace

Climatology Climatology::fit(const Past& training, bool cycle) {
  Climatology result;
  if (cycle && training.time().dated()) {
    result.annual_ = annual_harmonics(training.time());
    if (shows_tide(training)) result.constituents_ = resolved_constituents(training.time());
    if (!result.has_tide()) result.daily_ = daily_harmonics(training.time());
  }
  return with_coefficients(std::move(result), training);
}

// The Moon's constituents must foretell the changes from step to step in a later period better than the Sun's alone.
// In changes, a small tide is not hidden by the weather.
bool Climatology::shows_tide(const Past& training) {
  // A year of hours at a few places is ample, and a gain of less than this could be chance.
  constexpr size_t most_rows = 8760, most_places = 16;
  constexpr double least_gain = 0.03;
  if (resolved_constituents(training.time()).empty()) return false;
  std::vector<size_t> locations;
  const std::vector<size_t> counts = count_observed(training.values());
  for (size_t location = 0; location < counts.size(); ++location)
    if (2 * counts[location] > std::ranges::max(counts)) locations.push_back(location);
  std::vector<size_t> picks = spread_over(0, locations.size(), most_places), rows;
  for (size_t& pick : picks) pick = locations[pick];
  for (size_t row = 0; row < training.rows() && rows.size() < most_rows; ++row)
    if (has_value(training.values().row(row))) rows.push_back(row);
  if (rows.empty()) return false;
  const size_t count = rows.back() + 1 - rows.front(), early = rows[rows.size() * 3 / 4] - rows.front();
  Series sample{{}, training.time().slice(rows.front(), count), training.space().subset(picks), {count, picks.size()}};
  for (size_t row = 0; row < count; ++row)
    for (size_t i = 0; i < picks.size(); ++i) sample.values(row, i) = training.values()(rows.front() + row, picks[i]);

  const auto later_errors = [&](bool with_moon) {
    Climatology trial;
    trial.constituents_ = resolved_constituents(sample.time.slice(0, early));
    std::erase_if(trial.constituents_, [&](size_t constituent) { return !with_moon && is_lunar(constituent); });
    trial = with_coefficients(std::move(trial), Past(sample, early));
    std::vector<float> squares(trial.size()), before(trial.size(), missing_value), now(trial.size());
    for (size_t row = early; row < count; ++row, before = now) {
      for (size_t i = 0; i < now.size(); ++i) now[i] = sample.values(row, trial.locations_[i]);
      trial.add(trial.terms(sample.time, row), 0, -1, now);
      for (size_t i = 0; i < now.size(); ++i)
        squares[i] += std::isnan(now[i] - before[i]) ? 0 : (now[i] - before[i]) * (now[i] - before[i]);
    }
    return squares;
  };
  if (early == 0) return false;
  const std::vector<float> with = later_errors(true), without = later_errors(false);
  double gain = 0;
  for (size_t i = 0; i < with.size(); ++i) gain += without[i] > 0 ? std::max(-1.0F, 1 - with[i] / without[i]) : 0;
  return gain > least_gain * static_cast<double>(with.size());
}

std::complex<double> Climatology::tidal_constant(size_t position, size_t place) const {
  const size_t term = term_count() - 2 * (constituents_.size() - position);
  return {coefficients_(term, place), coefficients_(term + 1, place)};
}

Climatology Climatology::with_coefficients(Climatology result, const Past& training) {
  const std::vector<size_t> counts = count_observed(training.values());
  for (size_t location = 0; location < counts.size(); ++location) {
    if (counts[location] == 0) continue;
    result.locations_.push_back(location);
    result.coverage_.push_back(static_cast<float>(counts[location]) / static_cast<float>(training.rows()));
  }
  Matrix<double> design(training.rows(), 1 + 2 * (result.annual_ + result.daily_ + result.constituents_.size()));
  for (size_t row = 0; row < training.rows(); ++row)
    std::ranges::copy(result.terms(training.time(), row), design.row(row).begin());
  const Matrix<double> gram = linalg::gram(design);
  result.coefficients_ = Matrix<float>(design.columns(), result.size());
  parallel_blocks(result.size(), location_block,
                  [&](size_t first, size_t count) { result.fit_block(training, design, gram, first, count); });
  return result;
}

void Climatology::fit_block(const Past& training, const Matrix<double>& design, const Matrix<double>& gram,
                            size_t first, size_t count) {
  Matrix<double> values(training.rows(), count);
  for (size_t row = 0; row < training.rows(); ++row) {
    for (size_t i = 0; i < count; ++i) {
      const float value = training.values()(row, locations_[first + i]);
      values(row, i) = std::isnan(value) ? 0 : value;
    }
  }
  const Matrix<double> cross = linalg::multiply(design, values, {.transpose_a = true});
  const Matrix<double> complete = linalg::solve_symmetric(penalised(gram, 1e-9), cross);
  for (size_t i = 0; i < count; ++i) {
    View<const double> solution = complete.view().column_range(i, 1);
    Matrix<double> partial;
    if (const double absent = 1 - coverage_[first + i]; absent > 0) {
      Matrix<double> seen = design;
      for (size_t row = 0; row < training.rows(); ++row) {
        if (std::isnan(training.values()(row, locations_[first + i]))) std::ranges::fill(seen.row(row), 0);
      }
      // A place seen in one season only, or a few times, must not get a wild cycle in the rest of the year.
      const Matrix<double> seen_gram = linalg::gram(seen);
      const bool too_few = annual_ > 0 && seen_gram(0, 0) < 1.5 * training.time().steps_per_year();
      const Matrix<double> held = penalised(seen_gram, absent * (0.01 * absent + 1 / seen_gram(0, 0)));
      partial =
          linalg::solve_symmetric(penalised(held, too_few ? 1e6 : 0, 1 + 2 * annual_), cross.view().column_range(i, 1));
      solution = partial;
    }
    for (size_t term = 0; term < design.columns(); ++term)
      coefficients_(term, first + i) = static_cast<float>(solution(term, 0));
  }
}

std::vector<float> Climatology::terms(const TimeAxis& time, size_t row, size_t lead) const {
  std::vector<float> result{1};
  const auto append = [&](size_t harmonics, double phase) {
    for (size_t k = 1; k <= harmonics; ++k) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(k) * phase;
      result.push_back(static_cast<float>(std::sin(angle)));
      result.push_back(static_cast<float>(std::cos(angle)));
    }
  };
  if (annual_ > 0) append(annual_, time.phase(row, lead));
  if (daily_ > 0)
    append(daily_, static_cast<double>(time.period_after(row, lead).start % seconds_per_day) / seconds_per_day);
  if (has_tide()) append_tidal_terms(constituents_, time.stamp_after(row, lead), result);
  return result;
}

void Climatology::add(std::span<const float> terms, size_t first, float sign, std::span<float> values) const {
  std::array<float, most_terms> signed_terms;
  std::ranges::transform(terms, signed_terms.begin(), [&](float term) { return sign * term; });
  add_rows(values, std::span(signed_terms).first(terms.size()),
           coefficients_.view().column_range(first, values.size()));
}

void Climatology::shift(std::span<const float> change) { add_scaled(coefficients_.row(0), 1, change); }

Matrix<float> Climatology::on_locations(Matrix<float> values, size_t locations) const {
  if (size() == locations || values.empty()) return values;
  Matrix<float> result(values.rows(), locations, missing_value);
  for (size_t row = 0; row < values.rows(); ++row)
    for (size_t place = 0; place < size(); ++place) result(row, locations_[place]) = values(row, place);
  return result;
}

Matrix<float> Climatology::ahead(const TimeAxis& time, size_t row, size_t leads) const {
  Matrix<float> normal(leads, size());
  for (size_t lead = 1; lead <= leads; ++lead) add(terms(time, row, lead), 0, 1, normal.row(lead - 1));
  return normal;
}

Archive Climatology::save() const {
  Archive archive;
  archive.put_count("annual_harmonics", annual_);
  archive.put_count("daily_harmonics", daily_);
  if (has_tide()) archive.put_counts("constituents", constituents_);
  archive.put_counts("locations", locations_);
  archive.put("coverage", coverage_);
  archive.put("coefficients", coefficients_);
  return archive;
}

Climatology Climatology::load(const Archive& archive) {
  Climatology result;
  result.annual_ = archive.count("annual_harmonics");
  result.daily_ = archive.count("daily_harmonics");
  if (archive.has("constituents")) result.constituents_ = archive.counts("constituents");
  require_intact(!result.has_tide() || std::ranges::max(result.constituents_) < constituent_count());
  result.locations_ = archive.counts("locations");
  result.coverage_ = archive.get<std::vector<float>>("coverage");
  result.coefficients_ = archive.get<Matrix<float>>("coefficients");
  require_intact(result.term_count() == 1 + 2 * (result.annual_ + result.daily_ + result.constituents_.size()) &&
                 result.term_count() <= most_terms);
  return result;
}

}  // namespace eofcast
