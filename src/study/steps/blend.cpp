#include "study/steps/blend.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "study/steps/weights.hpp"
#include "transform/lattice.hpp"

namespace eofcast {
namespace {

/// For each lead, a weight for each part.
using LeadWeights = std::vector<std::vector<double>>;

/// By how many standard errors, over blocks of time, `bold` weights do better than `simple` ones at the first leads.
double significance(const Evidence& evidence, size_t leads, const LeadWeights& simple, const LeadWeights& bold) {
  const auto& issues = evidence.issues();
  const auto independent = static_cast<size_t>(evidence.independent_cases(leads - 1));
  const size_t blocks = std::min(issues.size(), std::clamp<size_t>(independent, 3, 16));
  if (blocks < 3) return 0;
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

/// How far to go from simple to fitted weights, which can gain two standard errors by being fitted alone.
double trust_in_fitted(double significance) { return std::clamp(significance - 1.75, 0.0, 1.0); }

/// The same, judged by weights that were fixed beforehand. Without skill, those lose to the simple ones.
double trust_in_fixed(double significance) { return std::clamp(significance - 0.25, 0.0, 1.0); }

void move_toward(std::vector<double>& weights, const std::vector<double>& target, double share) {
  for (size_t part = 0; part < weights.size(); ++part) weights[part] += share * (target[part] - weights[part]);
}

/// For each place: 1 within an index box, falling to 0 over a few cells around it.
std::vector<float> taper_around(const Frame& frame, const Region& box) {
  constexpr int rings = 4;
  std::vector<float> taper(frame.places());
  for (const size_t place : box.locations) taper[place] = 1;
  if (!frame.space.is_grid()) return taper;
  const Neighbours grid(frame.space);
  std::vector<size_t> edge = box.locations;
  for (int ring = 1; ring < rings; ++ring) {
    std::vector<size_t> next;
    for (const size_t place : edge) {
      for (int direction = 0; direction < 9; ++direction) {
        const size_t other = grid.at(place, direction / 3 - 1, direction % 3 - 1);
        if (other == Neighbours::none || taper[other] > 0) continue;
        taper[other] = 1 - static_cast<float>(ring) / rings;
        next.push_back(other);
      }
    }
    edge = std::move(next);
  }
  return taper;
}

/// Works out the weights from the whole domain down to zones and index boxes, each shrunk toward the one above.
class Weigher {
 public:
  Weigher(const Evidence& evidence, const Frame& frame) : evidence_(evidence), frame_(frame) {
    std::vector<ErrorProducts> by_lead;
    for (size_t lead = 0; lead < evidence.leads(); ++lead) by_lead.push_back(evidence.domain_products(lead));
    LeadWeights references, uncorrected;
    // Places err together, and even a global field has few independent ones.
    const double places = std::min(20.0, std::sqrt(static_cast<double>(frame.places())));
    double climatology = 0, persistence = 0;
    std::vector<bool> is_reference(evidence.parts());
    std::fill_n(is_reference.begin(), 3, true);
    for (size_t lead = 0; lead < evidence.leads(); ++lead) {
      domain_.push_back(pooled_around(by_lead, lead));
      references.push_back(best_weights(domain_[lead], {.forecasts = evidence.forecasts(), .allowed = is_reference}));
      uncorrected.push_back(best_weights(domain_[lead], plain_rules(lead)));
      all_.push_back(
          best_weights(domain_[lead], {evidence.forecasts(), penalty(lead), correction_penalty(lead, places)}));
      climatology += by_lead[lead](0, 0);
      persistence += by_lead[lead](1, 1);
    }
    // The corrections must prove themselves apart from the rest, as a slow drift is easily fitted to luck.
    correcting_ = trust_in_fitted(significance(evidence, evidence.leads(), uncorrected, all_));
    LeadWeights trusted = uncorrected;
    for (size_t lead = 0; lead < evidence.leads(); ++lead) move_toward(trusted[lead], all_[lead], correcting_);
    std::vector<double> plainest(evidence.parts());
    plainest[persistence < climatology ? 1 : 0] = 1;
    simple_.assign(evidence.leads(), plainest);
    // A random walk seems to return to its mean for long stretches, and believing so is costly once it wanders off.
    // So the further climatology is behind persistence, the more standard errors a gain must have.
    const double caution = climatology > 2 * persistence ? std::min(2.0, std::log(climatology / (2 * persistence))) : 0;
    // The first lead has the most independent cases, so in a short record it may be the only one that can tell.
    const auto gain = [&](const LeadWeights& bold) {
      return std::max(significance(evidence, evidence.leads(), simple_, bold),
                      significance(evidence, 1, simple_, bold) - 1) -
             caution;
    };
    const double share = trust_in_fitted(gain(references));
    for (size_t lead = 0; lead < evidence.leads(); ++lead) move_toward(simple_[lead], references[lead], share);
    LeadWeights even = simple_;
    std::vector<double> learnt(evidence.parts());
    std::fill_n(learnt.begin() + 3, evidence.forecasts() - 3, 1 / static_cast<double>(evidence.forecasts() - 3));
    for (std::vector<double>& weights : even) move_toward(weights, learnt, 0.7);
    boldness_ = std::max(trust_in_fitted(gain(trusted)), trust_in_fixed(gain(even)));
  }

  /// Adds a place's errors to sums for each lead, weighted by its area and a share.
  void add_place(std::vector<ErrorProducts>& by_lead, size_t place, double share) const {
    if (by_lead.empty()) by_lead.assign(evidence_.leads(), ErrorProducts(evidence_.parts(), evidence_.parts()));
    for (size_t lead = 0; lead < by_lead.size(); ++lead)
      evidence_.add_products(lead, frame_.climate.climatology.locations()[place], share * frame_.weight[place],
                             by_lead[lead]);
  }

  /// The weights for a part of the domain with these errors. Given `even_cases` independent cases, they count as
  /// much as the whole domain's.
  LeadWeights weigh(const std::vector<ErrorProducts>& by_lead, double even_cases) const {
    LeadWeights result = simple_;
    for (size_t lead = 0; lead < result.size(); ++lead) {
      ErrorProducts products = domain_[lead];
      const double cases = evidence_.independent_cases(lead), own = cases / (cases + even_cases);
      for (double& value : products.flat()) value *= 1 - own;
      add_relative(products, pooled_around(by_lead, lead), own);
      const WeightRules rules{evidence_.forecasts(), penalty(lead), correction_penalty(lead, 1), all_[lead]};
      std::vector<double> bold = best_weights(products, plain_rules(lead));
      move_toward(bold, best_weights(products, rules), correcting_);
      move_toward(result[lead], bold, boldness_);
    }
    return result;
  }

  /// Adds products in units of their best forecast's error, so that calm and lively places or leads have the same say.
  void add_relative(ErrorProducts& sum, const ErrorProducts& products, double share) const {
    double least = products(0, 0);
    for (size_t part = 1; part < evidence_.forecasts(); ++part) least = std::min(least, products(part, part));
    // A part may be perfect, as persistence is for a value that never changes.
    const double unit = std::max(least, 1e-12 * std::ranges::max(products.flat()));
    for (size_t i = 0; unit > 0 && i < sum.flat().size(); ++i) sum.flat()[i] += share * products.flat()[i] / unit;
  }

 private:
  /// Nearby leads want much the same weights, and the more so the longer they are.
  ErrorProducts pooled_around(const std::vector<ErrorProducts>& by_lead, size_t lead) const {
    ErrorProducts sum(by_lead[0].rows(), by_lead[0].rows()), result = sum;
    const double reach = 1 + static_cast<double>(lead) / 3;
    for (size_t other = 0; other < by_lead.size(); ++other) {
      const double share = 1 - std::abs(static_cast<double>(other) - static_cast<double>(lead)) / reach;
      if (share > 0) add_relative(sum, by_lead[other], share);
    }
    add_relative(result, sum, 1);
    return result;
  }

  /// The penalty of a normal prior on a correction's weight, given this many independent places.
  double correction_penalty(size_t lead, double places) const {
    constexpr double deviation = 0.3;
    return 1 / (deviation * deviation * places * evidence_.independent_cases(lead));
  }

  /// With no corrections.
  WeightRules plain_rules(size_t lead) const {
    WeightRules rules{
        .forecasts = evidence_.forecasts(), .penalty = penalty(lead), .allowed = std::vector<bool>(evidence_.parts())};
    std::fill_n(rules.allowed.begin(), rules.forecasts, true);
    return rules;
  }

  /// Spreads the weight among parts that the evidence cannot tell apart.
  double penalty(size_t lead) const { return std::min(0.02, 0.5 / evidence_.independent_cases(lead)); }

  const Evidence& evidence_;
  const Frame& frame_;
  std::vector<ErrorProducts> domain_;
  LeadWeights simple_, all_;
  double boldness_ = 0, correcting_ = 0;
};

}  // namespace

Blend Blend::fit(const Evidence& evidence, const Frame& frame, const std::vector<Region>& indices) {
  Blend blend;
  const size_t parts = blend.parts_ = evidence.parts();
  if (parts == 1) return blend;
  blend.weights_ = Matrix<float>(evidence.leads() * parts, frame.places());
  const auto mix_in = [&](size_t place, const LeadWeights& weights, float kept, float share) {
    for (size_t r = 0; r < blend.weights_.rows(); ++r)
      blend.weights_(r, place) =
          kept * blend.weights_(r, place) + share * static_cast<float>(weights[r / parts][r % parts]);
  };

  const Weigher weigher(evidence, frame);
  // About a hundred overlapping zones, so that the blend shows no seams.
  const auto cells_in_grid = static_cast<double>(frame.space.grid.rows() * frame.space.grid.columns());
  const Lattice zones = Lattice::over(frame.space, std::max(6.0, std::sqrt(cells_in_grid / 100)));
  std::vector<std::vector<ErrorProducts>> zone_errors(zones.nodes);
  for (size_t place = 0; place < frame.places(); ++place)
    for (const auto& [zone, share] : zones.shares[place]) weigher.add_place(zone_errors[zone], place, share);
  std::vector<LeadWeights> zone_weights(zones.nodes);
  parallel_for(zones.nodes, [&](size_t zone) {
    if (!zone_errors[zone].empty()) zone_weights[zone] = weigher.weigh(zone_errors[zone], 30);
  });
  for (size_t place = 0; place < frame.places(); ++place)
    for (const auto& [zone, share] : zones.shares[place]) mix_in(place, zone_weights[zone], 1, share);

  // An index box is weighed mostly for its mean, and by its own errors. The first box has the last word.
  for (size_t index = indices.size(); index-- > 0;) {
    const Region box = frame.places_of(indices[index]);
    if (box.locations.empty()) continue;
    std::vector<ErrorProducts> cells, errors(evidence.leads(), ErrorProducts(parts, parts));
    for (const size_t place : box.locations) weigher.add_place(cells, place, 1);
    for (size_t lead = 0; lead < evidence.leads(); ++lead) {
      weigher.add_relative(errors[lead], cells[lead], 0.25);
      weigher.add_relative(errors[lead], evidence.index_products(lead, index), 0.75);
    }
    const LeadWeights weights = weigher.weigh(errors, 5);
    const std::vector<float> taper = taper_around(frame, box);
    for (size_t place = 0; place < frame.places(); ++place) {
      if (taper[place] > 0) mix_in(place, weights, 1 - taper[place], taper[place]);
    }
  }
  return blend;
}

Matrix<float> Blend::apply(std::vector<Matrix<float>> parts) const {
  if (parts_ == 1) return std::move(parts.front());
  Matrix<float> sum(parts.front().rows(), parts.front().columns());
  for (size_t r = 0; r < weights_.rows(); ++r) {
    const float *weight = weights_.row(r).data(), *part = parts[r % parts_].row(r / parts_).data();
    const std::span<float> out = sum.row(r / parts_);
    for (size_t place = 0; place < out.size(); ++place) out[place] += weight[place] * part[place];
  }
  return sum;
}

std::vector<double> Blend::weights_at(size_t lead, size_t place) const {
  std::vector<double> weights(parts_, 1);
  for (size_t part = 0; parts_ > 1 && part < parts_; ++part) weights[part] = weights_(lead * parts_ + part, place);
  return weights;
}

std::vector<double> Blend::weights_in(size_t lead, const Frame& frame, const Region& region) const {
  std::vector<double> weights(parts_, 1);
  for (size_t part = 0; parts_ > 1 && part < parts_; ++part)
    weights[part] = region_mean(weights_.row(lead * parts_ + part), frame.space, region);
  return weights;
}

Archive Blend::save() const {
  Archive archive;
  archive.put_count("parts", parts_);
  archive.put("weights", weights_);
  return archive;
}

Blend Blend::load(const Archive& archive) {
  Blend blend;
  blend.parts_ = archive.count("parts");
  blend.weights_ = archive.get<Matrix<float>>("weights");
  return blend;
}

}  // namespace eofcast
