#pragma once

#include <cstddef>
#include <functional>

namespace eofcast {

/// Calls job(0) ... job(count - 1), in any order and on any thread. Calls may nest. An exception passes through.
/// For the same bits at any thread count, each job writes only its own results, and sums run in index order after.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job);

/// Calls job(first, size) on consecutive blocks of at most `block` items.
void parallel_blocks(std::size_t count, std::size_t block, const std::function<void(std::size_t, std::size_t)>& job);

/// Runs `work` with at most `threads` threads; 0 means every core.
void with_threads(int threads, const std::function<void()>& work);

/// The threads that `parallel_for` may use here. Results must never depend on it.
int thread_count();

}  // namespace eofcast
