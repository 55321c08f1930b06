#pragma once

#include <string>
#include <vector>

#include "io/table/value_columns.hpp"

namespace eofcast::io {

/// For a plain heading: higher for a better name of a station; 0 for none.
int label_merit(const std::string& name);

/// How often a column's cell differs from the one above.
size_t changes_in(const Frame& frame, size_t column);

/// Whether each of a column's cells comes in one run of rows, as stations do that follow one another.
bool comes_in_runs(const Frame& frame, size_t column);

/// Sets the columns that name and identify a row's station. `repeats` says whether rows share a time.
void choose_labels(const Frame& frame, const std::vector<size_t>& candidates, bool repeats, ValueColumns& columns);

}  // namespace eofcast::io
