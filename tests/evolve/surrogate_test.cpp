#include "evolve/surrogate.hpp"

#include <gtest/gtest.h>

namespace eofcast::evolve {
namespace {

TEST(Surrogate, CarriesWhatEachGeneDidToNewCombinations) {
  const std::vector<double> fitness{-1, 0, 0};
  const Surrogate surrogate({{0, 0}, {1, 0}, {0, 1}}, fitness);
  const Surrogate::Guess known = surrogate.at(std::vector{0.0, 0.0}), both = surrogate.at(std::vector{1.0, 1.0});
  EXPECT_NEAR(known.mean, -1, 0.2);
  EXPECT_GT(both.mean, 0.5);
  EXPECT_GT(both.deviation, known.deviation);
}

}  // namespace
}  // namespace eofcast::evolve
