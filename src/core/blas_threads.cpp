#include "core/blas_threads.hpp"

#include <cblas.h>

#include <mutex>

#include "core/blas_memory.hpp"
#include "core/error.hpp"
#include "core/platform.hpp"

namespace eofcast {
namespace {

/// An OpenMP build of OpenBLAS obeys OpenMP's setting, of which each thread has its own. Which build is loaded is known
/// only at run time.
struct OpenMpSetting {
  int (*get)() = reinterpret_cast<int (*)()>(platform::loaded_function("omp_get_max_threads"));
  void (*set)(int) = reinterpret_cast<void (*)(int)>(platform::loaded_function("omp_set_num_threads"));
  bool applies = openblas_get_parallel() == OPENBLAS_OPENMP && get != nullptr && set != nullptr;
};

const OpenMpSetting& openmp() {
  static const OpenMpSetting setting;
  return setting;
}

/// Other builds have one setting for the process, which the first holder changes and the last puts back.
struct {
  std::mutex mutex;
  int holders = 0, threads_before = 1;
} shared_setting;

}  // namespace

OneBlasThread::OneBlasThread() {
  [[maybe_unused]] static const bool has_buffer = [] {
    if (reserve_blas_memory(1) > 0) return true;
    throw Error("out of memory: `ulimit -v` or `ulimit -d` leaves no room for linear algebra; allow at least 500 MB");
  }();
  if (openmp().applies) {
    openmp_threads_before_ = openmp().get();
    openmp().set(1);
    return;
  }
  const std::lock_guard lock(shared_setting.mutex);
  if (shared_setting.holders++ > 0) return;
  shared_setting.threads_before = openblas_get_num_threads();
  if (shared_setting.threads_before > 1) openblas_set_num_threads(1);
}

OneBlasThread::~OneBlasThread() {
  if (openmp().applies) {
    openmp().set(openmp_threads_before_);
    return;
  }
  const std::lock_guard lock(shared_setting.mutex);
  if (--shared_setting.holders == 0 && shared_setting.threads_before > 1)
    openblas_set_num_threads(shared_setting.threads_before);
}

}  // namespace eofcast
