#include "verify/verification.hpp"

#include <algorithm>

namespace eofcast {
namespace {

constexpr std::string_view stored_maps[] = {"rpss", "acc"};
constexpr std::string_view stored_scores[] = {"rpss",
                                              "acc",
                                              "rmse",
                                              "coverage_80",
                                              "roc_area_below",
                                              "roc_area_above",
                                              "skill_climatology",
                                              "skill_climatology_lower",
                                              "skill_climatology_upper",
                                              "skill_persistence",
                                              "skill_persistence_lower",
                                              "skill_persistence_upper"};

}  // namespace

double Verification::score(const std::string& of_model, const std::string& region, int lead,
                           const std::string& metric) const {
  for (const Score& row : scores)
    if (row.lead == lead && row.metric == metric && row.region == region && row.model == of_model) return row.value;
  return missing_value;
}

const ScoreMap* Verification::map(const std::string& metric) const {
  const auto found = std::ranges::find(maps, metric, &ScoreMap::metric);
  return found == maps.end() ? nullptr : &*found;
}

Archive Verification::save() const {
  Archive archive, own_maps;
  archive.put("model", model);
  archive.put("verdict", verdict);
  archive.put_flag("skilful", skilful);
  archive.put_count("issues", issues);
  archive.put_count("leads", leads);
  archive.put("valid_time", valid_time.empty()
                                ? Archive::Integers()
                                : Archive::Integers{valid_time.flat().front(), valid_time.flat().back()});
  Archive::Texts models, regions, metrics;
  Archive::Integers score_leads;
  std::vector<double> values;
  for (const Score& row : scores) {
    if (std::ranges::count(stored_scores, row.metric) == 0) continue;
    models.push_back(row.model);
    regions.push_back(row.region);
    metrics.push_back(row.metric);
    score_leads.push_back(row.lead);
    values.push_back(row.value);
  }
  archive.put("score_models", models);
  archive.put("score_regions", regions);
  archive.put("score_metrics", metrics);
  archive.put("score_leads", score_leads);
  archive.put("score_values", values);
  for (const ScoreMap& each : maps)
    if (std::ranges::count(stored_maps, each.metric) > 0) own_maps.put(each.metric, each.values);
  archive.put_child("maps", std::move(own_maps));
  archive.put_child("map_space", map_space.save());
  return archive;
}

Verification Verification::load(const Archive& archive) {
  const auto& times = archive.get<Archive::Integers>("valid_time");
  Verification result{.model = archive.get<std::string>("model"),
                      .issues = archive.count("issues"),
                      .verdict = archive.get<std::string>("verdict"),
                      .skilful = archive.flag("skilful"),
                      .leads = archive.count("leads"),
                      .map_space = Space::load(archive.child("map_space")),
                      .valid_time = {times.size(), 1, times}};
  const auto text = [&](const char* name, size_t i) { return archive.get<Archive::Texts>(name).at(i); };
  for (size_t i = 0; const double value : archive.get<std::vector<double>>("score_values")) {
    result.scores.push_back({text("score_models", i), text("score_regions", i),
                             static_cast<int>(archive.get<Archive::Integers>("score_leads").at(i)),
                             text("score_metrics", i), value});
    ++i;
  }
  for (const auto& [metric, values] : archive.child("maps").values()) {
    const ScoreMap& each = result.maps.emplace_back(ScoreMap{metric, archive.child("maps").get<Matrix<float>>(metric)});
    require_intact(each.values.rows() == result.leads && each.values.columns() == result.map_space.size());
  }
  return result;
}

}  // namespace eofcast
