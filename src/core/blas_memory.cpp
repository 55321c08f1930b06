#include "core/blas_memory.hpp"

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <vector>

#include "core/platform.hpp"

// OpenBLAS exports these, but has no header for them. It keeps a freed buffer for the next call.
extern "C" void* blas_memory_alloc(int position);
extern "C" void blas_memory_free(void* buffer);

namespace eofcast {
namespace {

/// OpenBLAS's buffer on x86-64, which is its largest, and a little for its bookkeeping.
constexpr std::size_t buffer_bytes = std::size_t{129} << 20;
/// A further thread also takes a stack and a heap of its own, and the data need room more than the run needs speed.
constexpr std::size_t buffers_free_per_thread = 4;

}  // namespace

int reserve_blas_memory(int threads) {
  if (!platform::address_space_is_limited()) return threads;
  static std::mutex mutex;
  static std::size_t reserved = 0;
  const std::lock_guard lock(mutex);
  const auto wanted = static_cast<std::size_t>(threads);
  if (wanted <= reserved) return threads;
  std::vector<void*> buffers;
  while (buffers.size() < wanted &&
         (buffers.size() < reserved ||
          platform::can_map(buffer_bytes * std::max<std::size_t>(1, buffers_free_per_thread * buffers.size()))))
    buffers.push_back(blas_memory_alloc(0));
  std::ranges::for_each(buffers, blas_memory_free);
  reserved = buffers.size();
  return static_cast<int>(reserved);
}

}  // namespace eofcast
