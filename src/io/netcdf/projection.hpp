#pragma once

#include "io/netcdf/array_file.hpp"
#include "io/part.hpp"

namespace eofcast::io {

/// Fills in the latitude and longitude of each cell from a layout's projected axes and a CF grid mapping variable.
void unproject(const ArrayFile& file, int mapping, Layout& layout);

}  // namespace eofcast::io
