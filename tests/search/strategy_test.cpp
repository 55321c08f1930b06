// How the searches steer, with judges that train nothing.

#include "study/search/strategy.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "search/fixtures.hpp"
#include "study/search/genes.hpp"

namespace eofcast::search {
namespace {

using namespace eofcast::testing;

/// Trains nothing: the error is a bowl around one learning rate, width and optimiser.
struct Bowl : Judge {
  static double error_of(const Genome& genome) {
    return 1 + std::pow(std::log(genome.learning_rate / 0.005), 2) + std::pow(std::log(genome.widths[0] / 60.0), 2) +
           (genome.optimiser == "adamax" ? 0 : 1) + (genome.initialiser == "normal" ? 0 : 1) +
           0.1 * genome.widths.size();
  }

  size_t folds() const override { return 3; }
  Result run(const Trial& trial, Monitor& /*monitor*/) const override { return {error_of(trial.genome), 1, 1}; }
  double planned_work(const Trial& /*trial*/) const override { return 1; }
  size_t parameter_count(const Genome& /*genome*/) const override { return 0; }
  double speed() const override { return 1; }
};

struct Searched {
  Course course;
  std::vector<Finished> trials;
  double work = 0;
};

Searched search_in(const Judge& judge, SearchSettings search, std::uint64_t seed = 1) {
  Settings settings = small_search();
  settings.model.epochs.reset();
  settings.search = std::move(search);
  settings.seed = seed;
  settings = complete(settings, small_ocean());
  Monitor monitor;
  Followers nobody(nullptr, "");
  Trials trials(judge, "", nullptr, nobody, monitor);
  const Genome start = Genome::of(settings.model);
  Course course = settings.search.published()
                      ? published_search(settings, {}, trials)
                      : halving_search(settings, {within_ranges(start, settings.search, settings.model)}, trials);
  return {std::move(course), trials.finished(), trials.work()};
}

Course course_in_bowl(const char* preset, const char* method, std::uint64_t seed, const Judge& bowl = Bowl()) {
  return search_in(bowl, {.method = method, .preset = preset, .population = 20, .generations = 15}, seed).course;
}

/// By the genes that the bowl reads.
bool is_start(const Genome& genome) {
  return genome.widths == std::vector{6} && genome.learning_rate == 2e-3 && genome.optimiser == "adam" &&
         genome.initialiser == "glorot-normal";
}

TEST(Search, ALeadThatWasLuckDoesNotWin) {
  // The starting model is truly the best, by far less than luck moves the first trials.
  struct Lottery final : Bowl {
    Result run(const Trial& trial, Monitor& /*monitor*/) const override {
      const bool start = is_start(trial.genome);
      const double luck = trial.repeat > 0 || start ? 1 : Random(1).fork(genome_text(trial.genome)).uniform(0.8, 1.2);
      return {(start ? 1 : 1.01) * luck, 1, 1};
    }
  };
  const Course course = course_in_bowl("halving", "genetic", 1, Lottery());
  EXPECT_EQ(course.winner.value_or(Genome{}).widths, std::vector{6});
  EXPECT_EQ(course.error, 1);
}

TEST(Search, WhereLongerIsBetterTheWinnerTrainsLongest) {
  struct Learning final : Bowl {
    Result run(const Trial& trial, Monitor& /*monitor*/) const override {
      return {error_of(trial.genome) / std::pow(3, trial.fold) / std::pow(trial.genome.epochs, 0.01), 1, 1};
    }
  };
  EXPECT_EQ(course_in_bowl("halving", "genetic", 1, Learning()).winner.value_or(Genome{}).epochs, 4 * 80);
}

TEST(Search, WhereLongerIsBetterNobodyLeadsByItsEpochs) {
  struct Learning final : Bowl {
    Result run(const Trial& trial, Monitor& /*monitor*/) const override {
      return {error_of(trial.genome) / std::pow(3, trial.fold) / trial.genome.epochs, planned_work(trial), 1};
    }
    double planned_work(const Trial& trial) const override { return trial.genome.epochs; }
  };
  const Searched searched = search_in(Learning(), {.method = "genetic", .population = 6, .generations = 10});
  std::vector<int> epochs;
  for (const auto& [trial, result] : searched.trials)
    if (trial.fold == 0) epochs.push_back(trial.genome.epochs);
  ASSERT_EQ(epochs.size(), 60U);
  // The first generation was drawn before that was known, and sets the pace for the rest.
  const std::span<const int> later = std::span(epochs).subspan(18);
  EXPECT_EQ(std::ranges::min(later), std::ranges::max(later));
}

TEST(Search, ANetworkThatOnlyLearnsSoonerDoesNotPushTheStartOutOfTheFinal) {
  struct Sprinters final : Bowl {
    Result run(const Trial& trial, Monitor& /*monitor*/) const override {
      const bool start = is_start(trial.genome) && trial.genome.weight_decay == 0.1;
      return {(start ? trial.genome.epochs == 4 * 80 ? 0.1 : 1 : 0.9) / std::pow(3, trial.fold), 1, 1};
    }
  };
  const Genome winner = course_in_bowl("halving", "random", 1, Sprinters()).winner.value_or(Genome{});
  EXPECT_TRUE(is_start(winner));
  EXPECT_EQ(winner.epochs, 4 * 80);
}

TEST(Search, WorkThatEarlyStoppingSavesGoesToMoreCandidates) {
  struct Quick final : Bowl {
    double planned_work(const Trial& trial) const override { return 10 * std::pow(3, trial.fold); }
    Result run(const Trial& trial, Monitor& /*monitor*/) const override {
      return {error_of(trial.genome), planned_work(trial) / 10, 1};
    }
  };
  constexpr double budget = 900;
  const double work = search_in(Quick(), {.method = "genetic", .budget = budget / 1e12}).work;
  // Seven tenths are for the generations.
  EXPECT_GT(work, 0.65 * budget);
  EXPECT_LE(work, budget);
}

TEST(Search, BreedingBeatsChanceWhereThereIsASlopeToFollow) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Course bred = course_in_bowl("halving", "genetic", seed), drawn = course_in_bowl("halving", "random", seed);
    EXPECT_LT(bred.error, drawn.error);
    EXPECT_LT(drawn.error, drawn.starting_error);
  }
}

// Its large tournaments make a population alike within a few generations, so its best is no better than chance's.
TEST(Search, ThePublishedOneKeepsItsBestAndPullsTheRestTowardIt) {
  const auto median = [](std::vector<double> errors) {
    std::ranges::sort(errors);
    return errors[errors.size() / 2];
  };
  const auto bred = course_in_bowl("published", "genetic", 1).generations;
  ASSERT_EQ(bred.size(), 15U);
  for (size_t i = 1; i < bred.size(); ++i) EXPECT_LE(std::ranges::min(bred[i]), std::ranges::min(bred[i - 1]));
  EXPECT_LE(median(bred.back()), std::ranges::min(bred.front()));
  EXPECT_LT(median(bred.back()), median(course_in_bowl("published", "random", 1).generations.back()));
}

}  // namespace
}  // namespace eofcast::search
