#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"

/// Choosing members by fitness. Higher is fitter, a fitness that is not finite loses to every finite one, and a tie
/// goes to the earlier member.
namespace eofcast::evolve {

/// Every member, from the fittest down.
std::vector<std::size_t> ranking(std::span<const double> fitness);

/// `count` draws, each with a chance in proportion to fitness. If no fitness is positive, the finite ones have
/// equal chances.
std::vector<std::size_t> roulette(std::span<const double> fitness, std::size_t count, Random& random);

/// The winners of `count` tournaments, each among `size` distinct members, or among all if there are fewer.
std::vector<std::size_t> tournaments(std::span<const double> fitness, std::size_t count, std::size_t size,
                                     Random& random);

}  // namespace eofcast::evolve
