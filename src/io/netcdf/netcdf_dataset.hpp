#pragma once

#include "io/dataset.hpp"

namespace eofcast::io {

std::unique_ptr<Dataset> open_netcdf(const std::string& path, const Source& source);

}  // namespace eofcast::io
