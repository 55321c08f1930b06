#pragma once

#include <string>
#include <vector>

#include "io/table/table.hpp"

namespace eofcast::io {

/// Renames stations so that, across the tables, one name means one station. The tables come in order of their start.
void name_stations(std::vector<Table>& tables, const std::string& each_file, std::vector<std::string>& notes);

}  // namespace eofcast::io
