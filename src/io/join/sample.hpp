#pragma once

#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// A few thousand neighbouring cells that have a value other than zero early in the record, and the first part that has
/// one there. A glance at them tells what kind of numbers a record holds.
struct Window {
  /// `none` if there is no such value.
  size_t part = none;
  Slab slab;

  size_t cells() const { return slab.rows.size() * slab.columns.size(); }
  /// As step x cell. The part must have the layout of the window's own.
  std::vector<float> read(const Part& from, IndexRange steps) const;
};

Window find_window(const std::vector<Part>& parts);

}  // namespace eofcast::io
