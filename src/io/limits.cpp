#include "io/limits.hpp"

#include "core/error.hpp"
#include "core/platform.hpp"

namespace eofcast::io {

void require_at_most(double count, double limit, std::string_view things, const std::string& subject) {
  if (count > limit)
    throw DataError("{} has {:.0f} {}, past the limit of {:.0f}; take a part of the record", subject, count, things,
                    limit);
}

void require_memory(double bytes, const std::string& subject) {
  constexpr double not_worth_asking = 16e6;
  if (bytes < not_worth_asking) return;
  if (const double room = platform::memory_at_hand(); bytes > room)
    throw DataError(
        "{} needs {:.2f} GB of memory, and {:.2f} GB are at hand; narrow `latitude`, `longitude`, `from` or `until`, "
        "or set `coarsen` or `average`",
        subject, bytes / 1e9, room / 1e9);
}

}  // namespace eofcast::io
