// Skill intervals, the verdict that rests on them, and the page that shows both.
#include <gtest/gtest.h>

#include "core/parallel.hpp"
#include "hindcasts.hpp"
#include "report/labels.hpp"
#include "report/report.hpp"
#include "verify/bootstrap.hpp"
#include "verify/thin.hpp"

namespace eofcast {
namespace {

using testing::contains;
using testing::Hindcasts;
using testing::whole_grid;

/// How often the interval holds zero, for two equally good forecasts whose errors last `overlap` issues.
double coverage_of_no_skill(size_t count, size_t overlap) {
  constexpr int trials = 400;
  int held = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Random random = Random(7).fork(trial);
    std::vector<verify::Losses> losses(count);
    for (const auto part : {&verify::Losses::forecast, &verify::Losses::reference}) {
      std::vector<double> shocks(count + overlap);
      for (double& shock : shocks) shock = random.normal();
      for (size_t i = 0; i < count; ++i) losses[i].*part = std::pow(std::reduce(&shocks[i], &shocks[i + overlap]), 2);
    }
    const auto interval = verify::bootstrap_skill(losses, overlap, random);
    held += interval && interval->lower <= 0 && interval->upper >= 0 ? 1 : 0;
  }
  return static_cast<double>(held) / trials;
}

TEST(Bootstrap, IntervalsHoldTheTruthAboutAsOftenAsTheySay) {
  for (const auto& [count, overlap] : {std::pair(28, 1), std::pair(22, 5), std::pair(228, 12)})
    EXPECT_NEAR(coverage_of_no_skill(count, overlap), 0.95, 0.04) << count << " issues";
}

TEST(Verdict, SaysHowFarAheadThereIsSkill) {
  const Verification result = Hindcasts{.correlation = {0.9f, 0.7f, 0, 0}}.score();
  EXPECT_TRUE(result.skilful);
  EXPECT_TRUE(contains(result.verdict, "is better than climatology"));
  EXPECT_TRUE(contains(result.verdict, "it beats both up to lead 2 of 4."));
  EXPECT_LT(result.score("model", "all", 1, "skill_climatology_lower"), 0.81);
  EXPECT_GT(result.score("model", "all", 1, "skill_climatology_upper"), 0.81);
}

TEST(Verdict, TellsATieFromALoss) {
  // One tie in twenty looks like a difference.
  int ties = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Verification result = Hindcasts{.persistence_correlation = 0.8f, .seed = seed}.score();
    ties += contains(result.verdict, "not distinguishable from persistence") ? 1 : 0;
  }
  EXPECT_GE(ties, 35);
  EXPECT_TRUE(contains(Hindcasts{.persistence_correlation = 0.98f}.score().verdict, "worse than persistence"));
}

TEST(Verdict, SaysPlainlyThatThereIsNoSkill) {
  const Verification result = Hindcasts{.correlation = {0.02f}}.score();
  EXPECT_FALSE(result.skilful);
  EXPECT_TRUE(contains(result.verdict, "no skill"));
  EXPECT_TRUE(contains(Hindcasts{.model = "climatology", .correlation = {0}}.score().verdict, "no skill"));
}

TEST(Verdict, ClaimsNothingFromFewCases) {
  const Verification result = Hindcasts{.issues = 5}.score();
  EXPECT_FALSE(result.skilful);
  EXPECT_TRUE(contains(result.verdict, "too few"));
  EXPECT_TRUE(contains(Hindcasts{.issues = 0}.score().verdict, "unknown"));
}

TEST(Scorer, GivesTheSameBitsAtAnyThreadCount) {
  std::vector<double> values[2];
  for (const int threads : {1, 2})
    with_threads(threads, [&] {
      for (const Score& row : Hindcasts{.space = whole_grid(90, 100), .issues = 9}.score().scores)
        values[threads - 1].push_back(row.value);
    });
  EXPECT_FALSE(values[0].empty());
  EXPECT_EQ(values[0], values[1]);
}

TEST(Thin, KeepsEachLocationWhereItWas) {
  const Space space = whole_grid(31, 50).subset(std::vector<size_t>{51, 52, 53, 55, 151, 152, 153, 700, 1549});
  const Thinned thinned = thin(space, 6);
  EXPECT_EQ(thinned.locations, (std::vector<size_t>{0, 2, 3, 4, 6}));
  const Grid& grid = thinned.space.grid;
  for (size_t i = 0; i < thinned.locations.size(); ++i) {
    EXPECT_EQ(grid.y.values.at(thinned.space.cells[i] / grid.columns()), space.latitude[thinned.locations[i]]);
    EXPECT_EQ(grid.x.values.at(thinned.space.cells[i] % grid.columns()), space.longitude[thinned.locations[i]]);
  }
}

Task task_on(const Space& space) {
  return {.target = {.series = {.variable = {.name = "sst"},
                                .time = TimeAxis::regular({}, {.months = 1}, 2),
                                .space = space,
                                .values = Matrix<float>(2, space.size())}}};
}

TEST(Report, StaysUnderTenMegabytes) {
  Hindcasts hindcasts{.space = whole_grid(300, 400), .issues = 2, .correlation = {0.8f, 0.5f}};
  const Verification scores = hindcasts.score();
  EXPECT_LT(scores.map_space.size(), hindcasts.space.size());
  const Task task = task_on(hindcasts.space);
  const std::vector maps(16, Exhibit{"Maps", "", Maps{hindcasts.space, "", {"a"}, Matrix<float>(1, 120'000)}});
  std::vector<Exhibit> exhibits = maps;
  exhibits.insert(exhibits.end(), maps.begin(), maps.end());
  const std::string page = render_report({.task = task,
                                          .verification = scores,
                                          .forecast = &hindcasts.forecast,
                                          .reference = &hindcasts.reference,
                                          .exhibits = exhibits});
  EXPECT_LT(page.size(), 10'000'000);
  EXPECT_TRUE(contains(page, "\"thinned\":true"));
}

TEST(Report, NamesStayText) {
  const std::string name = "</script><marquee>{{title}}\xff";
  Hindcasts hindcasts{.model = name, .space = Space::of_stations({name, "b"}), .issues = 9};
  const Verification scores = hindcasts.score();
  Task task = task_on(hindcasts.space);
  task.target.series.variable = {name, name, name};
  const std::string page = render_report({.title = name,
                                          .task = task,
                                          .verification = scores,
                                          .no_forecast = name,
                                          .exhibits = {{name, name, Table{{name}, {{name}}}}},
                                          .notes = {name},
                                          .recipe = name,
                                          .version = name});
  EXPECT_FALSE(contains(page, "<marquee"));
  EXPECT_TRUE(contains(page, "<h1>&lt;/script&gt;&lt;marquee&gt;{{title}}"));
  EXPECT_TRUE(contains(page, "hindcasts only"));
}

TEST(Report, NamesASeasonAcrossTheNewYearByBothYears) {
  const Input target{.season = Season{.first_month = 12, .length = 3}};
  for (const Date date : {Date{1999, 12}, Date{2000, 2}})
    EXPECT_TRUE(contains(report::valid_label(to_instant(date, Calendar::standard), target), " 1999/00"));
}

TEST(Report, TimeRunsForwardInAModelCalendar) {
  const auto at = [](Date date) { return report::browser_time(to_instant(date, Calendar::day360), Calendar::day360); };
  EXPECT_LT(at({2001, 2, 30}), at({2001, 3, 1}));
  EXPECT_EQ(at({2001, 1, 1}), to_instant({2001, 1, 1}, Calendar::standard));
}

}  // namespace
}  // namespace eofcast
