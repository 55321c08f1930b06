#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "learn/network_setup.hpp"
#include "search/fixtures.hpp"
#include "study/search/genes.hpp"
#include "study/search/journal_line.hpp"
#include "study/search/setup.hpp"
#include "study/search/standings.hpp"
#include "study/search/strategy.hpp"
#include "support/expect.hpp"

namespace eofcast::search {
namespace {

using testing::fails_with;

const TaskShape shape{.training_rows = 1500, .leads = 26, .places = 5};

Settings completed(SearchSettings search, ModelSettings model = {}) {
  Settings settings{.model = std::move(model), .search = std::move(search)};
  settings.search = complete_search(settings, shape);
  settings.model = complete_model(model_for_search(settings), shape);
  return settings;
}

TEST(SearchSettings, ThePublishedPresetHasThePublishedFigures) {
  const Settings settings = completed({.method = "genetic", .preset = "published"});
  const SearchSettings& search = settings.search;
  EXPECT_EQ(std::tuple(search.population, search.generations, search.tournament, search.folds, search.epochs.at(0)),
            std::tuple(20, 20, 8, 3, 100));
  EXPECT_EQ(elites_of(search), 4U);
  EXPECT_EQ(search.mutation, 0.2);
  const ModelSettings& model = settings.model;
  EXPECT_EQ(model.kind, "lstm");
  EXPECT_EQ(std::tuple(model.epochs, model.batch, model.patience, model.members), std::tuple(1200, 64, 0, 1));
}

TEST(SearchSettings, CompletingTwiceChangesNothing) {
  for (const char* preset : {"", "published"}) {
    for (const char* kind : {"auto", "mlp"}) {
      const Settings once = completed({.method = "random", .preset = preset}, {.kind = kind});
      EXPECT_EQ(completed(once.search, once.model).search, once.search);
    }
  }
  EXPECT_EQ(completed({}).search, SearchSettings{});
}

TEST(SearchSettings, ALimitThatIsGivenIsTheOnlyOne) {
  EXPECT_EQ(completed({.method = "genetic", .generations = 500}).search.budget, 0);
  EXPECT_EQ(completed({.method = "genetic", .budget = 100}).search.generations, 1000);
}

TEST(SearchSettings, WhatTheModelSettlesOfTheForecastIsNotSearched) {
  const SearchSettings open = completed({.method = "genetic"}).search;
  EXPECT_EQ(open.kind.size(), 4U);
  for (const size_t values : {open.strategy.size(), open.window.size(), open.modes.size(), open.epochs.size()})
    EXPECT_EQ(values, 2U);
  const SearchSettings fixed =
      completed({.method = "genetic"}, {.kind = "tcn", .modes = 3, .window = 5, .strategy = "recursive", .epochs = 9})
          .search;
  EXPECT_EQ(fixed.kind, std::vector<std::string>{"tcn"});
  EXPECT_EQ(fixed.strategy, std::vector<std::string>{"recursive"});
  EXPECT_EQ(fixed.epochs, std::vector{9});
  EXPECT_TRUE(fixed.window.empty() && fixed.modes.empty());
}

TEST(SearchSettings, RefusesWhatCannotBeHonoured) {
  const auto refused = [](const char* fragment, const SearchSettings& search, const ModelSettings& model = {}) {
    return fails_with<UsageError>(fragment, [&] { completed(search, model); });
  };
  EXPECT_TRUE(refused("set search.method", {.population = 5}));
  EXPECT_TRUE(refused("found 'ridge'", {.method = "genetic"}, {.kind = "ridge"}));
  EXPECT_TRUE(refused("search.units must be [least, greatest]", {.method = "genetic", .units = {9, 3}}));
  EXPECT_TRUE(refused("found 3 values", {.method = "genetic", .units = {1, 2, 3}}));
  EXPECT_TRUE(refused("search.window is no part", {.method = "genetic", .preset = "published", .window = {2, 4}}));
  EXPECT_TRUE(refused("search.modes needs", {.method = "genetic", .modes = {2, 4}}, {.space = "cells"}));
  EXPECT_TRUE(refused("both limit the work", {.method = "genetic", .budget = 1, .minutes = 1}));
  EXPECT_TRUE(refused("search.periodic is for snapshots", {.method = "genetic", .periodic = true}));
  EXPECT_TRUE(refused("too few for a gap of 300", {.method = "genetic", .gap = 300}));
}

TEST(PublishedGenes, TheFirstGenerationHasThePublishedDistributions) {
  const Settings settings = completed({.method = "genetic", .preset = "published"});
  const Operators genes = published_genes(settings.search, settings.model);
  Random random(1);
  std::map<std::string, double> share;
  for (int i = 0; i < 4000; ++i) {
    const Genome genome = genes.draw(random);
    for (const std::string& name :
         {fmt::format("type {}", genome.block_type), fmt::format("blocks {}", genome.widths.size() - 2),
          fmt::format("units {}", genome.widths[0]), fmt::format("rate {}", genome.learning_rate), genome.activation,
          genome.initialiser, genome.optimiser})
      share[name] += 1.0 / 4000;
  }
  // Clipping at one standard deviation puts 16% on each bound.
  const std::map<std::string, double> expected{{"type 1", 0.25},      {"type 4", 0.25},     {"blocks 2", 1 / 7.0},
                                               {"blocks 8", 1 / 7.0}, {"units 40", 0.16},   {"units 160", 0.16},
                                               {"rate 0.0001", 0.16}, {"rate 0.01", 0.16},  {"leaky-relu", 1 / 3.0},
                                               {"sgd", 0.2},          {"uniform", 1 / 3.0}, {"adadelta", 0.2}};
  for (const auto& [name, value] : expected) EXPECT_NEAR(share[name], value, 0.025) << name;
}

int differing_genes(const Genome& a, const Genome& b) {
  return std::ranges::count(
      std::array{a.block_type == b.block_type, a.widths.size() == b.widths.size(), a.widths[0] == b.widths[0],
                 a.activation == b.activation, a.initialiser == b.initialiser, a.optimiser == b.optimiser,
                 a.learning_rate == b.learning_rate},
      false);
}

TEST(PublishedGenes, AMutationChangesOneGeneAndACrossingSwapsHalf) {
  const Settings settings = completed({.method = "genetic", .preset = "published"});
  const Operators genes = published_genes(settings.search, settings.model);
  const Genome mother{1, {40, 40, 40, 40}, "tanh", "uniform", "adam", 1e-3};
  const Genome father{2, {50, 50, 50, 50, 50}, "relu", "normal", "sgd", 1e-2};
  Random random(1);
  double swapped = 0;
  for (int i = 0; i < 400; ++i) {
    Genome mutant = mother, one = mother, other = father;
    genes.mutate(mutant, random);
    ASSERT_EQ(differing_genes(mutant, mother), 1);
    genes.cross(one, other, random);
    ASSERT_EQ(differing_genes(one, other), 7);
    ASSERT_EQ(differing_genes(one, mother), differing_genes(other, father));
    swapped += differing_genes(one, mother) / 400.0;
  }
  EXPECT_NEAR(swapped, 3.5, 0.25);

  const Settings never = completed({.method = "genetic", .preset = "published", .crossover = 0});
  Genome one = mother, other = father;
  published_genes(never.search, never.model).cross(one, other, random);
  EXPECT_EQ(one, mother);
}

TEST(FreeGenes, EveryOffspringIsWithinItsRangesAndCanBeBuilt) {
  const Settings settings = completed({.method = "genetic",
                                       .optimiser = {"adamax"},
                                       .units = {5, 20},
                                       .learning_rate = {0.00333, 0.00777},
                                       .window = {2, 5}},
                                      {.kind = "lstm", .modes = 4});
  const Operators genes = free_genes(settings.search, settings.model);
  Random random(1);
  Genome one = starting_genomes(settings, shape, {}).front();
  std::set<size_t> depths;
  bool uneven = false;
  for (int i = 0; i < 1000; ++i) {
    ASSERT_GE(std::ranges::min(one.widths), 5);
    ASSERT_LE(std::ranges::max(one.widths), 20);
    ASSERT_TRUE(one.learning_rate >= 0.00333 && one.learning_rate <= 0.00777);
    ASSERT_TRUE(one.window >= 2 && one.window <= 5);
    ASSERT_EQ(one.optimiser, "adamax");
    ASSERT_EQ(one.modes, settings.model.modes);
    ASSERT_NO_THROW(architecture_of(one.applied_to(settings.model), {.inputs = 1}).check());
    depths.insert(one.widths.size());
    uneven = uneven || one.widths.front() != one.widths.back();
    Genome other = genes.draw(random);
    genes.cross(one, other, random);
    genes.mutate(one, random);
  }
  EXPECT_EQ(depths, (std::set<size_t>{1, 2, 3, 4}));
  EXPECT_TRUE(uneven);
}

TEST(FreeGenes, TheStartingGenomeIsTheRecipesOwnModel) {
  const Settings settings =
      completed({.method = "genetic"}, {.kind = "mlp", .modes = 4, .layers = 5, .units = 200, .optimiser = "sgd"});
  EXPECT_EQ(starting_genomes(settings, shape, {}).front(), Genome::of(settings.model));
}

/// Each entry is a cost, and then the RMSE on each fold so far.
Standings standings_of(const std::vector<std::vector<double>>& entries) {
  Standings standings(2);
  for (const std::vector<double>& entry : entries) {
    const size_t index = standings.add({}, entry[0]);
    for (size_t i = 1; i < entry.size(); ++i) standings.record(index, entry[i] * entry[i]);
  }
  return standings;
}

using Indices = std::vector<size_t>;

TEST(Standings, TheBestQuarterGoOnAndNoneThatDiverged) {
  EXPECT_EQ(standings_of({{1, 5, 5}, {1, 4.6}, {1, 6}, {1, 4.5}, {1, HUGE_VAL}, {1, 4.7}}).promotions(),
            (Indices{3, 1}));
  EXPECT_EQ(standings_of({{1, 1, 1}, {1, 1.1}, {1, 1.2}}).promotions(), Indices{});
  EXPECT_EQ(standings_of({{1, 1, HUGE_VAL}, {1, 3}, {1, 9}}).promotions(), Indices{1});
  EXPECT_EQ(standings_of({{1, 5, 5}, {1, 1, HUGE_VAL}, {1, 6}}).leaders(3), (Indices{0, 2}));
  EXPECT_EQ(standings_of({{1, HUGE_VAL}, {1}}).contenders(3), Indices{});
}

TEST(Standings, OneThatIsFarBehindNeitherGoesOnNorBreeds) {
  const Standings standings = standings_of({{1, 1, 1}, {1, 2}, {1, 3}, {1, 4}, {1, 5}});
  EXPECT_EQ(standings.promotions(), Indices{});
  EXPECT_EQ(standings.contenders(3), Indices{0});
  EXPECT_EQ(standings.leaders(3), (Indices{0, 1, 2}));
}

TEST(Standings, OnlyALargeLeadInShortTrainingUnseatsTheChampion) {
  // The second fold cuts every error to a tenth, which is no merit of those that had it.
  const Standings standings = standings_of({{1, 5, 0.5}, {1, 6, 0.6}, {1, 4}});
  EXPECT_EQ(standings.leaders(3), (Indices{0, 2, 1}));
  EXPECT_EQ(standings.finishers(3), (Indices{0, 1}));
  EXPECT_EQ(standings_of({{1, 5, 0.5}, {1, 6, 0.6}, {1, 3}}).contenders(3), Indices{2});
}

TEST(Standings, LongerIsBetterIfEveryFoldGainsAndAllGainMuch) {
  const Standings gaining = standings_of({{1, 6, 0.6}, {1, 5, 0.5}, {1, 4}});
  EXPECT_EQ(gaining.still_gaining(), &gaining.candidates()[1]);
  EXPECT_EQ(standings_of({{1, 5, 4.8}, {1, 9, 5}}).still_gaining(), nullptr);
  for (const double last : {0.9, 1.1}) {
    Standings three(3);
    const size_t only = three.add({}, 1);
    for (const double error : {8.0, 1.0, last}) three.record(only, error);
    EXPECT_EQ(three.still_gaining() != nullptr, last < 1);
  }
}

const std::string print = "0123456789abcdef";
const Finished sample{{{3, {8, 16, 4}, "relu", "normal", "adamax", 0.0031, 0.25, 8, 5}, 2}, {0.1 + 0.2, 1.5e9, 640}};

TEST(JournalLine, FormatTwoIsPinned) {
  const std::string line = write_line(sample, print);
  EXPECT_EQ(
      line.substr(0, line.rfind(':')),
      R"({"format":2,"search":"0123456789abcdef","genome":{"kind":"lstm","strategy":"direct","window":8,"modes":5,)"
      R"("block_type":3,"widths":[8,16,4],"activation":"relu","initialiser":"normal","optimiser":"adamax",)"
      R"("learning_rate":0.0031,"weight_decay":0.25,"dropout":0.0,"epochs":1,"anneal":false,"patience":0,"rollout":1,)"
      R"("after_regression":false,"periodic":false},"fold":2,"repeat":0,"mse":0.30000000000000004,"work":1500000000.0,)"
      R"("steps":640,"check")");
  EXPECT_FALSE(read_former_line(line, {}));
}

TEST(JournalLine, FormatOneIsReadButStandsForNoTrial) {
  std::string line =
      R"({"format":1,"search":"0123456789abcdef","genome":{"block_type":3,"widths":[8,16,4],"activation":"relu",)"
      R"("initialiser":"normal","optimiser":"adamax","learning_rate":0.0031,"weight_decay":0.25,"window":8,"modes":5},)"
      R"("fold":2,"mse":0.30000000000000004,"work":1500000000.0,"steps":640,"check":"24c6906f8d3bc41a"})";
  const FormerTrial former = read_former_line(line, {}).value_or(FormerTrial{});
  EXPECT_EQ(former.finished.trial, sample.trial);
  EXPECT_EQ(former.finished.result, sample.result);
  EXPECT_FALSE(read_line(line, print));
  line[line.find("640")] = '7';
  EXPECT_FALSE(read_former_line(line, {}));
}

TEST(JournalLine, NumbersComeBackExactly) {
  Random random(1);
  for (int i = 0; i < 500; ++i) {
    Finished finished = sample;
    finished.trial.genome.learning_rate = random.uniform();
    finished.result.error = i == 0 ? HUGE_VAL : std::exp(100 * random.normal());
    const Finished back = read_line(write_line(finished, print), print).value_or(Finished{});
    ASSERT_EQ(back.trial, finished.trial);
    ASSERT_EQ(back.result, finished.result);
  }
}

TEST(JournalLine, NoDamagedOrForeignLineGivesAnotherResult) {
  const std::string line = write_line(sample, print);
  EXPECT_FALSE(read_line(line, "fedcba9876543210"));
  for (const char* other : {"null", "[1]", "{}", "\xff\xfe", R"({"format":2})"}) EXPECT_FALSE(read_line(other, print));
  for (size_t at = 0; at < line.size(); ++at) {
    ASSERT_FALSE(read_line(line.substr(0, at), print));
    std::string damaged = line;
    damaged[at] ^= 1;
    // A change in the seventeenth digit may leave the number as it was.
    if (const auto read = read_line(damaged, print)) {
      ASSERT_TRUE(read->trial == sample.trial && read->result == sample.result) << damaged;
    }
  }
}

}  // namespace
}  // namespace eofcast::search
