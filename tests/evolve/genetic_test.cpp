#include "evolve/genetic.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/expect.hpp"

namespace eofcast::evolve {
namespace {

using Bits = std::uint32_t;

Genetic<Bits> counting_ones(const GeneticOptions& options, std::uint64_t seed) {
  return {{.draw = [](Random& random) { return static_cast<Bits>(random.bits()); },
           .cross =
               [](Bits& a, Bits& b, Random& random) {
                 const Bits swapped = (a ^ b) & static_cast<Bits>(random.bits());
                 a ^= swapped;
                 b ^= swapped;
               },
           .mutate = [](Bits& bits, Random& random) { bits ^= 1U << random.below(32); }},
          options,
          Random(seed)};
}

void step(Genetic<Bits>& search) {
  std::vector<double> fitness;
  for (const Bits bits : search.ask()) fitness.push_back(std::exp(std::popcount(bits)));
  search.tell(fitness);
}

TEST(Genetic, ReachesTheOptimumAndNeverLosesItsBest) {
  for (const Selection selection : {Selection::roulette, Selection::tournament}) {
    auto search = counting_ones({.elites = 4, .selection = selection, .mutation = 0.5}, 1);
    EXPECT_EQ(search.ask().size(), 20);
    double best = 0;
    while (search.generation() < 60) {
      step(search);
      EXPECT_GE(search.best_fitness(), best);
      best = search.best_fitness();
      EXPECT_EQ(search.ask().size(), 16);
      EXPECT_EQ(search.members().size(), 20);
    }
    EXPECT_EQ(search.best(), ~Bits{0});
  }
}

TEST(Genetic, TheSeedDecidesTheRun) {
  const auto run = [](std::uint64_t seed) {
    auto search = counting_ones({}, seed);
    while (search.generation() < 3) step(search);
    return search.members();
  };
  EXPECT_EQ(run(1), run(1));
  EXPECT_NE(run(1), run(2));
}

TEST(Genetic, RefusesBadUse) {
  using testing::fails_with;
  EXPECT_TRUE(fails_with<UsageError>("4 elites", [] { counting_ones({.population = 4, .elites = 4}, 1); }));
  auto search = counting_ones({}, 1);
  search.ask();
  EXPECT_TRUE(fails_with<Error>("20 members, found 3", [&] { search.tell(std::vector<double>(3)); }));
}

TEST(Selection, RouletteDrawsInProportionAndNeverANonFiniteFitness) {
  Random random(1);
  const auto drawn = roulette(std::vector<double>{NAN, 1, INFINITY, 3, NAN}, 4000, random);
  EXPECT_NEAR(std::ranges::count(drawn, 3), 3000, 100);
  EXPECT_EQ(std::ranges::count(drawn, 1) + std::ranges::count(drawn, 3), 4000);
}

TEST(Selection, TournamentsHoldDistinctMembers) {
  Random random(1);
  const std::vector<double> fitness = {-4, INFINITY, -1, -2, NAN};
  EXPECT_EQ(ranking(fitness), (std::vector<std::size_t>{2, 3, 0, 1, 4}));
  // Four distinct members of five always include one of the best two, and the best four times in five.
  const auto winners = tournaments(fitness, 1000, 4, random);
  EXPECT_EQ(std::ranges::count(winners, 2) + std::ranges::count(winners, 3), 1000);
  EXPECT_NEAR(std::ranges::count(winners, 2), 800, 50);
}

}  // namespace
}  // namespace eofcast::evolve
