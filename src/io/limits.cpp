#include "io/limits.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>

#include "core/error.hpp"

namespace eofcast::io {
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

}  // namespace

void require_at_most(double count, double limit, std::string_view things, const std::string& subject) {
  if (count > limit)
    throw DataError("{} has {:.0f} {}, past the limit of {:.0f}; take a part of the record", subject, count, things,
                    limit);
}

double memory_at_hand(const std::string& root) {
  const double machine = 1024 * number_in(root + "/proc/meminfo", "MemAvailable:").value_or(unlimited);
  return std::max(0.0, std::min({machine, room_in_groups(root), room_in_address_space(root)}));
}

void require_memory(double bytes, const std::string& subject) {
  constexpr double not_worth_asking = 16e6;
  if (bytes < not_worth_asking) return;
  if (const double room = memory_at_hand(); bytes > room)
    throw DataError(
        "{} needs {:.2f} GB of memory, and {:.2f} GB are at hand; narrow `latitude`, `longitude`, `from` or `until`, "
        "or set `coarsen` or `average`",
        subject, bytes / 1e9, room / 1e9);
}

}  // namespace eofcast::io
