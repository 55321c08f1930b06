#pragma once

#include <string>
#include <vector>

#include "io/part.hpp"
#include "io/source.hpp"
#include "io/table/table.hpp"

namespace eofcast::io {

/// Joins tables by time and station, keeps the stations that `source.variable` names, and resolves missing codes.
Part join_tables(std::vector<Table> tables, const Source& source, const ReadOptions& options);

Part read_tables(const std::vector<std::string>& paths, const Source& source, const ReadOptions& options,
                 Monitor& monitor);

}  // namespace eofcast::io
