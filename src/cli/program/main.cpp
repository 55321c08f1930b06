#include <cstdio>
#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/program/mpi_team.hpp"
#include "core/platform.hpp"

namespace {

int run(const std::vector<std::string>& arguments) {
#ifdef EOFCAST_WITH_MPI
  if (eofcast::cli::launched_processes() > 1) return eofcast::cli::run_under_mpi(arguments);
#endif
  return eofcast::cli::run_command_line(arguments);
}

}  // namespace

int main(int count, char** words) {
  // As it loads, OpenBLAS starts a thread for each further core that it sees, which we never use. Each wants a large
  // buffer, and spins for ever if `ulimit -v` denies it.
  eofcast::platform::reveal_cores();
  const int status = run({words + 1, words + count});
  if (status == 0) return 0;
  // HDF5's exit handler crashes on a file that it could not finish writing.
  std::fflush(nullptr);
  std::_Exit(status);
}
