#pragma once

#include <string>

#include "io/join/places.hpp"
#include "io/source.hpp"

namespace eofcast::io {

/// Keeps the locations that the mask in `path` marks, and returns a note. `layout` is that of the first data file.
std::string apply_mask(Places& places, const Layout& layout, const std::string& path, const Source& source);

}  // namespace eofcast::io
