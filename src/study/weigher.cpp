#include "study/weigher.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/seasonal/year_products.hpp"

namespace eofcast {
namespace {

/// A standard error needs a few blocks of time, and more than these are too short to be independent.
constexpr size_t fewest_blocks = 3, most_blocks = 16;
/// Weights that were fitted to the same errors gain nearly two standard errors by that alone. Weights that were fixed
/// beforehand lose to the simple ones if there is no skill.
constexpr double luck_of_fitted = 1.75, luck_of_fixed = 0.25;
/// What the first lead gives up for being a second chance to show a gain.
constexpr double second_chance = 1;
/// The fixed weights: this much for the learnt parts, evenly, and the rest as the simple ones have it.
constexpr double learnt_share = 0.7;
/// The standard deviation of the prior on a correction's weight.
constexpr double correction_deviation = 0.3;
/// Spreads the weight among parts that the evidence cannot tell apart: one independent case's worth, up to a limit.
constexpr double sharing_penalty = 0.5, most_sharing_penalty = 0.02;

/// By how many standard errors, over blocks of time, `bold` weights do better than `simple` ones at the first leads.
double significance(const Evidence& evidence, size_t leads, const LeadWeights& simple, const LeadWeights& bold) {
  const auto& issues = evidence.entries();
  const auto independent = static_cast<size_t>(evidence.independent_cases(leads - 1));
  const size_t blocks = std::min(issues.size(), std::clamp<size_t>(independent, fewest_blocks, most_blocks));
  if (blocks < fewest_blocks) return 0;
  std::vector<double> gains(blocks);
  for (size_t i = 0; i < issues.size(); ++i) {
    for (size_t lead = 0; lead < leads; ++lead) {
      const ErrorProducts& products = issues[i].products[lead];
      gains[i * blocks / issues.size()] += blended_error(products, simple[lead]) - blended_error(products, bold[lead]);
    }
  }
  const auto count = static_cast<double>(blocks);
  const double mean = std::accumulate(gains.begin(), gains.end(), 0.0) / count;
  double variance = 0;
  for (const double gain : gains) variance += (gain - mean) * (gain - mean) / (count * (count - 1));
  return mean > 0 ? mean / std::sqrt(variance) : 0;
}

/// How far to go from simple to bold weights: all the way, at one standard error beyond luck.
double trust(double significance, double luck) { return std::clamp(significance - luck, 0.0, 1.0); }

void move_toward(std::vector<double>& weights, const std::vector<double>& target, double share) {
  for (size_t part = 0; part < weights.size(); ++part) weights[part] += share * (target[part] - weights[part]);
}

/// From 0 to 1: how well the record passes for a random walk, by its mean Dickey-Fuller statistic.
double likeness_to_walk(const Frame& frame, size_t rows) {
  // A walk's statistic averages -1.5, and falls 1.9 further in one case of a hundred. The doubt fades over as much
  // again.
  constexpr double usual = 1.5, rare = 1.9, fading = 1.5;
  double sum = 0, count = 0;
  for (size_t place = 0; place < frame.places(); ++place) {
    if (!frame.climate.varies(place)) continue;
    const double kept = frame.climate.persistence[place];
    sum += std::sqrt(static_cast<double>(rows) * frame.climate.climatology.coverage()[place] * std::max(0.0, 1 - kept) /
                     (1 + kept));
    count += 1;
  }
  const double beyond = sum / std::max(count, 1.0) - usual - rare / std::sqrt(independent_places(frame.places()));
  return std::clamp(1 - beyond / fading, 0.0, 1.0);
}

}  // namespace

WeightRules rules_from_priors(const Evidence& evidence, const Frame& frame, const std::vector<Learner>& parts) {
  // The inverse variance of a weight around its prior, and what is added to it while the part's skill is in doubt.
  constexpr double prior_strength = 16, doubtful_strength = 150;
  // The likelihood ratio against climatology at which half the doubt is gone. It is high because held-out years share
  // their training years, so that noise alone often gives a large ratio.
  constexpr double convincing_ratio = 3000;
  // With this many independent series, the priors count half.
  constexpr double half_trust = 1.5;
  const ErrorProducts products = evidence.domain_products(0);
  const double series = seasonal::independent_series(frame), cases = evidence.independent_cases(0) * series;
  // The noise is what the best single part leaves.
  double least = products(0, 0);
  for (size_t part = 1; part < parts.size(); ++part) least = std::min(least, products(part, part));
  WeightRules rules{parts.size(), std::vector<double>(parts.size()), std::vector<double>(parts.size())};
  for (size_t part = 1; least > 0 && part < parts.size(); ++part) {
    const double doubt = 1 / (1 + std::pow(products(0, 0) / products(part, part), cases / 2) / convincing_ratio);
    rules.penalty[part] = least / cases * (prior_strength + doubt * doubtful_strength);
    rules.expected[part] = parts[part].prior.value_or(0) * series / (series + half_trust);
  }
  return rules;
}

Weigher::Weigher(const Evidence& evidence, const Frame& frame, const Favourite& favourite)
    : evidence_(evidence), frame_(frame), favourite_(favourite) {
  // A random walk seems to return to its mean for long stretches, and believing so is costly once it wanders off. So
  // where the record may be one, a gain over persistence needs this many more standard errors.
  constexpr double caution_in_walk = 3;
  const size_t leads = evidence.leads();
  std::vector<ErrorProducts> by_lead;
  for (size_t lead = 0; lead < leads; ++lead) by_lead.push_back(evidence.domain_products(lead));
  LeadWeights among_references, uncorrected;
  double persistence_gain = 0;
  std::vector<bool> is_reference(evidence.parts());
  std::fill_n(is_reference.begin(), references, true);
  for (size_t lead = 0; lead < leads; ++lead) {
    domain_.push_back(pooled_around(by_lead, lead));
    among_references.push_back(
        best_weights(domain_[lead], {.forecasts = evidence.forecasts(), .allowed = is_reference}));
    uncorrected.push_back(best_weights(domain_[lead], uncorrected_rules(lead)));
    all_.push_back(best_weights(domain_[lead], rules(lead, independent_places(frame.places()))));
    persistence_gain += by_lead[lead](climatology, climatology) - by_lead[lead](persistence, persistence);
  }
  // The corrections must prove themselves apart from the rest, as a slow drift is easily fitted to luck.
  correcting_ = trust(significance(evidence, leads, uncorrected, all_), luck_of_fitted);
  LeadWeights trusted = uncorrected;
  for (size_t lead = 0; lead < leads; ++lead) move_toward(trusted[lead], all_[lead], correcting_);

  const double walk = likeness_to_walk(frame, evidence.entries().back().issue.row + 1);
  std::vector<double> plainest(evidence.parts());
  plainest[persistence_gain > 0 || walk == 1 ? persistence : climatology] = 1;
  simple_.assign(leads, plainest);
  // The first lead has the most independent cases, so in a short record it may be the only one that can tell.
  const auto gain = [&](const LeadWeights& bold) {
    return std::max(significance(evidence, leads, simple_, bold),
                    significance(evidence, 1, simple_, bold) - second_chance) -
           caution_in_walk * walk;
  };
  const double share = trust(gain(among_references), luck_of_fitted);
  for (size_t lead = 0; lead < leads; ++lead) move_toward(simple_[lead], among_references[lead], share);

  LeadWeights even = simple_;
  const size_t learnt_parts = evidence.forecasts() - references - (favourite.left_out ? 1 : 0);
  std::vector<double> learnt(evidence.parts());
  for (size_t part = references; part < evidence.forecasts(); ++part)
    if (!favourite.is_out(part)) learnt[part] = 1 / static_cast<double>(learnt_parts);
  for (std::vector<double>& weights : even) move_toward(weights, learnt, learnt_share);
  boldness_ = std::max(trust(gain(trusted), luck_of_fitted), trust(gain(even), luck_of_fixed));
}

void Weigher::add_place(std::vector<ErrorProducts>& by_lead, size_t place, double share) const {
  if (by_lead.empty()) by_lead.assign(evidence_.leads(), ErrorProducts(evidence_.parts(), evidence_.parts()));
  for (size_t lead = 0; lead < by_lead.size(); ++lead)
    evidence_.add_products(lead, frame_.climate.climatology.locations()[place], share * frame_.weight[place],
                           by_lead[lead]);
}

void Weigher::add_relative(ErrorProducts& sum, const ErrorProducts& products, double share) const {
  double least = products(0, 0);
  for (size_t part = 1; part < evidence_.forecasts(); ++part) least = std::min(least, products(part, part));
  // A part may be perfect, as persistence is for a value that never changes.
  const double unit = std::max(least, 1e-12 * std::ranges::max(products.flat()));
  for (size_t i = 0; unit > 0 && i < sum.flat().size(); ++i) sum.flat()[i] += share * products.flat()[i] / unit;
}

LeadWeights Weigher::weigh(const std::vector<ErrorProducts>& by_lead, double even_cases, double places) const {
  LeadWeights result = simple_;
  for (size_t lead = 0; lead < result.size(); ++lead) {
    ErrorProducts products = domain_[lead];
    const double cases = evidence_.independent_cases(lead), own = cases / (cases + even_cases);
    for (double& value : products.flat()) value *= 1 - own;
    add_relative(products, pooled_around(by_lead, lead), own);
    WeightRules local = rules(lead, 1);
    local.expected = all_[lead];
    std::fill_n(local.expected.begin(), local.forecasts, 0);
    std::vector<double> bold = best_weights(products, uncorrected_rules(lead));
    move_toward(bold, best_weights(products, local), correcting_);
    move_toward(result[lead], bold, boldness_);
    favourite_.draw(result[lead], lead, products, cases * places);
  }
  return result;
}

// Nearby leads want much the same weights, and the more so the longer they are: up to a third of the lead away.
ErrorProducts Weigher::pooled_around(const std::vector<ErrorProducts>& by_lead, size_t lead) const {
  ErrorProducts sum(by_lead[0].rows(), by_lead[0].rows()), result = sum;
  const double reach = 1 + static_cast<double>(lead) / 3;
  for (size_t other = 0; other < by_lead.size(); ++other) {
    const double share = 1 - std::abs(static_cast<double>(other) - static_cast<double>(lead)) / reach;
    if (share > 0) add_relative(sum, by_lead[other], share);
  }
  add_relative(result, sum, 1);
  return result;
}

WeightRules Weigher::rules(size_t lead, double places) const {
  const double cases = evidence_.independent_cases(lead);
  WeightRules result{
      evidence_.forecasts(),
      std::vector(evidence_.parts(), 1 / (correction_deviation * correction_deviation * places * cases))};
  std::fill_n(result.penalty.begin(), result.forecasts, std::min(most_sharing_penalty, sharing_penalty / cases));
  return favourite_.within(std::move(result), evidence_.parts());
}

WeightRules Weigher::uncorrected_rules(size_t lead) const {
  WeightRules result = rules(lead, 1);
  result.allowed.resize(result.forecasts, true);
  result.allowed.resize(evidence_.parts(), false);
  return result;
}

}  // namespace eofcast
