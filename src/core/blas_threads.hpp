#pragma once

namespace eofcast {

/// OpenBLAS gives other bits on two threads than on one. While this lives, it does the calling thread's work on that
/// thread alone. Afterwards it is set as before, since the host program, such as NumPy, may share it.
class OneBlasThread {
 public:
  /// Throws `Error` if a limit on memory leaves no room for OpenBLAS.
  OneBlasThread();
  ~OneBlasThread();
  OneBlasThread(const OneBlasThread&) = delete;
  OneBlasThread& operator=(const OneBlasThread&) = delete;

 private:
  int openmp_threads_before_ = 0;
};

}  // namespace eofcast
