#include "app/recipe/product_keys.hpp"

#include "app/recipe/recipe.hpp"
#include "core/error.hpp"

namespace eofcast::app {

Keys RainRecipe::keys() {
  return {{"wet_day", &wet_day, 0.001, 1000},
          {"onset_rain", &onset_rain, 0.001, 10'000},
          {"onset_days", &onset_days, 1, 366},
          {"onset_dry_days", &onset_dry_days, 1, 366},
          {"onset_watch", &onset_watch, 1, 366}};
}

RainRules RainRecipe::rules() const {
  const RainRules usual;
  return {wet_day.value_or(usual.wet_day), onset_rain.value_or(usual.onset_rain), onset_days.value_or(usual.onset_days),
          onset_dry_days.value_or(usual.onset_dry_days), onset_watch.value_or(usual.onset_watch)};
}

void RainRecipe::check(Statistic statistic, const Section& section) const {
  const RainRules given = rules();
  if (statistic != Statistic::onset && given != RainRules{.wet_day = given.wet_day})
    throw UsageError(R"({}: the onset keys of {} have no effect unless statistic = "onset"; remove them)",
                     section.origin, section.name);
  if (statistic <= Statistic::sum && given != RainRules{})
    throw UsageError(
        R"({}: {}.wet_day has no effect unless statistic is "wet-days", "dry-spell" or "onset"; remove it)",
        section.origin, section.name);
}

Keys BulletinRecipe::keys() {
  return {{"issuer", &issuer},
          {"remarks", &remarks},
          {"districts", &districts},
          {"district_name", &district_name},
          {"borders", &borders},
          {"country", &country},
          choice("mask", &mask, {"rpss", "correlation", "none"})};
}

void BulletinRecipe::settle(const Section& section, const std::string& folder) {
  if (names_shapes("districts", districts)) districts = anchored(districts, folder);
  if (names_shapes("borders", borders)) borders = anchored(borders, folder);
  if (!district_name.empty() && districts.empty())
    throw UsageError("{}: bulletin.district_name has no effect without bulletin.districts; remove it", section.origin);
  if (!country.empty() && !districts.ends_with(".nc") && !borders.ends_with(".nc"))
    throw UsageError(
        "{}: bulletin.country has no effect unless districts or borders is the Digital Chart of the World, dcw-gmt.nc; "
        "remove it",
        section.origin);
}

bool names_shapes(const std::string& key, const std::string& value) {
  return !value.empty() && (key == "districts" || (key == "borders" && value != "none"));
}

}  // namespace eofcast::app
