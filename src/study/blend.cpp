#include "study/blend.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "study/weigher.hpp"
#include "transform/mesh.hpp"

namespace eofcast {
namespace {

/// Overlapping zones, so that the blend shows no seams: about this many, and no narrower than this in cells.
constexpr double zone_count = 100, narrowest_zone = 6;
/// The independent cases at which a zone's own errors count as much as the domain's. An index box is trusted sooner,
/// since it is what the user asked about.
constexpr double even_cases_in_zone = 30, even_cases_in_box = 5;
/// An index box is weighed this much for its mean, and the rest for its cells.
constexpr double share_of_mean = 0.75;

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

}  // namespace

Blend Blend::fit(const Evidence& evidence, const Frame& frame, const std::vector<Learner>& parts,
                 const std::vector<Region>& indices, const Favourite& favourite) {
  Blend blend;
  blend.parts_ = parts.size();
  if (parts.size() == 1) return blend;
  blend.weights_ = Matrix<float>(evidence.leads() * parts.size(), frame.places());
  if (!parts.back().prior) {
    blend.weigh_by_zones(evidence, frame, indices, favourite);
    return blend;
  }
  const ErrorProducts products = evidence.domain_products(0);
  LeadWeights weights{
      best_weights(products, favourite.within(rules_from_priors(evidence, frame, parts), parts.size()))};
  favourite.draw(weights[0], 0, products, evidence.independent_cases(0) * seasonal::independent_series(frame));
  for (size_t place = 0; place < frame.places(); ++place) blend.mix_in(place, weights, 0, 1);
  return blend;
}

void Blend::mix_in(size_t place, const LeadWeights& weights, float kept, float share) {
  for (size_t lead = 0, row = 0; lead < weights.size(); ++lead) {
    for (const double weight : weights[lead]) {
      float& mixed = weights_(row++, place);
      mixed = kept * mixed + share * static_cast<float>(weight);
    }
  }
}

void Blend::weigh_by_zones(const Evidence& evidence, const Frame& frame, const std::vector<Region>& indices,
                           const Favourite& favourite) {
  const Weigher weigher(evidence, frame, favourite);
  const auto cells_in_grid = static_cast<double>(frame.space.grid.rows() * frame.space.grid.columns());
  const Mesh zones = Mesh::over(frame.space, std::max(narrowest_zone, std::sqrt(cells_in_grid / zone_count)));
  std::vector<std::vector<ErrorProducts>> zone_errors(zones.nodes);
  for (size_t place = 0; place < frame.places(); ++place)
    for (const auto& [zone, share] : zones.shares[place])
      if (share > 0) weigher.add_place(zone_errors[zone], place, share);
  std::vector<LeadWeights> zone_weights(zones.nodes);
  parallel_for(zones.nodes, [&](size_t zone) {
    if (!zone_errors[zone].empty())
      zone_weights[zone] = weigher.weigh(zone_errors[zone], even_cases_in_zone, independent_places(frame.places()));
  });
  for (size_t place = 0; place < frame.places(); ++place)
    for (const auto& [zone, share] : zones.shares[place]) mix_in(place, zone_weights[zone], 1, share);

  // The first box has the last word.
  for (size_t index = indices.size(); index-- > 0;) {
    const Region box = frame.places_of(indices[index]);
    if (box.locations.empty()) continue;
    std::vector<ErrorProducts> cells, errors(evidence.leads(), ErrorProducts(parts_, parts_));
    for (const size_t place : box.locations) weigher.add_place(cells, place, 1);
    for (size_t lead = 0; lead < evidence.leads(); ++lead) {
      weigher.add_relative(errors[lead], cells[lead], 1 - share_of_mean);
      weigher.add_relative(errors[lead], evidence.index_products(lead, index), share_of_mean);
    }
    const LeadWeights weights = weigher.weigh(errors, even_cases_in_box, 1);
    const std::vector<float> taper = taper_around(frame, box);
    for (size_t place = 0; place < frame.places(); ++place) {
      if (taper[place] > 0) mix_in(place, weights, 1 - taper[place], taper[place]);
    }
  }

  // What was learnt from the open sea does not hold for a place that has never left the ice.
  LeadWeights persistent(evidence.leads(), std::vector<double>(parts_));
  for (std::vector<double>& weights : persistent) weights[Weigher::persistence] = 1;
  for (size_t place = 0; place < frame.places(); ++place)
    if (!frame.climate.varies(place)) mix_in(place, persistent, 0, 1);
}

Matrix<float> Blend::apply(const std::vector<Matrix<float>>& parts) const {
  if (parts_ == 1) return parts.front();
  Matrix<float> sum(parts.front().rows(), parts.front().columns());
  require_intact(parts.size() == parts_ && weights_.flat().size() == parts_ * sum.flat().size());
  for (size_t r = 0; r < weights_.rows(); ++r)
    add_product(sum.row(r / parts_), weights_.row(r), parts[r % parts_].row(r / parts_));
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
