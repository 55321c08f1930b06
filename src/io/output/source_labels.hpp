#pragma once

#include <map>
#include <string>

#include "io/source.hpp"

namespace eofcast::io {

/// What an input says of itself that no forecast needs, but that the outputs pass on.
struct SourceLabels {
  /// How a value sums up its period, as `cell_methods` has it: "mean", "maximum". Empty if the file does not say.
  std::string cell_method;
  /// By ID, from the line `cpt:Name`.
  std::map<std::string, std::string> station_names;

  /// From the last of a source's files, which must be local and have been read.
  static SourceLabels of(const Source& local, const std::string& variable);
};

}  // namespace eofcast::io
