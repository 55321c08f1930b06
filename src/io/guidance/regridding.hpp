#pragma once

#include <span>
#include <vector>

#include "io/part.hpp"
#include "io/source.hpp"

namespace eofcast::io {

/// Brings a file's maps to the locations of a target.
class Regridding {
 public:
  /// Heeds the source's box, mask and `coarsen`. Throws `DataError` if the file serves none of the locations.
  Regridding(const Part& part, const Source& source, const Space& target, Monitor& monitor);

  /// The rectangle of the file that is needed.
  IndexRange rows() const { return rows_; }
  IndexRange columns() const { return columns_; }
  /// How many locations the file does not reach.
  size_t unreached() const;
  /// Each location gets the weighted mean of its cells that have a value.
  void apply(std::span<const float> rectangle, std::span<float> locations) const;

  struct Share {
    size_t index;
    double weight;
  };

 private:
  IndexRange rows_, columns_;
  /// For each location, its cells in the rectangle.
  std::vector<std::vector<Share>> shares_;
};

}  // namespace eofcast::io
