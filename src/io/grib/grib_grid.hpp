#pragma once

#include "io/grib/grib_file.hpp"
#include "io/part.hpp"

namespace eofcast::io {

/// How a message's values are ordered.
struct Scanning {
  size_t rows = 1, columns = 1;
  bool by_columns = false, zigzag = false;

  size_t index(size_t row, size_t column) const {
    return by_columns ? column * rows + row : row * columns + (zigzag && row % 2 == 1 ? columns - 1 - column : column);
  }
};

/// Of the current message.
Scanning scanning_of(const GribFile& file);
Layout layout_of(const GribFile& file);

}  // namespace eofcast::io
