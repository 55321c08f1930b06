#pragma once

#include <string>
#include <vector>

#include "io/part.hpp"
#include "io/source.hpp"
#include "io/table/table.hpp"

namespace eofcast::io {

/// Joins tables by time and station, keeps the stations that `source.variable` names, and resolves missing codes.
Part join_tables(std::vector<DatedTable> tables, const Source& source, const ReadOptions& options);

Part read_tables(const std::vector<std::string>& paths, const Source& source, const ReadOptions& options,
                 Monitor& monitor);

// Two steps of `join_tables`.

/// Renames stations so that, across the tables, one name means one station. The tables come in order of precedence.
void name_stations(std::vector<DatedTable>& tables, const std::string& each_file, std::vector<std::string>& notes);

/// Applies `recode` to numbers, and takes out the codes of `missing`, or else those far outside a station's training
/// values. `values` has a row for each of the part's stamps, which ascend.
void resolve_codes(Matrix<float>& values, const std::vector<Station>& stations, Part& part, const Source& source,
                   const ReadOptions& options);

}  // namespace eofcast::io
