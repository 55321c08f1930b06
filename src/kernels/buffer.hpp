#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace eofcast::kernels {

/// Uninitialised floats that start on a cache line, so that no whole vector straddles two.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : values_(new (alignment) float[size]), size_(size) {}

  float* data() const { return values_.get(); }
  std::size_t size() const { return size_; }
  std::span<float> span() const { return {data(), size_}; }

 private:
  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(float* values) const { ::operator delete[](values, alignment); }
  };

  std::unique_ptr<float, Free> values_;
  std::size_t size_ = 0;
};

}  // namespace eofcast::kernels
