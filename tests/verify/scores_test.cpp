// The expected values are those of xskillscore 0.0.29 and scores 2.7.0, as printed by reference_values.py, which
// builds the same case: 36 monthly issues, 2 leads, 5 places of unequal weight, and gaps that differ by lead.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <set>

#include "core/error.hpp"
#include "support/expect.hpp"
#include "verify/distribution.hpp"
#include "verify/metrics.hpp"
#include "verify/scorer.hpp"

namespace eofcast {
namespace {

struct Point {
  long issue, lead, place;

  double noise(long stream) const {
    const long key = stream * 7919 + issue * 613 + lead * 389 + place * 151;
    return static_cast<double>(key * key % 1009) / 1009 - 0.5;
  }
  double normal() const { return 3.0 + static_cast<double>(place); }
  double observed() const { return (issue + 2 * place) % (7 - 3 * lead) != 0 ? normal() + 2 * noise(1) : NAN; }
  double mean() const { return normal() + noise(1) + noise(2) + 0.1; }
  double quantile(double z) const { return mean() + z * (0.5 + 0.4 * noise(4)); }
  double below() const { return 0.05 + 0.1 * std::floor(2.49 * (1 - noise(1) + noise(5))); }
  double above() const { return 0.05 + 0.1 * std::floor(2.49 * (1 + noise(1) + noise(6))); }
};

struct Issue {
  long number;
  Forecast forecast = {};
  Reference reference = {};
  Matrix<float> in_modes = {};

  Matrix<float> field(const std::function<double(Point)>& value) const {
    Matrix<float> result(2, 5);
    for (long lead = 0; lead < 2; ++lead)
      for (long place = 0; place < 5; ++place) result(lead, place) = static_cast<float>(value({number, lead, place}));
    return result;
  }
};

ScorerSetup fixed_setup(const std::string& model = "model") {
  ScorerSetup setup{.model = model,
                    .variable = {.name = "precip", .units = "mm"},
                    .space = Space::of_stations({"a", "b", "c", "d", "e"}),
                    .indices = {{"box", {1, 2}}},
                    .leads = 2,
                    .settings = {.tolerance = 0.25}};
  setup.space.weight = {1, 2, 3, 1, 2};
  return setup;
}

/// Scores the fixed case, after `change` has added to each issue.
Verification score(const std::function<void(Issue&)>& change = {}, const ScorerSetup& setup = fixed_setup()) {
  Scorer scorer(setup);
  for (int number = 0; number < 36; ++number) {
    Issue issue{number};
    issue.forecast = {.init = add_months(0, number, Calendar::standard), .field = {issue.field(&Point::mean)}};
    issue.reference = {issue.field(&Point::normal),
                       issue.field([](Point at) { return at.normal() + at.noise(1) + 2 * at.noise(3); }),
                       issue.field([](Point at) { return at.normal() - 0.3; }),
                       issue.field([](Point at) { return at.normal() + 0.3; })};
    if (change) change(issue);
    scorer.add({issue.forecast, issue.reference, issue.field(&Point::observed), issue.in_modes});
  }
  return scorer.finish();
}

void add_interval(Issue& issue) {
  issue.forecast.field.lower = issue.field([](Point at) { return at.quantile(-1.2815516); });
  issue.forecast.field.upper = issue.field([](Point at) { return at.quantile(1.2815516); });
}

void add_terciles(Issue& issue) {
  issue.forecast.terciles = {issue.field(&Point::below),
                             issue.field([](Point at) { return 1 - at.below() - at.above(); }),
                             issue.field(&Point::above)};
}

constexpr double close = 5e-6;

void expect_by_lead(const Verification& result, const std::string& metric, const std::vector<double>& expected,
                    const std::string& region = "all") {
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_NEAR(result.score("model", region, static_cast<int>(i + 1), metric), expected[i], close) << metric;
}

void expect_start(const std::vector<double>& found, const std::vector<double>& expected) {
  ASSERT_GE(found.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(found[i], expected[i], close) << i;
}

const Matrix<float>& map_of(const Verification& result, const std::string& metric) {
  for (const ScoreMap& map : result.maps)
    if (map.metric == metric) return map.values;
  throw Error("no map of {}", metric);
}

TEST(Scores, ErrorsAgreeWithXskillscore) {
  const Verification result = score();
  expect_by_lead(result, "rmse", {0.430480, 0.464804});
  EXPECT_NEAR(result.score("model", "all", 0, "rmse"), 0.447971, close);
  expect_by_lead(result, "mae", {0.353387, 0.381804});
  expect_by_lead(result, "bias", {0.061712, 0.097781});
  expect_by_lead(result, "acc", {0.690415, 0.665624});
  expect_by_lead(result, "skill_climatology", {0.465996, 0.419692});
  expect_by_lead(result, "skill_persistence", {0.573097, 0.497723});
  expect_by_lead(result, "mean_relative_error", {0.075692, 0.080445});
  expect_by_lead(result, "relative_accuracy", {0.931747, 0.924718});
  expect_by_lead(result, "within_tolerance", {0.431655});
  expect_by_lead(result, "rmse", {0.392332, 0.393222}, "box");
  expect_by_lead(result, "acc", {0.615236, 0.714973}, "box");
  EXPECT_NEAR(result.score("persistence", "all", 1, "rmse"), 0.430480 / std::sqrt(1 - 0.573097), close);
  EXPECT_EQ(result.score("climatology", "all", 1, "acc"), 0);

  std::vector<double> january;
  for (const auto& [month, row] : result.by_start_month)
    if (month == 1 && row.region == "all" && row.metric == "rmse" && row.lead > 0) january.push_back(row.value);
  expect_start(january, {0.389915, 0.315219});
}

TEST(Scores, AMeanAloneHasNoProbabilisticScores) {
  const Verification result = score();
  for (const char* metric : {"crps", "coverage_80", "rpss", "roc_area_above", "rmse_dynamics"})
    EXPECT_TRUE(std::isnan(result.score("model", "all", 1, metric))) << metric;
  EXPECT_GT(result.score("model", "all", 1, "2afc"), 0.7);
  EXPECT_TRUE(result.diagrams[0].ranks.empty());
}

TEST(Scores, AnIntervalImpliesADistribution) {
  const Verification result = score(add_interval);
  expect_by_lead(result, "crps", {0.250192});
  expect_by_lead(result, "coverage_80", {0.802158});
  const std::vector<double>& tenths = result.diagrams[1].ranks;
  EXPECT_NEAR(tenths.at(0) + tenths.at(9), 1 - 0.802158, close);
  EXPECT_GT(result.score("model", "all", 1, "rpss"), 0.1);
}

TEST(Scores, ASkewedIntervalKeepsItsMeanAndBounds) {
  const verify::SplitNormal skewed(1, 0.105f, 2.303f);
  EXPECT_NEAR(skewed.below(0.105f), 0.1, 1e-4);
  EXPECT_NEAR(skewed.below(2.303f), 0.9, 1e-4);
  for (const float observed : {0.2f, 3.f}) {
    double mean = -10, crps = 0;
    for (int step = 0; step < 20000; ++step) {
      const float x = -10 + 0.001f * (static_cast<float>(step) + 0.5f);
      mean += 0.001 * skewed.above(x);
      crps += 0.001 * std::pow(x < observed ? skewed.below(x) : skewed.above(x), 2);
    }
    EXPECT_NEAR(mean, 1, 1e-4);
    EXPECT_NEAR(skewed.crps(observed), crps, 1e-4);
  }
  EXPECT_NEAR(verify::SplitNormal(2, 2, 2).crps(5), 3, close);
}

TEST(Scores, ManyQuantilesComeBeforeTheInterval) {
  const Verification result = score([](Issue& issue) {
    add_interval(issue);
    const double z[] = {0,         0.1256613, 0.2533471, 0.3853205, 0.5244005,
                        0.6744898, 0.8416212, 1.0364334, 1.2815516, 1.6448536};
    for (int step = 9; step >= -9; --step) {
      issue.forecast.quantile_levels.push_back(0.5 + step / 20.0);
      issue.forecast.quantiles.push_back(
          issue.field([&](Point at) { return at.quantile(step < 0 ? -z[-step] : z[step]); }));
    }
  });
  expect_by_lead(result, "crps", {0.249085});
}

TEST(Scores, MembersComeFirstAndMissingOnesAreSkipped) {
  const auto add_members = [](Issue& issue) {
    add_interval(issue);
    for (int member = 0; member < 4; ++member)
      issue.forecast.members.push_back(issue.field([&](Point at) { return at.mean() + 2 * at.noise(10 + member); }));
  };
  const Verification result = score(add_members);
  expect_by_lead(result, "crps", {0.356452});
  expect_start(result.diagrams[1].ranks, {0.107914, 0.223022, 0.399281, 0.165468, 0.104317});
  const auto with_a_gap = [&](Issue& issue) {
    add_members(issue);
    issue.forecast.members.emplace_back(2, 5, missing_value);
  };
  expect_by_lead(score(with_a_gap), "crps", {0.356452});
}

TEST(Scores, TercilesAgreeWithXskillscoreAndScores) {
  const Verification result = score(add_terciles);
  expect_by_lead(result, "brier_below", {0.177032});
  expect_by_lead(result, "brier_normal", {0.263597});
  expect_by_lead(result, "brier_above", {0.211565});
  expect_by_lead(result, "rps", {0.388597});
  expect_by_lead(result, "rpss", {0.150114});
  expect_by_lead(result, "roc_area_below", {0.827943});
  expect_by_lead(result, "roc_area_normal", {0.512537});
  expect_by_lead(result, "roc_area_above", {0.820779});
  // Forecasts that lean almost alike share a bin, and so count as ties.
  EXPECT_NEAR(result.score("model", "all", 1, "2afc"), 0.868479, 2e-3);
  const CategoryDiagram& above = result.diagrams[1].categories.at(2);
  EXPECT_NEAR(above.false_alarm_rate[14], 0.166667, close);
  EXPECT_NEAR(above.hit_rate[14], 0.581818, close);
  expect_start(above.probability, {0.05, 0.15, 0.25, 0.35, 0.45});
  expect_start(above.frequency, {0, 0.108108, 0.452381, 0.569231, 1});
  expect_start(above.share, {0.100719, 0.266187, 0.302158, 0.233813, 0.097122});
}

TEST(Scores, AMapCellEqualsABoxOfThatCell) {
  ScorerSetup setup = fixed_setup();
  setup.indices = {{"cell", {3}}};
  const Verification result = score(add_terciles, setup);
  for (const char* metric : {"rmse", "bias", "acc", "skill_persistence", "rpss", "roc_area_below"})
    EXPECT_NEAR(map_of(result, metric)(1, 3), result.score("model", "cell", 2, metric), close) << metric;
}

TEST(Scores, ABoxIsCoveredByItsOwnInterval) {
  const Verification result = score([](Issue& issue) {
    add_interval(issue);
    issue.forecast.indices = {{}, Matrix<float>(2, 1, -50.f), Matrix<float>(2, 1, 50.f)};
  });
  expect_by_lead(result, "coverage_80", {1, 1}, "box");
}

TEST(Scores, DryPlacesKeepTheirErrorsAndLoseTheirRelativeScores) {
  const Verification result = score([](Issue& issue) {
    add_terciles(issue);
    for (size_t lead = 0; lead < 2; ++lead) issue.reference.lower_tercile(lead, 0) = missing_value;
  });
  expect_by_lead(result, "rmse", {0.430480});
  for (const char* metric : {"mean_relative_error", "relative_accuracy", "rpss"}) {
    EXPECT_TRUE(std::isnan(map_of(result, metric)(0, 0))) << metric;
    EXPECT_FALSE(std::isnan(map_of(result, metric)(0, 1))) << metric;
  }
}

TEST(Scores, ErrorSplitsIntoDynamicsAndTruncation) {
  const Verification result = score(
      [](Issue& issue) { issue.in_modes = issue.field([](Point at) { return 0.25 * (at.mean() - at.observed()); }); });
  expect_by_lead(result, "rmse_dynamics", {0.25 * 0.430480});
  expect_by_lead(result, "rmse_truncation", {0.75 * 0.430480});
}

TEST(Scores, RowsAreUniqueAndWithinTheirDeclaredRanges) {
  for (const char* model : {"model", "climatology", "persistence"}) {
    std::set<std::tuple<std::string, std::string, int, std::string>> seen;
    for (const Score& row : score(add_interval, fixed_setup(model)).scores) {
      EXPECT_TRUE(seen.emplace(row.model, row.region, row.lead, row.metric).second) << row.model << row.metric;
      for (const Metric& metric : metrics())
        EXPECT_TRUE(metric.name != row.metric || (metric.least <= row.value && row.value <= metric.most)) << row.metric;
    }
  }
}

TEST(Scores, APerfectForecastHasThePerfectValues) {
  const Verification result = score([](Issue& issue) { issue.forecast.field.mean = issue.field(&Point::observed); });
  for (const Metric& metric : metrics())
    if (const double value = result.score("model", "all", 0, std::string(metric.name)); !std::isnan(value)) {
      EXPECT_NEAR(value, metric.perfect, 2e-3) << metric.name;
    }
}

TEST(Scores, AForecastWithHolesIsSaidToHaveThem) {
  const Verification result = score([](Issue& issue) { issue.forecast.field.mean(0, 2) = missing_value; });
  EXPECT_NE(result.verdict.find("of the observations had no forecast"), std::string::npos) << result.verdict;
}

TEST(Scores, AWrongShapeIsRefused) {
  const auto narrow = [](Issue& issue) { issue.forecast.field.lower = Matrix<float>(2, 4); };
  EXPECT_TRUE(testing::fails_with<Error>("expected 2 leads x 5 places, found 2 x 4", [&] { score(narrow); }));
}

}  // namespace
}  // namespace eofcast
