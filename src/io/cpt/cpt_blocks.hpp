#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace eofcast::io {

/// A line of tags and the table under it.
struct CptBlock {
  size_t line = 0;
  /// Without their prefixes. A block inherits the tags of the one before.
  std::map<std::string, std::string> tags;
  std::vector<std::string> columns, rows;
  /// Of each column, for stations.
  std::vector<double> latitude, longitude;
  std::vector<std::string> names;
  /// Row x column.
  std::vector<float> values;

  std::string tag(const std::string& name) const { return tags.contains(name) ? tags.at(name) : ""; }
};

/// At least one block, each as large as its tags promise. `codes` mean "missing", as the file's own does.
std::vector<CptBlock> parse_blocks(std::string_view text, const std::string& path, const std::vector<double>& codes);

}  // namespace eofcast::io
