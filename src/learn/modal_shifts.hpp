#pragma once

#include "learn/modal_basis.hpp"

/// On a periodic domain whose laws are the same everywhere, a trajectory that is shifted along it is another
/// trajectory.
namespace eofcast {

/// More copies than this lie too close together to teach anything new.
inline constexpr size_t most_shifts = 64;
/// An axis with fewer points is a list of variables.
inline constexpr size_t shortest_periodic_axis = 8;

/// The axes of snapshots that look periodic and uniform in the training period. None for any other record.
std::vector<size_t> periodic_axes(const TrainingSet& training);

/// Shifts along some axes, as affine maps of the coefficients. The first changes nothing.
class ModalShifts {
 public:
  ModalShifts(const ModalBasis& basis, const Frame& frame, const std::vector<size_t>& axes);

  size_t size() const { return 1 + maps_.size(); }
  /// Takes row x mode.
  Matrix<float> apply(size_t shift, View<const float> coefficients) const;

 private:
  /// Each has a row for each mode, and a last one for what shifting the mean adds.
  std::vector<Matrix<float>> maps_;
};

}  // namespace eofcast
