#include "evolve/selection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace eofcast::evolve {
namespace {

using std::size_t;

std::vector<size_t> every_member(size_t count) {
  std::vector<size_t> members(count);
  std::iota(members.begin(), members.end(), 0);
  return members;
}

auto fitter(std::span<const double> fitness) {
  return [fitness](size_t a, size_t b) {
    const auto worth = [&](size_t member) {
      return std::isfinite(fitness[member]) ? fitness[member] : -std::numeric_limits<double>::infinity();
    };
    return worth(a) != worth(b) ? worth(a) > worth(b) : a < b;
  };
}

std::vector<double> wheel_shares(std::span<const double> fitness) {
  std::vector<double> shares(fitness.size());
  std::ranges::transform(fitness, shares.begin(), [](double f) { return std::isfinite(f) && f > 0 ? f : 0; });
  if (std::ranges::max(shares) == 0)
    std::ranges::transform(fitness, shares.begin(), [](double f) { return std::isfinite(f) ? 1 : 0; });
  if (std::ranges::max(shares) == 0) std::ranges::fill(shares, 1);
  // Scaled so that their sum cannot overflow.
  const double largest = std::ranges::max(shares);
  for (double& share : shares) share /= largest;
  return shares;
}

}  // namespace

std::vector<size_t> ranking(std::span<const double> fitness) {
  std::vector<size_t> members = every_member(fitness.size());
  std::ranges::sort(members, fitter(fitness));
  return members;
}

std::vector<size_t> roulette(std::span<const double> fitness, size_t count, Random& random) {
  std::vector<double> wheel = wheel_shares(fitness);
  std::partial_sum(wheel.begin(), wheel.end(), wheel.begin());
  std::vector<size_t> drawn(count);
  for (size_t& member : drawn)
    member = std::upper_bound(wheel.begin(), wheel.end() - 1, random.uniform() * wheel.back()) - wheel.begin();
  return drawn;
}

std::vector<size_t> tournaments(std::span<const double> fitness, size_t count, size_t size, Random& random) {
  size = std::clamp<size_t>(size, 1, fitness.size());
  std::vector<size_t> members = every_member(fitness.size()), winners(count);
  for (size_t& winner : winners) {
    for (size_t i = 0; i < size; ++i) std::swap(members[i], members[i + random.below(members.size() - i)]);
    winner = *std::min_element(members.begin(), members.begin() + size, fitter(fitness));
  }
  return winners;
}

}  // namespace eofcast::evolve
