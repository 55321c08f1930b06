#pragma once

namespace eofcast {

/// OpenBLAS maps a large buffer for each thread that calls it, and tries for ever if a limit on memory denies it.
/// Under such a limit, this has it take its buffers now. Returns how many of the threads have one, which may be none.
int reserve_blas_memory(int threads);

}  // namespace eofcast
