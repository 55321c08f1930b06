#pragma once

#include <string>
#include <vector>

#include "io/source.hpp"

namespace eofcast::io {

/// What some files hold of one variable. A table is one variable.
struct VariableSummary {
  std::string name, units, long_name;
  /// From the first step with data to the last: those that the files have, and those that they leave out.
  size_t steps = 0, gaps = 0;
  /// ISO dates, with the time if steps are shorter than a day; empty if there is no value or no time axis.
  std::string first, last;
  /// Places with at least one value.
  size_t locations = 0;
  /// Of all valid values, at every level; NaN if there is none.
  double mean = missing_value, least = missing_value, most = missing_value;
  /// For people: "month", "standard", "89 x 180 cells, ...", "level: 825, 850 millibars".
  std::string time_step, calendar, grid, levels;
  /// What was assumed or dropped, and what would stop a run.
  std::vector<std::string> notes, problems;
  /// The lines of a recipe that read it so.
  std::vector<std::string> recipe;
};

/// Describes every variable of `source.files`, in constant memory for gridded files. No key but `files` is needed;
/// the others apply if given. `average` and `coarsen` read the record into memory. Throws `DataError` if the files
/// cannot be read at all.
std::vector<VariableSummary> inspect(const Source& source, const ReadOptions& options, Monitor& monitor);

/// Both end with a newline.
std::string inspection_text(const std::vector<VariableSummary>& variables);
std::string inspection_json(const std::vector<VariableSummary>& variables);

}  // namespace eofcast::io
