#include "kernels/processor.hpp"

#include <hwy/targets.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace eofcast::kernels {
namespace {

#if defined(__SSE__)
constexpr std::uint64_t flush_bits = 0x8040;  // "flush to zero" and "denormals are zero" of MXCSR
std::uint64_t control() { return _mm_getcsr(); }
void set_control(std::uint64_t bits) { _mm_setcsr(bits); }
#elif defined(__aarch64__)
constexpr std::uint64_t flush_bits = 1U << 24;  // "flush to zero" of FPCR
std::uint64_t control() {
  std::uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void set_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#else
constexpr std::uint64_t flush_bits = 0;
std::uint64_t control() { return 0; }
void set_control(std::uint64_t /*bits*/) {}
#endif

struct OnlyTarget {
  explicit OnlyTarget(std::int64_t target) { hwy::SetSupportedTargetsForTest(target); }
  ~OnlyTarget() { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace

std::string instruction_set() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

void for_each_instruction_set(const std::function<void()>& work) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const OnlyTarget only(target);
    work();
  }
}

FlushDenormals::FlushDenormals() : saved_(control()) { set_control(saved_ | flush_bits); }
FlushDenormals::~FlushDenormals() { set_control(saved_); }

}  // namespace eofcast::kernels
