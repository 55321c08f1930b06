#pragma once

#include <vector>

#include "study/weights.hpp"

namespace eofcast {

/// How the parts of a pipeline are weighed at each lead and place, by their out-of-sample errors.
class Blend {
 public:
  static Blend fit(const Evidence& evidence, const Frame& frame, const std::vector<Learner>& parts,
                   const std::vector<Region>& indices, const Favourite& favourite);

  /// Each part is lead x place.
  Matrix<float> apply(const std::vector<Matrix<float>>& parts) const;
  std::vector<double> weights_at(size_t lead, size_t place) const;
  /// The area mean over some places.
  std::vector<double> weights_in(size_t lead, const Frame& frame, const Region& region) const;

  Archive save() const;
  static Blend load(const Archive& archive);

 private:
  /// weights = kept * weights + share * new ones
  void mix_in(size_t place, const std::vector<std::vector<double>>& weights, float kept, float share);
  void weigh_by_zones(const Evidence& evidence, const Frame& frame, const std::vector<Region>& indices,
                      const Favourite& favourite);

  size_t parts_ = 1;
  /// (Lead, part) x place; empty for a single part.
  Matrix<float> weights_;
};

}  // namespace eofcast
