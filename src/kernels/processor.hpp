#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace eofcast::kernels {

/// The instruction set that the kernels use on this processor.
std::string instruction_set();

/// Runs `work` once with each instruction set that this build and this processor share. It is meant for tests: no
/// other thread may be using the kernels.
void for_each_instruction_set(const std::function<void()>& work);

/// While it lives, the calling thread treats denormal numbers as zero. Fading gradients are full of them, and many
/// processors take a hundred cycles for each.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  std::uint64_t saved_;
};

}  // namespace eofcast::kernels
