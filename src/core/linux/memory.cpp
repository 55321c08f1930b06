#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

#include "core/platform.hpp"

namespace eofcast::platform {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The number after `label` in a file, or with no label its first word.
std::optional<double> number_in(const fs::path& path, std::string_view label = {}) {
  std::ifstream file(path);
  for (std::string word; !label.empty() && file >> word && word != label;) continue;
  double value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

struct GroupFiles {
  const char *mount, *limit, *usage, *active_cache, *inactive_cache;
};

/// A limit on any ancestor binds too. Cached files count as used, but the kernel gives them up.
double room_in_group(const std::string& root, fs::path group, const GroupFiles& files) {
  double room = unlimited;
  for (;; group = group.parent_path()) {
    const fs::path folder = root + files.mount + group.string();
    if (const auto limit = number_in(folder / files.limit)) {
      const double cache = number_in(folder / "memory.stat", files.active_cache).value_or(0) +
                           number_in(folder / "memory.stat", files.inactive_cache).value_or(0);
      room = std::min(room, *limit - number_in(folder / files.usage).value_or(0) + cache);
    }
    if (!group.has_relative_path()) return room;
  }
}

double room_in_groups(const std::string& root) {
  constexpr GroupFiles unified{"/sys/fs/cgroup", "memory.max", "memory.current", "active_file", "inactive_file"};
  constexpr GroupFiles split{"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                             "total_active_file", "total_inactive_file"};
  double room = unlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) room = std::min(room, room_in_group(root, line.substr(3), unified));
    if (const size_t at = line.find(":memory:"); at != line.npos)
      room = std::min(room, room_in_group(root, line.substr(at + 8), split));
  }
  return room;
}

double room_in_address_space(const std::string& root) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<double>(limit.rlim_cur) - 1024 * number_in(root + "/proc/self/status", "VmSize:").value_or(0);
}

bool is_limited(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

double memory_at_hand(const std::string& root) {
  const double machine = 1024 * number_in(root + "/proc/meminfo", "MemAvailable:").value_or(unlimited);
  return std::max(0.0, std::min({machine, room_in_groups(root), room_in_address_space(root)}));
}

bool address_space_is_limited() { return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA); }

bool can_map(std::size_t bytes) {
  void* trial = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

void advise_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
}

}  // namespace eofcast::platform
