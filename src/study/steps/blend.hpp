#pragma once

#include <vector>

#include "study/steps/evidence.hpp"

namespace eofcast {

/// How the parts of a pipeline are weighed at each lead and place. The first three parts of a blend of several are
/// the references, toward which it shrinks as far as its gain over them could be luck.
class Blend {
 public:
  static Blend fit(const Evidence& evidence, const Frame& frame, const std::vector<Region>& indices);

  /// Each part is lead x place.
  Matrix<float> apply(std::vector<Matrix<float>> parts) const;
  std::vector<double> weights_at(size_t lead, size_t place) const;
  /// The area mean over some places.
  std::vector<double> weights_in(size_t lead, const Frame& frame, const Region& region) const;

  Archive save() const;
  static Blend load(const Archive& archive);

 private:
  size_t parts_ = 1;
  /// (Lead, part) x place; empty for a single part.
  Matrix<float> weights_;
};

}  // namespace eofcast
