#pragma once

#include <string>
#include <vector>

#include "app/run.hpp"

namespace eofcast::cli {

/// How many processes a launcher such as mpirun or srun has started; 1 without a launcher.
int launched_processes();

/// Carries out a command line, without the program's name, and returns the exit status. It takes over the
/// signals that stop a process.
int run_command_line(std::vector<std::string> arguments, app::Team* team = nullptr);

}  // namespace eofcast::cli
