#pragma once

#include <limits>
#include <vector>

#include "io/netcdf/array_file.hpp"

namespace eofcast::io {

/// How a variable's stored numbers become values.
struct Packing {
  double scale = 1, offset = 0;
  /// Stored numbers that mean "missing".
  std::vector<double> fills;
  bool declares_fill = false;
  /// The valid range, of stored numbers.
  double least = -std::numeric_limits<double>::infinity(), most = std::numeric_limits<double>::infinity();
  /// Added to negative numbers, if the variable is unsigned: a signed type may stand for it, or for its attributes.
  double wrap = 0;
  /// Whether single precision holds every stored number exactly.
  bool fits_float = false;

  static Packing of(const ArrayFile& file, int variable);
};

/// A whole coordinate, unpacked, with NaN for fills. Its valid range is passed over, being so often out of date.
std::vector<double> unpacked_values(const ArrayFile& file, int variable);

/// `units`, however the attribute is spelt.
std::string units_of(const ArrayFile& file, int variable);

}  // namespace eofcast::io
