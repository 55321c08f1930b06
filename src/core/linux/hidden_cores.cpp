// An object file of its own, which the linker takes only for a program that calls `reveal_cores`.
#include <sched.h>

#include "core/platform.hpp"

namespace eofcast::platform {
namespace {

cpu_set_t all_cores;

void hide_cores() {
  if (sched_getaffinity(0, sizeof all_cores, &all_cores) != 0) return;
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

[[gnu::used, gnu::section(".preinit_array")]] void (*const before_any_library)() = hide_cores;

}  // namespace

void reveal_cores() { sched_setaffinity(0, sizeof all_cores, &all_cores); }

}  // namespace eofcast::platform
