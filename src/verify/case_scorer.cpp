#include "verify/case_scorer.hpp"

#include <algorithm>
#include <cmath>

#include "verify/distribution.hpp"

namespace eofcast::verify {
namespace {

/// Fewer, or any that leave out the tails, say less than the interval does.
bool are_many(const std::vector<float>& levels) {
  return levels.size() >= 9 && levels.front() <= 0.1f && levels.back() >= 0.9f;
}

/// The part of a position's range that lies in the central 80%.
float central_share(Position at) {
  if (at.high <= at.low) return at.low >= 0.1f && at.low <= 0.9f ? 1 : 0;
  return std::max(0.f, std::min(at.high, 0.9f) - std::max(at.low, 0.1f)) / (at.high - at.low);
}

/// Of two tercile forecasts, a draw from the one with the greater (1 - below) / (1 - above) is the likelier to be in
/// the higher category. Squaring keeps that order, and spreads common forecasts over more bins.
float lean(float below, float above) {
  const float up = (1 - below) * (1 - below), down = (1 - above) * (1 - above);
  return up / std::max(up + down, 1e-12f);
}

/// For a forecast without probabilities: its place against the terciles, squeezed into (0, 1).
float lean(float mean, float lower_tercile, float upper_tercile) {
  const float offset = mean - (lower_tercile + upper_tercile) / 2;
  return 0.5f + 0.5f * offset / (std::abs(offset) + upper_tercile - lower_tercile);
}

}  // namespace

CaseScorer::CaseScorer(const Outcome& issue, size_t lead, Rules rules)
    : rules_(rules),
      observed_(issue.observed, lead),
      mean_(issue.forecast.field.mean, lead),
      lower_(issue.forecast.field.lower, lead),
      upper_(issue.forecast.field.upper, lead),
      climatology_(issue.reference.climatology, lead),
      persistence_(issue.reference.persistence, lead),
      lower_tercile_(issue.reference.lower_tercile, lead),
      upper_tercile_(issue.reference.upper_tercile, lead),
      in_modes_(issue.error_in_modes, lead),
      levels_(issue.forecast.quantile_levels.begin(), issue.forecast.quantile_levels.end()) {
  for (const auto& chance : issue.forecast.terciles) terciles_.emplace_back(chance, lead);
  for (const auto& member : issue.forecast.members) members_.emplace_back(member, lead);
  std::sort(levels_.begin(), levels_.end());
  if (are_many(levels_))
    for (const auto& quantile : issue.forecast.quantiles) quantiles_.emplace_back(quantile, lead);
  sorted_.resize(std::max(members_.size(), quantiles_.size()));
}

Judgement CaseScorer::operator()(size_t location) {
  Judgement judged;
  (*this)(location, {&judged, 1});
  return judged;
}

void CaseScorer::operator()(size_t first, std::span<Judgement> judged) {
  static constexpr Judgement blank;
  std::ranges::fill(judged, blank);
  for (size_t i = 0; i < judged.size(); ++i) judge_errors(first + i, judged[i]);
  for (size_t i = 0; i < judged.size(); ++i)
    if (judged[i].terms[cases] > 0) judge_spread(first + i, judged[i]);
  for (size_t i = 0; i < judged.size(); ++i)
    if (judged[i].terms[cases] > 0) judge_categories(first + i, judged[i]);
}

void CaseScorer::judge_errors(size_t location, Judgement& judged) const {
  auto& terms = judged.terms;
  const float observed = observed_[location], usual = climatology_[location], departure = observed - usual;
  if (!std::isfinite(departure) || !std::isfinite(mean_[location])) {
    if (std::isfinite(observed)) terms[std::isfinite(mean_[location]) ? unreferenced_cases : unforecast_cases] = 1;
    return;
  }
  const float wet = rules_.may_be_dry && lower_tercile_.given() && std::isnan(lower_tercile_[location]) ? 0 : 1;
  const auto positive = static_cast<float>(observed > 0);
  const float per_observed = wet * positive / std::max(observed, 1e-20f);
  terms[cases] = 1;
  terms[normal] = usual;
  terms[observed_anomaly] = departure;
  terms[observed_square] = departure * departure;
  terms[wet_observed] = wet * std::abs(observed);
  terms[relative_cases] = wet * positive;
  terms[negative_cases] = static_cast<float>(observed < 0);

  const auto add_errors = [&](Source source, float forecast) {
    const float predicted = forecast - usual, error = std::abs(forecast - observed);
    terms[term_of(source, anomaly)] = predicted;
    terms[term_of(source, anomaly_square)] = predicted * predicted;
    terms[term_of(source, product)] = predicted * departure;
    terms[term_of(source, absolute)] = error;
    terms[term_of(source, square)] = error * error;
    terms[term_of(source, wet_absolute)] = wet * error;
    terms[term_of(source, relative)] = per_observed * error;
    terms[term_of(source, within)] = static_cast<float>(error <= rules_.tolerance);
  };
  add_errors(model, mean_[location]);
  add_errors(climatology, usual);
  // With no anomaly to carry forward, persistence has only the climatology to offer.
  add_errors(persistence, std::isfinite(persistence_[location]) ? persistence_[location] : usual);

  if (const float inside = in_modes_[location]; std::isfinite(inside)) {
    const float outside = mean_[location] - observed - inside;
    terms[split_cases] = 1;
    terms[dynamics_square] = inside * inside;
    terms[truncation_square] = outside * outside;
  }
}

size_t CaseScorer::gather(const std::vector<Row>& rows, size_t location) {
  size_t count = 0;
  for (const Row& row : rows)
    if (std::isfinite(row[location])) sorted_[count++] = row[location];
  std::sort(sorted_.data(), sorted_.data() + count);
  return count;
}

void CaseScorer::judge_spread(size_t location, Judgement& judged) {
  const float lower = lower_[location], upper = upper_[location], observed = observed_[location];
  const bool has_interval = std::isfinite(lower) && std::isfinite(upper);
  if (const size_t present = members_.empty() ? 0 : gather(members_, location); present > 1) {
    judge_distribution(Members{std::span(sorted_).first(present)}, location, judged);
  } else if (!quantiles_.empty() && gather(quantiles_, location) == levels_.size()) {
    judge_distribution(Quantiles{levels_, std::span(sorted_).first(levels_.size())}, location, judged);
  } else if (has_interval) {
    judge_distribution(SplitNormal(mean_[location], lower, upper), location, judged);
  } else {
    return;
  }
  judged.terms[covered] = has_interval ? static_cast<float>((lower <= observed) & (observed <= upper))
                                       : central_share({judged.position_low, judged.position_high});
}

template <class Distribution>
void CaseScorer::judge_distribution(const Distribution& distribution, size_t location, Judgement& judged) const {
  const Position position = distribution.position(observed_[location]);
  judged.position_low = position.low;
  judged.position_high = position.high;
  judged.terms[spread_cases] = 1;
  judged.terms[crps] = distribution.crps(observed_[location]);
  if (terciles_.empty() && lower_tercile_[location] < upper_tercile_[location]) {
    const float below = distribution.below(lower_tercile_[location]);
    const float above = distribution.above(upper_tercile_[location]);
    judged.keys = {below, std::max(0.f, 1 - below - above), above, -1};
  }
}

void CaseScorer::judge_categories(size_t location, Judgement& judged) const {
  const float low = lower_tercile_[location], high = upper_tercile_[location], observed = observed_[location];
  // Bounds that coincide, as under sea ice, do not make three equally likely categories.
  if (!(low < high)) return;
  auto& keys = judged.keys;
  judged.category = size_t{observed >= low} + size_t{observed > high};
  if (!terciles_.empty()) {
    if (std::isnan(terciles_[0][location] + terciles_[1][location] + terciles_[2][location])) return;
    for (size_t category = 0; category < 3; ++category)
      keys[category] = std::clamp(terciles_[category][location], 0.f, 1.f);
  }
  if (keys[0] < 0) {
    keys[by_lean] = lean(mean_[location], low, high);
    return;
  }
  keys[by_lean] = lean(keys[0], keys[2]);
  judged.terms[category_cases] = 1;
  for (size_t category = 0; category < 3; ++category) {
    const auto happened = static_cast<float>(category == judged.category);
    judged.terms[seen + category] = happened;
    judged.terms[brier + category] = (keys[category] - happened) * (keys[category] - happened);
  }
}

}  // namespace eofcast::verify
