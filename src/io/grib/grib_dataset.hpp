#pragma once

#include "io/dataset.hpp"

namespace eofcast::io {

/// GRIB editions 1 and 2.
std::unique_ptr<Dataset> open_grib(const std::string& path, const Source& source);

}  // namespace eofcast::io
