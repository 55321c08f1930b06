#include "core/random.hpp"

#include <cmath>
#include <numbers>

namespace eofcast {
namespace {

constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15;

std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

}  // namespace

Random Random::fork(std::uint64_t key) const {
  return Random(scramble(scramble(state_ - golden_gamma) + scramble(key + golden_gamma)));
}

Random Random::fork(std::string_view key) const {
  Random stream = fork(key.size());
  for (const unsigned char letter : key) stream = stream.fork(letter);
  return stream;
}

std::uint64_t Random::bits() { return scramble(state_ += golden_gamma); }

double Random::uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

// The bias of the remainder is below count / 2^64.
std::size_t Random::below(std::size_t count) { return bits() % count; }

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace eofcast
