#include "nn/order.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace eofcast::nn {

Order::Order(Rule rule, std::size_t samples, Random random)
    : rule_(rule), samples_(samples), random_(random), bits_(std::bit_width(std::max<std::size_t>(samples, 16) - 1)) {
  for (std::uint64_t& key : keys_) key = random.bits() | 1;
}

/// A Feistel network: a permutation of the numbers of `bits_` bits. Each round hashes one half into the other, by
/// the top bits of a product with a random odd key.
std::uint64_t Order::permute(std::uint64_t value) const {
  int low_bits = bits_ / 2, high_bits = bits_ - low_bits;
  std::uint64_t high = value >> low_bits, low = value - (high << low_bits);
  for (const std::uint64_t key : keys_) {
    high ^= (low ^ (key >> 8)) * key >> (64 - high_bits);
    std::swap(low, high);
    std::swap(low_bits, high_bits);
  }
  return high << low_bits | low;
}

std::size_t Order::operator[](std::size_t position) const {
  if (rule_ == Rule::sequential) return position;
  if (rule_ == Rule::drawn) return random_.fork(position).below(samples_);
  // Following a cycle until it comes back into range gives a permutation of that range.
  std::uint64_t sample = permute(position);
  while (sample >= samples_) sample = permute(sample);
  return sample;
}

}  // namespace eofcast::nn
