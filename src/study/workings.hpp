#pragma once

#include <string>
#include <vector>

#include "data/exhibit.hpp"

namespace eofcast {

struct Parts;
struct Task;
class ModalBasis;
class Monitor;

/// What the fit behind the hindcasts is made of, for those who study it. Any part may be empty.
struct Workings {
  struct Array {
    std::string name, meaning;
    Matrix<float> values;
  };

  /// Mode x location, and 1 x location.
  Matrix<float> modes, mean;
  /// Row of the whole record x mode.
  Matrix<float> coefficients;
  std::vector<double> singular_values, ric;
  std::vector<Array> weights;
  /// A row for each member and epoch.
  Table training;
};

/// Of a single model, or of the modal network in a blend for snapshots. Other blends have many, and give none.
Workings workings_of(const Parts& parts, const Task& record, Monitor& monitor);

/// The training curves of the first member.
std::vector<Exhibit> training_exhibits(const Workings& workings);

}  // namespace eofcast
