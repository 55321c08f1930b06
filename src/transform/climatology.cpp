#include "transform/climatology.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

/// The mean, six annual harmonics and two daily ones.
constexpr size_t most_terms = 17;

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
Matrix<double> penalised(Matrix<double> gram, double share) {
  for (size_t term = 1; term < gram.rows(); ++term) gram(term, term) += share * gram(0, 0);
  return gram;
}

}  // namespace

Climatology Climatology::fit(const Past& training, bool cycle) {
  Climatology result;
  if (cycle) {
    result.annual_ = annual_harmonics(training.time());
    result.daily_ = daily_harmonics(training.time());
  }
  const std::vector<size_t> counts = count_observed(training.values());
  for (size_t location = 0; location < counts.size(); ++location) {
    if (counts[location] == 0) continue;
    result.locations_.push_back(location);
    result.coverage_.push_back(static_cast<float>(counts[location]) / static_cast<float>(training.rows()));
  }
  Matrix<double> design(training.rows(), 1 + 2 * (result.annual_ + result.daily_));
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
      const double penalty = too_few ? 1e6 : absent * (0.01 * absent + 1 / seen_gram(0, 0));
      partial = linalg::solve_symmetric(penalised(seen_gram, penalty), cross.view().column_range(i, 1));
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
  return result;
}

void Climatology::add(std::span<const float> terms, size_t first, float sign, std::span<float> values) const {
  std::array<float, most_terms> signed_terms{};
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
  archive.put_counts("locations", locations_);
  archive.put("coverage", coverage_);
  archive.put("coefficients", coefficients_);
  return archive;
}

Climatology Climatology::load(const Archive& archive) {
  Climatology result;
  result.annual_ = archive.count("annual_harmonics");
  result.daily_ = archive.count("daily_harmonics");
  result.locations_ = archive.counts("locations");
  result.coverage_ = archive.get<std::vector<float>>("coverage");
  result.coefficients_ = archive.get<Matrix<float>>("coefficients");
  require_intact(result.term_count() == 1 + 2 * (result.annual_ + result.daily_) && result.term_count() <= most_terms);
  return result;
}

}  // namespace eofcast
