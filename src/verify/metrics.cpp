#include "verify/metrics.hpp"

#include <cmath>
#include <limits>

namespace eofcast {
namespace {

using namespace verify;

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double none = std::numeric_limits<double>::quiet_NaN();

double mean(const Totals& totals, size_t term, Term count = cases) { return totals.sums[term] / totals.sums[count]; }

double rmse(const Totals& totals, Source source) { return std::sqrt(mean(totals, term_of(source, square))); }

template <ErrorTerm Summed, Term Count = cases>
double mean_error(const Totals& totals, Source source) {
  return mean(totals, term_of(source, Summed), Count);
}

double bias(const Totals& totals, Source source) {
  return mean(totals, term_of(source, anomaly)) - mean(totals, observed_anomaly);
}

double correlation(const Totals& totals, Source source) {
  const double predicted = mean(totals, term_of(source, anomaly)), observed = mean(totals, observed_anomaly);
  const double predicted_square = mean(totals, term_of(source, anomaly_square));
  const double predicted_variance = predicted_square - predicted * predicted;
  const double observed_variance = mean(totals, observed_square) - observed * observed;
  // Variances this small are what rounding the terms to single precision leaves of a constant.
  if (!(observed_variance > 1e-5 * observed * observed)) return none;
  if (predicted_variance <= 1e-5 * predicted_square + 1e-8 * observed_variance) return 0;
  const double covariance = mean(totals, term_of(source, product)) - predicted * observed;
  return std::clamp(covariance / std::sqrt(predicted_variance * observed_variance), -1.0, 1.0);
}

template <Source Against>
double skill(const Totals& totals, Source source) {
  return 1 - totals.sums[term_of(source, square)] / totals.sums[term_of(Against, square)];
}

double relative_accuracy(const Totals& totals, Source source) {
  return 1 - mean(totals, term_of(source, wet_absolute), wet_observed);
}

template <Term Summed>
double split_rmse(const Totals& totals, Source source) {
  return source == model ? std::sqrt(mean(totals, Summed, split_cases)) : none;
}

template <Term Summed>
double spread_mean(const Totals& totals, Source source) {
  return source == model ? mean(totals, Summed, spread_cases) : none;
}

/// Climatology gives each category a third. Persistence gives no probabilities.
template <size_t Category>
double brier_score(const Totals& totals, Source source) {
  if (source == climatology) return (1 + 3 * mean(totals, seen + Category, category_cases)) / 9;
  return source == model ? mean(totals, brier + Category, category_cases) : none;
}

/// With three categories, the two cumulative events are "below" and "not above".
double rps(const Totals& totals, Source source) {
  return brier_score<0>(totals, source) + brier_score<2>(totals, source);
}

double rpss(const Totals& totals, Source source) { return 1 - rps(totals, source) / rps(totals, climatology); }

template <size_t Ordering>
double discrimination(const Totals& totals, Source source) {
  const double value = totals.discrimination[Ordering];
  if (source == persistence || std::isnan(value)) return none;
  return source == model ? value : 0.5;
}

/// `YearCorrelations` gives it.
double not_from_sums(const Totals& /*totals*/, Source /*source*/) { return none; }

constexpr Metric all[] = {
    {"rmse", "Root mean squared error", 0, endless, 0, none, true, rmse},
    {"mae", "Mean absolute error", 0, endless, 0, none, true, mean_error<absolute>},
    {"bias", "Bias", -endless, endless, 0, none, true, bias},
    {"acc", "Anomaly correlation", -1, 1, 1, 0, false, correlation},
    {"pearson", "Pearson correlation", -1, 1, 1, 0, false, not_from_sums},
    {"spearman", "Spearman correlation", -1, 1, 1, 0, false, not_from_sums},
    {"skill_climatology", "Skill against climatology", -endless, 1, 1, 0, false, skill<climatology>},
    {"skill_persistence", "Skill against persistence", -endless, 1, 1, 0, false, skill<persistence>},
    {"mean_relative_error", "Mean relative error", 0, endless, 0, none, false, mean_error<relative, relative_cases>},
    {"relative_accuracy", "Relative accuracy", -endless, 1, 1, none, false, relative_accuracy},
    {"within_tolerance", "Share within the tolerance", 0, 1, 1, none, false, mean_error<within>},
    {"rmse_truncation", "RMSE outside the modes", 0, endless, 0, none, true, split_rmse<truncation_square>},
    {"rmse_dynamics", "RMSE within the modes", 0, endless, 0, none, true, split_rmse<dynamics_square>},
    {"crps", "Continuous ranked probability score", 0, endless, 0, none, true, spread_mean<crps>},
    {"coverage_80", "Coverage of the 80% interval", 0, 1, 0.8, none, false, spread_mean<covered>},
    {"rps", "Ranked probability score", 0, 2, 0, none, false, rps},
    {"rpss", "Ranked probability skill score", -endless, 1, 1, 0, false, rpss},
    {"brier_below", "Brier score, below normal", 0, 1, 0, none, false, brier_score<0>},
    {"brier_normal", "Brier score, near normal", 0, 1, 0, none, false, brier_score<1>},
    {"brier_above", "Brier score, above normal", 0, 1, 0, none, false, brier_score<2>},
    {"roc_area_below", "ROC area, below normal", 0, 1, 1, 0.5, false, discrimination<0>},
    {"roc_area_normal", "ROC area, near normal", 0, 1, 1, 0.5, false, discrimination<1>},
    {"roc_area_above", "ROC area, above normal", 0, 1, 1, 0.5, false, discrimination<2>},
    {"2afc", "Two-alternative forced choice", 0, 1, 1, 0.5, false, discrimination<by_lean>},
};

}  // namespace

std::span<const Metric> metrics() { return all; }

}  // namespace eofcast
