#pragma once

#include <string_view>

#include "io/dataset.hpp"

namespace eofcast::io {

/// The text format of IRI's Climate Predictability Tool, version 10: stations, indices and grids.
std::unique_ptr<Dataset> parse_cpt(std::string_view text, const std::string& path, const Source& source);

}  // namespace eofcast::io
