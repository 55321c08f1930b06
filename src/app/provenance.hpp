#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"
#include "core/monitor.hpp"
#include "io/output/forecast_writer.hpp"

namespace eofcast::app {

std::string version();

struct FileChecksum {
  std::string path;
  std::string sha256;
};

std::vector<FileChecksum> checksums_of(const std::vector<std::string>& files, Monitor& monitor);

/// Where an output came from. It holds no clock time, so that the same run gives the same bytes.
struct Provenance {
  /// "run", "forecast" or "update".
  std::string command;
  std::string title;
  bool simulated = false;
  /// As TOML.
  std::string recipe;
  std::vector<FileChecksum> inputs;

  /// The global attributes of a file. `content` is "forecast", "hindcast" or "model".
  io::Attributes attributes(const std::string& content) const;
};

/// The recipe's own title, or else the variable and its season.
std::string title_of(const Recipe& recipe, const Task& task);

/// The layout of a task's forecast files, but for their attributes. `local` is the recipe `with_local_files`.
io::ForecastLayout layout_of(const Task& task, const Recipe& local);

}  // namespace eofcast::app
