#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// How to read one variable of a NetCDF file.
struct NetcdfReading {
  enum class Use { step, row, column, level, version };

  std::string path;
  /// The variable's path within the file.
  std::string reference;
  Variable variable;
  /// For each of the variable's dimensions.
  std::vector<Use> uses;
  std::vector<size_t> lengths;
  /// The indices to read along the dimension of versions. Each fills the gaps of those before it.
  std::vector<size_t> versions = {0};
  /// The recipe's codes for a missing value.
  std::vector<double> missing;
};

std::unique_ptr<SlabReader> open_reader(const NetcdfReading& reading);

}  // namespace eofcast::io
