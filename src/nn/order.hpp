#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/random.hpp"

namespace eofcast::nn {

/// Which sample comes at each position of an epoch. It is worked out on demand, because a list of a large field's
/// samples would take more memory than the field.
class Order {
 public:
  static Order sequential() { return {Rule::sequential, 0, Random(0)}; }
  /// Positions below `samples` give each sample once.
  static Order shuffled(std::size_t samples, Random random) { return {Rule::shuffled, samples, random}; }
  /// Independent draws.
  static Order drawn(std::size_t samples, Random random) { return {Rule::drawn, samples, random}; }

  std::size_t operator[](std::size_t position) const;

 private:
  enum class Rule { sequential, shuffled, drawn };

  Order(Rule rule, std::size_t samples, Random random);
  std::uint64_t permute(std::uint64_t value) const;

  Rule rule_;
  std::size_t samples_;
  Random random_;
  int bits_;
  std::array<std::uint64_t, 6> keys_{};
};

}  // namespace eofcast::nn
