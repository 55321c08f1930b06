#include <gtest/gtest.h>

#include "app/recipe/variants.hpp"
#include "core/error.hpp"
#include "support/expect.hpp"

namespace eofcast::app {
namespace {

using testing::fails_with;

const std::string bare_target = "[target]\nfiles = \"sst.nc\"\n";

Recipe parsed(const std::string& text, const std::vector<std::string>& overrides = {}) {
  Section document = parse_document(text, "r.toml");
  for (const std::string& assignment : overrides) apply_override(assignment, document);
  return recipe_of(document, "/data/recipes");
}

std::vector<std::string> variant_labels(const Recipe& recipe) {
  std::vector<std::string> labels;
  for (const Variant& variant : variants_of(recipe)) labels.push_back(variant.label);
  return labels;
}

TEST(Recipe, PathsStartAtTheRecipe) {
  const Recipe recipe =
      parsed("[target]\nfiles = ['a.nc', '../b/*.nc', '/c.nc', 'https://example.org/d.nc']\nmask = './m.nc'");
  EXPECT_EQ(recipe.target.source.files,
            (std::vector<std::string>{"/data/recipes/a.nc", "/data/b/*.nc", "/c.nc", "https://example.org/d.nc"}));
  EXPECT_EQ(recipe.target.source.mask, "/data/recipes/m.nc");
}

TEST(Recipe, DatesMayBeTomlDatesOrBareYears) {
  const Recipe recipe =
      parsed(bare_target + "from = 1950\nuntil = 2009-12-31T06:00:00Z\n[hindcast]\ntrain_until = 1999-12-31");
  EXPECT_EQ(recipe.target.source.from, "1950");
  EXPECT_EQ(recipe.target.source.until, "2009-12-31T06:00:00");
  EXPECT_EQ(recipe.settings.hindcast.train_until, "1999-12-31");
}

TEST(Recipe, MistakesAreNamedWithTheirRemedy) {
  const std::pair<const char*, const char*> cases[] = {
      {"[model]\nwindw = 3", "r.toml, line 4: unknown key model.windw. Did you mean model.window?"},
      {"lat = [0, 5]", "Did you mean target.latitude?"},
      {"[model]\nleads = 3", "It belongs in [forecast]"},
      {"[model]\nseeds = 3", "It belongs at the top"},
      {"[modle]\nkind = 'lim'", "Did you mean [model]?"},
      {"[model]\nkind = 'LSTM'", "Did you mean \"lstm\"?"},
      {"[model]\nkind = ['lim', 'lsmt']", "found \"lsmt\". Did you mean \"lstm\"?"},
      {"statistic = 'sum'", "line 3: target.statistic = \"sum\" needs a season"},
      {"season = 'JJA'\nstatistic = 'sum'\naverage = 'month'", "would add up the means"},
      {"[forecast]\nleads = 0", "forecast.leads must be a whole number from 1"},
      {"[forecast]\nleads = 2.5", "must be a whole number"},
      {"[forecast]\nleads = 99999999999", "must be a whole number from 1"},
      {"[forecast]\nleads = [1, 2]", "must be a single value"},
      {"[forecast]\nthresholds = nan", "must be a number"},
      {"[hindcast]\ntrain_until = '31/12/1999'", "must be a date"},
      {"season = 'winter'", "must be months"},
      {"latitude = [5]", "two bounds"},
      {"[[index]]\nname = 'all'\nlatitude = [0, 1]", "is taken"},
      {"[[compare]]\nwindow = 7", "needs its table"},
      {"[[predictor]]\nvariable = 'sst'", "predictor.files must name"},
      {"variable = sst", "r.toml, line 3"}};
  for (const auto& mistake : cases)
    EXPECT_TRUE(fails_with<UsageError>(mistake.second, [&] { parsed(bare_target + mistake.first); })) << mistake.first;
  EXPECT_TRUE(fails_with<UsageError>("needs a [target]", [] { parsed(""); }));
}

TEST(Recipe, OverridesAreTomlOrElseText) {
  const Recipe recipe = parsed(bare_target + "[[predictor]]\nfiles = 'a'\n[[predictor]]\nfiles = 'b'",
                               {"model.kind=[lim,ridge]", "hindcast.train_until=1999-12", "target.latitude=[-5, 5]",
                                "predictor.2.season=Aug", "seed=12345678901", "title=a=b"});
  EXPECT_EQ(variant_labels(recipe), (std::vector<std::string>{"Linear inverse model", "Ridge regression"}));
  EXPECT_EQ(recipe.settings.hindcast.train_until, "1999-12");
  EXPECT_EQ(recipe.target.source.latitude, (std::vector<double>{-5, 5}));
  EXPECT_EQ(recipe.predictors[0].season, "");
  EXPECT_EQ(recipe.predictors[1].season, "Aug");
  EXPECT_EQ(recipe.settings.seed, 12345678901U);
  EXPECT_EQ(recipe.title, "a=b");
  EXPECT_TRUE(fails_with<UsageError>("table.key=value", [] { parsed(bare_target, {"model.kind"}); }));
  EXPECT_TRUE(fails_with<UsageError>("no predictor 3", [] { parsed(bare_target, {"predictor.3.season=Aug"}); }));
}

TEST(Recipe, AMistakeInAnOverrideIsNotBlamedOnTheFile) {
  const std::string text = bare_target + "[hindcast]\nevery = 2\n[[index]]\nname = 'box'\nlatitude = [0, 1]";
  for (const char* mistake :
       {"hindcast.train_until=2000-13", "index.1.name=all", "index.latitude=[1]", "target.from=x", "target.until=x",
        "target.season=x", "target.longitude=[1]", "target.files=", "target.statistic=sum"})
    EXPECT_TRUE(fails_with<UsageError>("--set: ", [&] { parsed(text, {mistake}); })) << mistake;
}

TEST(Recipe, ListsCombineAndAlternativesChangeTheFirst) {
  const Recipe recipe = parsed(bare_target + R"(
    [model]
    window = [15, 7]
    kind = ["lstm", "mlp"]
    widths = [8, 4]
    [[compare]]
    model.window = 30
    [[compare]]
    model.window = 15)");
  EXPECT_EQ(variant_labels(recipe), (std::vector<std::string>{"LSTM, window 15", "MLP, window 15", "LSTM, window 7",
                                                              "MLP, window 7", "LSTM, window 30"}));
  EXPECT_EQ(variants_of(recipe).back().settings.model.widths, (std::vector<int>{8, 4}));
}

TEST(Recipe, ItsTextReadsBackTheSame) {
  const Recipe recipe = parsed("title = \"a \\\"b\\\" \\\\ \\n ñ\"\nseeds = 2\n" + bare_target + R"(season = "DJF"
    [[predictor]]
    files = "h.nc"
    box = [{name = "west", latitude = [0.1, 5], longitude = [170, -170]}]
    [model]
    window = [3, 4]
    learning_rate = 1e-5
    [[compare]]
    name = "more"
    seasonal.predictors = 8)");
  const Recipe again = parsed(recipe_text(recipe));
  EXPECT_EQ(recipe_text(again), recipe_text(recipe));
  EXPECT_EQ(again.title, "a \"b\" \\ \n ñ");
  EXPECT_EQ(again.predictors[0].boxes[0].box().south, 0.1);
  EXPECT_EQ(again.settings.model.learning_rate, 1e-5);
  EXPECT_EQ(variant_labels(again), variant_labels(recipe));
}

TEST(Recipe, FilesThatArePassedOnHoldNoSecrets) {
  const std::string text =
      public_recipe_text(parsed("[target]\nfiles = 'https://me:secret@example.org/a.nc?token=secret'"));
  EXPECT_EQ(text.find("secret"), std::string::npos);
  EXPECT_NE(text.find("example.org/a.nc"), std::string::npos);
}

}  // namespace
}  // namespace eofcast::app
