#include <sched.h>

#include <cstdio>
#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/program/mpi_team.hpp"

namespace {

cpu_set_t all_cores;

/// As it loads, OpenBLAS starts a thread for each further core, which we never use. Each wants a large buffer, and
/// spins for ever if `ulimit -v` denies it. So until `main`, the process shows one core.
void hide_cores() {
  if (sched_getaffinity(0, sizeof all_cores, &all_cores) != 0) return;
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

[[gnu::used, gnu::section(".preinit_array")]] void (*const before_any_library)() = hide_cores;

int run(const std::vector<std::string>& arguments) {
#ifdef EOFCAST_WITH_MPI
  if (eofcast::cli::launched_processes() > 1) return eofcast::cli::run_under_mpi(arguments);
#endif
  return eofcast::cli::run_command_line(arguments);
}

}  // namespace

int main(int count, char** words) {
  sched_setaffinity(0, sizeof all_cores, &all_cores);
  const int status = run({words + 1, words + count});
  if (status == 0) return 0;
  // HDF5's exit handler crashes on a file that it could not finish writing.
  std::fflush(nullptr);
  std::_Exit(status);
}
