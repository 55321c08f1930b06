#pragma once

#include <string>
#include <vector>

#include "core/monitor.hpp"
#include "io/output/run_folder.hpp"

namespace eofcast::app {

inline constexpr const char* journal_name = "search.jsonl";

/// Commits the folder, whose last draft is summary.json. Any of `results` that is there, and that its summary.json does
/// not list as eofcast's, is somebody's own file and is kept under another name.
void commit_results(io::RunFolder& folder, const std::vector<std::string>& results,
                    const std::vector<std::string>& outdated, Monitor& monitor);

}  // namespace eofcast::app
