#include "core/parallel.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "core/blas_memory.hpp"

namespace eofcast {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count < 2 || thread_count() == 1) {
    for (std::size_t index = 0; index < count; ++index) job(index);
    return;
  }
  // Isolation stops a thread that waits here from taking up an outer job, which could be a whole other network.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, job); });
}

void parallel_blocks(std::size_t count, std::size_t block, const std::function<void(std::size_t, std::size_t)>& job) {
  parallel_for((count + block - 1) / block,
               [&](std::size_t index) { job(index * block, std::min(block, count - index * block)); });
}

void with_threads(int threads, const std::function<void()>& work) {
  const int cores = tbb::info::default_concurrency();
  const int wanted = threads > 0 ? std::min(threads, cores) : cores;
  tbb::task_arena(std::max(1, reserve_blas_memory(wanted))).execute(work);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace eofcast
