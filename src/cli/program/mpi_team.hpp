#pragma once

#include <string>
#include <vector>

namespace eofcast::cli {

/// `run_command_line` as one of several processes. A failure on any of them ends them all.
int run_under_mpi(const std::vector<std::string>& arguments);

}  // namespace eofcast::cli
