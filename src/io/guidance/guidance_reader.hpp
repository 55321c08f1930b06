#pragma once

#include <string>
#include <vector>

#include "data/task.hpp"
#include "io/source.hpp"

namespace eofcast::io {

/// What the files of one source hold.
struct GuidanceFiles {
  /// One for each model, under the files' name for it, which may be empty. A model may have no start.
  std::vector<Guidance> models;
  bool has_model_axis = false;
  /// In the source's `units`, or else in those of its first file. The values are in the target's, if these convert.
  Variable variable;
  std::vector<std::string> notes;
};

/// Reads forecasts onto the locations of a target, and into its calendar. `from` and `until` choose among the starts.
/// Throws `UsageError` for a bad key and `DataError` for bad data.
GuidanceFiles read_guidance(const Source& source, const Input& target, Monitor& monitor);

}  // namespace eofcast::io
