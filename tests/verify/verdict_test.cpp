// Skill intervals, the verdict that rests on them, and the page that shows both.
#include <gtest/gtest.h>

#include "core/parallel.hpp"
#include "hindcasts.hpp"
#include "report/labels.hpp"
#include "report/report.hpp"
#include "verify/bootstrap.hpp"
#include "verify/thin.hpp"
#include "verify/verdict.hpp"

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
    const auto interval = verify::skill_interval(losses, overlap);
    held += interval && interval->lower <= 0 && interval->upper >= 0 ? 1 : 0;
  }
  return static_cast<double>(held) / trials;
}

TEST(SkillInterval, IntervalsHoldTheTruthAboutAsOftenAsTheySay) {
  for (const auto& [count, overlap] : {std::pair(28, 1), std::pair(22, 5), std::pair(228, 12)})
    EXPECT_NEAR(coverage_of_no_skill(count, overlap), 0.95, 0.04) << count << " issues";
}

/// How often a forecast is found better than climatology, when `draw` gives the two errors of each issue in turn.
template <class Draw>
double share_found_better(size_t count, Draw draw) {
  constexpr int trials = 4000;
  Random random(11);
  int found = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<verify::Losses> losses(count);
    for (verify::Losses& issue : losses) {
      const auto [forecast, reference] = draw(random);
      issue = {forecast * forecast, reference * reference};
    }
    found += verify::skill_interval(losses, 1).value_or(verify::SkillInterval{}).lower > 0 ? 1 : 0;
  }
  return static_cast<double>(found) / trials;
}

TEST(SkillInterval, FindsSkillInAShortRecordAndSeldomInNoise) {
  const auto forecast = [](double signal, double noise) {
    return [=](Random& random) {
      const double rest = random.normal(), known = signal * random.normal();
      return std::pair(rest + noise * random.normal(), rest + known);
    };
  };
  // A signal of 1.29 makes a correlation of 0.79.
  EXPECT_GT(share_found_better(23, forecast(1.29, 0)), 0.7);
  EXPECT_LT(share_found_better(23, forecast(0.4, 0.4)), 0.04);
  EXPECT_LT(share_found_better(23, forecast(0, 0.15)), 0.025);
  std::pair errors(0.0, 0.0);
  const auto lasting = [&](Random& random) {
    return errors = {0.9 * errors.first + random.normal(), 0.9 * errors.second + random.normal()};
  };
  EXPECT_LT(share_found_better(200, lasting), 0.04);
}

TEST(SkillInterval, OneGreatYearWellForecastDoesNotHideSkill) {
  // Squared errors of the tutorial's 23 springs, one of which has 40% of climatology's.
  const std::vector<verify::Losses> losses = {
      {1.29, 0.13}, {0.75, 0},    {0.01, 0.2},  {0.4, 2.87},  {0, 0.39},    {0.05, 0.14},  {0.06, 0.33}, {0.31, 2.84},
      {0.31, 0.05}, {0.04, 0.17}, {0.09, 0.02}, {0.77, 2.15}, {0.14, 0.69}, {1.12, 11.48}, {0.38, 1.66}, {0.67, 1.5},
      {0.13, 0.3},  {0.07, 0.24}, {0.15, 1.09}, {0.31, 0},    {0.04, 0},    {0.09, 0.61},  {0.23, 0.03}};
  EXPECT_NEAR(verify::skill_interval(losses, 1).value_or(verify::SkillInterval{}).lower, 0.29, 0.01);
}

TEST(Verdict, SaysHowFarAheadThereIsSkill) {
  const Verification result = Hindcasts{.correlation = {0.9f, 0.7f, 0, 0}}.score();
  EXPECT_TRUE(result.skilful);
  EXPECT_TRUE(contains(result.verdict, "is better than climatology"));
  EXPECT_TRUE(contains(result.verdict, "it beats both up to lead 2 of 4; its 80% intervals cover only 58%"));
  EXPECT_LT(result.score("model", "all", 1, "skill_climatology_lower"), 0.81);
  EXPECT_GT(result.score("model", "all", 1, "skill_climatology_upper"), 0.81);
}

TEST(Verdict, TellsATieFromALoss) {
  // One tie in twenty looks like a difference.
  int ties = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Verification result = Hindcasts{.persistence_correlation = 0.8f, .seed = seed}.score();
    ties += contains(result.verdict, "than persistence") ? 0 : 1;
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

TEST(Verdict, CallsAnUnprovenGainUnproven) {
  const auto verdict = [](double skill) {
    Verification result{.model = "m", .issues = 20, .leads = 1};
    for (const std::string metric : {"skill_climatology", "skill_persistence"})
      for (const auto& [part, value] : {std::pair("", skill), {"_lower", -0.1}, {"_upper", 0.8}})
        result.scores.push_back({"m", "all", 0, metric + part, value});
    result.scores.push_back({"m", "all", 0, "rmse", 1});
    verify::pass_verdict(result, {});
    EXPECT_FALSE(result.skilful);
    return result.verdict;
  };
  EXPECT_TRUE(contains(verdict(0.36), "Skill is unproven"));
  EXPECT_TRUE(contains(verdict(0.36), "ahead of persistence by a margin that could be luck (RMSE 20% lower)"));
  for (const double skill : {0.02, 0.0, -0.05}) EXPECT_TRUE(contains(verdict(skill), "show no skill"));
}

/// The verdict on a forecast of two leads that surely beats climatology, but for the scores that are given.
Verification verdict_with(std::vector<Score> scores) {
  Verification result{.model = "m", .issues = 20, .scores = std::move(scores), .leads = 2};
  for (const int lead : {0, 1, 2})
    for (const auto& [metric, value] : {std::pair("rmse", 1.0),
                                        {"coverage_80", 0.75},
                                        {"skill_climatology", 0.5},
                                        {"skill_climatology_lower", 0.3},
                                        {"skill_persistence", 0},
                                        {"skill_persistence_lower", -20},
                                        {"skill_persistence_upper", 0.1}})
      result.scores.push_back({"m", "all", lead, metric, value});
  verify::pass_verdict(result, {});
  return result;
}

TEST(Verdict, NeverHidesALargeLoss) {
  EXPECT_TRUE(verdict_with({}).skilful);
  const Verification behind = verdict_with({{"m", "all", 0, "skill_persistence", 1 - 1.65 * 1.65}});
  EXPECT_FALSE(behind.skilful);
  EXPECT_TRUE(behind.verdict.starts_with("The forecast is far behind persistence"));
  EXPECT_TRUE(contains(behind.verdict, "behind persistence by a margin that could be luck (RMSE 65% higher)"));
  EXPECT_FALSE(verdict_with({{"persistence", "all", 0, "rmse", 0}}).skilful);
  EXPECT_TRUE(contains(verdict_with({{"m", "all", 1, "skill_persistence", -3}}).verdict,
                       "at lead 1 it is far behind persistence (RMSE 100% higher)"));
}

TEST(Verdict, NamesIntervalsThatMissTooOften) {
  EXPECT_FALSE(contains(verdict_with({}).verdict, "intervals"));
  EXPECT_TRUE(contains(verdict_with({{"m", "all", 0, "coverage_80", 0.48}}).verdict, "intervals cover only 48%"));
  EXPECT_TRUE(
      contains(verdict_with({{"m", "all", 2, "coverage_80", 0.55}}).verdict, "55% of the observations at lead 2"));
}

TEST(Verdict, CountsObservationsAtPlacesWithNoPast) {
  Scorer scorer({.model = "m", .space = Space::of_stations({"a", "b", "c", "d", "e"})});
  const auto row = [](std::vector<float> values) { return Matrix<float>(1, 5, std::move(values)); };
  constexpr float none = missing_value;
  Forecast forecast;
  forecast.field.mean = row({1, none, none, 1, none});
  scorer.add({forecast, {.climatology = row({0, none, 0, none, 0})}, row({2, 2, 2, 2, none})});
  EXPECT_TRUE(contains(scorer.finish().verdict, "50.0% of the observations had no forecast"));
  EXPECT_TRUE(contains(scorer.finish().verdict, "25.0% of the observations had no climatology"));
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

TEST(Report, ShowsTheSumOfARateAsAnAmount) {
  Hindcasts hindcasts{.issues = 9};
  Task task = task_on(hindcasts.space);
  task.target.series.variable = {"precip", "mm/day"};
  task.target.season = Season{};
  task.target.statistic = Statistic::sum;
  const std::string page = render_report({.task = task, .verification = hindcasts.score()});
  EXPECT_TRUE(contains(page, "\"units\":\"mm\""));
  EXPECT_FALSE(contains(page, "mm/day"));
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
