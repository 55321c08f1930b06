#include "report/page_data.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "report/encode.hpp"
#include "report/labels.hpp"
#include "report/lines.hpp"
#include "verify/metrics.hpp"

namespace eofcast::report {
namespace {

constexpr Range chances{0, 1};

Matrix<float> difference(Matrix<float> left, const Matrix<float>& right) {
  for (size_t i = 0; i < left.flat().size(); ++i) left.flat()[i] -= right.flat()[i];
  return left;
}

const Matrix<float>& normal_of(const Reference& reference) {
  return reference.normal.empty() ? reference.climatology : reference.normal;
}

/// The chances that a forecast holds, beyond its mean and interval.
std::vector<Layer> chance_layers(const Forecast& forecast, const std::string& units, bool with_terciles) {
  std::vector<Layer> layers;
  constexpr const char* categories[] = {"below", "near", "above"};
  for (size_t i = 0; with_terciles && i < forecast.terciles.size(); ++i)
    layers.push_back({categories[i], fmt::format("Chance of {} normal", categories[i]), "probability", "chance",
                      forecast.terciles[i], chances});
  for (size_t i = 0; i < forecast.exceedance.size(); ++i)
    layers.push_back({"threshold", fmt::format("Chance of passing {:g} {}", forecast.thresholds[i], units),
                      "probability", "chance", forecast.exceedance[i], chances});
  for (size_t i = 0; i < forecast.percentile_exceedance.size(); ++i)
    layers.push_back({"percentile", fmt::format("Chance of passing local percentile {:g}", forecast.percentiles[i]),
                      "probability", "chance", forecast.percentile_exceedance[i], chances});
  if (!forecast.heatwaves.chances.empty())
    layers.push_back(
        {"heatwave", "Chance of a marine heatwave", "probability", "warning", forecast.heatwaves.chances[0], chances});
  return layers;
}

bool is_of_terciles(const Metric& metric) {
  return std::ranges::any_of(std::array{"rps", "brier", "roc", "2afc"},
                             [&](const char* family) { return metric.name.starts_with(family); });
}

std::string palette_of(const Metric& metric) {
  if (!std::isnan(metric.no_skill)) return "skill";
  return metric.perfect == metric.least ? "error" : metric.perfect == metric.most ? "value" : "anomaly";
}

double centre_of(const Metric& metric) { return std::isnan(metric.no_skill) ? metric.perfect : metric.no_skill; }

Layer score_layer(const Metric& metric, const ScoreMap& map, const std::string& units) {
  Layer layer{map.metric, std::string(metric.title), metric.has_units ? units : "", palette_of(metric), map.values};
  layer.centre = centre_of(metric);
  if (metric.most <= 1) layer.range = {std::max(metric.least, -1.0), metric.most};
  return layer;
}

class Builder {
 public:
  Builder(const ReportInput& input, Detail detail, std::span<const Layer> more)
      : input_(input),
        scores_(input.verification),
        target_(input.task.target.series),
        variable_(forecast_variable(input.task.target)),
        wording_(Wording::of(input.task.target, input.forecast)),
        words_(Vocabulary::of(target_)),
        more_(more),
        detail_(detail) {
    for (const size_t index : spread(scores_.leads, detail.items(60))) leads_.push_back(static_cast<int>(index + 1));
    std::ranges::copy_if(metrics(), std::back_inserter(metrics_),
                         [&](const Metric& metric) { return words_.is_climate || !is_of_terciles(metric); });
  }

  Json page() const;

 private:
  Instant time_of(Instant stamp) const { return browser_time(stamp, target_.time.calendar); }
  Json forecast(const Forecast& issued, const Reference& reference) const;
  Json forecast_atlas(const Forecast& issued, const Reference& reference, const std::vector<std::string>& valid) const;
  Json plume(const Forecast& issued, const Reference& reference, const Region& place, size_t position) const;
  Json history(const Region& place, size_t position, size_t leads) const;
  Json stopped(const Region& place) const;
  Json region(const std::string& name) const;
  Json score_atlas() const;
  Json tracks() const;

  const ReportInput& input_;
  const Verification& scores_;
  const Series& target_;
  Variable variable_;
  Wording wording_;
  const Vocabulary& words_;
  std::span<const Layer> more_;
  Detail detail_;
  /// Those whose scores are shown, after 0 for all together.
  std::vector<int> leads_{0};
  /// Those that are shown.
  std::vector<Metric> metrics_;
};

Json Builder::forecast_atlas(const Forecast& issued, const Reference& reference,
                             const std::vector<std::string>& valid) const {
  const std::string& units = variable_.units;
  const Matrix<float> anomaly = difference(issued.field.mean, normal_of(reference));
  Atlas atlas{.space = target_.space, .outlines = input_.task.indices, .most_values = 250'000};
  for (size_t lead = 0; lead < valid.size(); ++lead)
    atlas.frames.push_back(valid.size() > 1 ? fmt::format("{} (lead {})", valid[lead], lead + 1) : valid[lead]);
  atlas.layers = {{"anomaly", "Forecast anomaly", units, wording_.palette, anomaly},
                  {"mean", "Forecast", units, wording_.palette == "wetness" ? "rain" : "value", issued.field.mean}};
  if (!words_.is_climate) std::swap(atlas.layers[0], atlas.layers[1]);
  Matrix<float> width;
  if (!issued.field.lower.empty()) {
    width = difference(issued.field.upper, issued.field.lower);
    atlas.layers.push_back({"width", "Width of the 80% interval", units, "error", width});
  }
  const Matrix<float> percent = issued.is_amount ? issued.percent_of_normal(issued.field.mean) : Matrix<float>();
  if (!percent.empty())
    atlas.layers.push_back({"percent", "Percent of normal", "%", wording_.palette, percent, {}, 100});
  if (!issued.spi.mean.empty())
    atlas.layers.push_back({"spi", "Standardized precipitation index", "", "wetness", issued.spi.mean});
  atlas.layers.insert(atlas.layers.end(), more_.begin(), more_.end());
  for (Layer& layer : chance_layers(issued, units, words_.is_climate)) atlas.layers.push_back(std::move(layer));
  return encode(atlas, detail_);
}

/// A seasonal target's record is not in seasons, so its past comes from the hindcasts.
Json Builder::history(const Region& place, size_t position, size_t leads) const {
  std::vector<Instant> times;
  std::vector<double> values;
  if (!input_.task.seasonal()) {
    const size_t rows = target_.time.size(),
                 count = std::min({rows, std::max<size_t>(2 * leads, 24), detail_.items(200)});
    for (size_t row = rows - count; row < rows; ++row) {
      times.push_back(time_of(target_.time.stamps[row]));
      values.push_back(region_mean(target_.values.row(row), target_.space, place));
    }
  } else if (position < scores_.tracks.size()) {
    for (const size_t issue : spread(scores_.issues, detail_.items(200))) {
      times.push_back(time_of(scores_.valid_time(issue, 0)));
      values.push_back(scores_.tracks[position].observed(issue, 0));
    }
  }
  return {{"time", times}, {"value", numbers(values)}};
}

/// The date of a place's last observation, if the record goes on without it.
Json Builder::stopped(const Region& place) const {
  size_t rows = target_.time.size();
  while (rows > 0 && std::isnan(region_mean(target_.values.row(rows - 1), target_.space, place))) --rows;
  if (rows == 0 || rows == target_.time.size()) return nullptr;
  return stamp_label(target_.time.stamps[rows - 1], target_.time);
}

/// `position` counts the index boxes and then the stations, as `Verification::tracks` does.
Json Builder::plume(const Forecast& issued, const Reference& reference, const Region& place, size_t position) const {
  const bool is_box = position < input_.task.indices.size(), is_station = !is_box && !target_.space.is_grid();
  const auto by_lead = [&](View<const float> matrix, const auto& value) {
    Json values = Json::array();
    for (const size_t lead : spread(matrix.rows(), detail_.items(400)))
      values.push_back(number(value(matrix.row(lead))));
    return values;
  };
  const auto mean = [&](View<const float> field) {
    return by_lead(field, [&](std::span<const float> row) { return region_mean(row, target_.space, place); });
  };
  const auto bound = [&](Matrix<float> Estimate::*side) {
    if (is_box) return by_lead(issued.indices.*side, [&](std::span<const float> row) { return row[position]; });
    return is_station ? mean(issued.field.*side) : Json::array();
  };
  Json columns = Json::array();
  if (is_station)
    for (const Layer& layer : chance_layers(issued, variable_.units, words_.is_climate))
      columns.push_back({{"key", layer.key}, {"title", clipped(layer.title)}, {"values", mean(layer.frames)}});
  return {{"name", clipped(words_.place_label(place.name))},
          {"history", history(place, position, issued.leads())},
          {"stopped", stopped(place)},
          {"mean", mean(issued.field.mean)},
          {"lower", bound(&Estimate::lower)},
          {"upper", bound(&Estimate::upper)},
          {"normal", mean(normal_of(reference))},
          {"persistence", mean(reference.persistence)},
          {"chances", columns}};
}

Json Builder::forecast(const Forecast& issued, const Reference& reference) const {
  std::vector<Region> places = input_.task.indices;
  const Space& space = target_.space;
  if (space.is_grid()) places.push_back({"Area mean", spread(space.size(), space.size())});
  for (size_t station = 0; station < space.names.size(); ++station) places.push_back({space.names[station], {station}});
  Json plumes = Json::array(), times = Json::array(), labels = Json::array();
  for (size_t position = 0; position < std::min(places.size(), detail_.values(300)); ++position)
    plumes.push_back(plume(issued, reference, places[position], position));
  std::vector<std::string> valid;
  valid.reserve(issued.leads());
  for (const Instant stamp : issued.valid_time) valid.push_back(valid_label(stamp, input_.task.target));
  for (const size_t lead : spread(valid.size(), detail_.items(400))) {
    times.push_back(time_of(issued.valid_time[lead]));
    labels.push_back(valid[lead]);
  }
  return {{"init", issue_label(issued.init, input_.task.target)},
          {"normalPeriod", period_label(issued.normal_period)},
          {"time", times},
          {"valid", labels},
          {"plumes", plumes},
          {"omitted", places.size() - plumes.size()},
          {"atlas", space.size() > 1 ? forecast_atlas(issued, reference, valid) : Json()}};
}

/// Lists by lead follow `leads_`, and may end early.
Json Builder::region(const std::string& name) const {
  Json result{{"name", clipped(name)}, {"diagrams", Json::array()}};
  for (const char* part : {"model", "climatology", "persistence", "months"}) result[part] = Json::object();
  const auto slot = [&](const auto& row) -> std::optional<size_t> {
    const auto found = std::ranges::lower_bound(leads_, row.lead);
    if (row.region != name || found == leads_.end() || *found != row.lead) return std::nullopt;
    return found - leads_.begin();
  };
  for (const Score& row : scores_.scores)
    if (const auto at = slot(row))
      result[row.model == scores_.model ? "model" : row.model][row.metric][*at] = number(row.value, 5);
  for (const auto& [month, row] : scores_.by_start_month)
    if (const auto at = slot(row)) result["months"][row.metric][month - 1][*at] = number(row.value, 3);
  for (const Diagrams& diagrams : scores_.diagrams) {
    if (!slot(diagrams)) continue;
    Json categories = Json::array();
    for (const CategoryDiagram& category : diagrams.categories)
      if (words_.is_climate)
        categories.push_back({{"falseAlarms", numbers(category.false_alarm_rate, 3)},
                              {"hits", numbers(category.hit_rate, 3)},
                              {"probability", numbers(category.probability, 3)},
                              {"frequency", numbers(category.frequency, 3)},
                              {"share", numbers(category.share, 3)}});
    const size_t count = diagrams.ranks.size();
    std::vector<double> ranks;
    for (const size_t rank : spread(count, detail_.items(400))) ranks.push_back(diagrams.ranks[rank]);
    result["diagrams"].push_back({{"categories", categories}, {"ranks", numbers(ranks, 3)}, {"rankCount", count}});
  }
  return result;
}

Json Builder::score_atlas() const {
  if (scores_.maps.empty() || target_.space.size() < 2) return nullptr;
  Atlas atlas{.space = scores_.map_space};
  for (size_t lead = 1; lead <= scores_.leads; ++lead)
    atlas.frames.push_back(scores_.leads > 1 ? fmt::format("Lead {}", lead) : "");
  for (const ScoreMap& map : scores_.maps)
    for (const Metric& metric : metrics_)
      if (metric.name == map.metric) atlas.layers.push_back(score_layer(metric, map, variable_.units));
  Json result = encode(atlas, detail_);
  if (scores_.map_space.size() < target_.space.size()) result["thinned"] = true;
  return result;
}

/// The latest hindcasts of each series at a few leads.
Json Builder::tracks() const {
  const size_t issues = std::min(scores_.valid_time.rows(), detail_.values(750)),
               first = scores_.valid_time.rows() - issues;
  const std::vector<size_t> leads = spread(scores_.valid_time.columns(), detail_.items(12));
  const auto packed = [&](const Matrix<float>& matrix) {
    std::vector<float> values;
    for (const size_t lead : leads)
      for (size_t issue = first; issue < first + issues; ++issue) values.push_back(matrix(issue, lead));
    return pack(values);
  };
  Json times = Json::array(), series = Json::array();
  for (const size_t lead : leads) {
    std::vector<Instant> stamps;
    for (size_t issue = first; issue < first + issues; ++issue)
      stamps.push_back(time_of(scores_.valid_time(issue, lead)));
    times.push_back({{"lead", lead + 1}, {"time", stamps}});
  }
  for (size_t index = 0; index < std::min(scores_.tracks.size(), detail_.items(30)); ++index) {
    const Track& track = scores_.tracks[index];
    series.push_back({{"name", clipped(words_.place_label(track.name))},
                      {"mean", packed(track.forecast.mean)},
                      {"lower", packed(track.forecast.lower)},
                      {"upper", packed(track.forecast.upper)},
                      {"observed", packed(track.observed)},
                      {"climatology", packed(track.climatology)}});
  }
  return {{"leads", times}, {"series", series}, {"omitted", first}};
}

Json Builder::page() const {
  Json regions = Json::array({region("all")}), known = Json::array(), exhibits = Json::array();
  for (const size_t index : spread(input_.task.indices.size(), detail_.items(30)))
    regions.push_back(region(input_.task.indices[index].name));
  for (const Metric& metric : metrics_)
    known.push_back({{"name", metric.name},
                     {"title", metric.title},
                     {"palette", palette_of(metric)},
                     {"centre", centre_of(metric)},
                     {"perfect", metric.perfect},
                     {"hasUnits", metric.has_units}});
  for (const size_t index : spread(input_.exhibits.size(), detail_.items(300)))
    exhibits.push_back(encode(input_.exhibits[index], detail_));
  const bool issued = input_.forecast != nullptr && input_.reference != nullptr;
  return {
      {"model", clipped(scores_.model)},
      {"variable", variable_label(variable_)},
      {"units", clipped(variable_.units)},
      {"palette", wording_.palette},
      {"categories", wording_.categories},
      {"noTerciles", wording_.no_terciles},
      {"words", {{"place", words_.place}, {"normal", words_.normal}, {"theNormal", words_.the_normal}}},
      {"opensOnAnomalies", words_.is_climate && !input_.task.seasonal()},
      {"boundaries", encode(input_.boundaries != nullptr ? *input_.boundaries : Boundaries(), target_.space, detail_)},
      {"ocean", is_sea_surface_temperature(variable_)},
      {"simulated", input_.simulated},
      {"seasonal", input_.task.seasonal()},
      {"timeUnit", !target_.time.dated()                                    ? "step"
                   : input_.task.seasonal() || target_.time.step.months > 0 ? "month"
                   : target_.time.step.seconds % seconds_per_day == 0       ? "day"
                                                                            : "hour"},
      {"leadLabel", target_.time.dated() ? lead_axis_label(target_.time.step) : "Lead (steps)"},
      {"leads", leads_},
      {"issues", scores_.issues},
      {"metrics", known},
      {"regions", regions},
      {"scoreAtlas", score_atlas()},
      {"tracks", tracks()},
      {"forecast", issued ? forecast(*input_.forecast, *input_.reference) : Json()},
      {"exhibits", exhibits}};
}

}  // namespace

Json page_data(const ReportInput& input, Detail detail, std::span<const Layer> more) {
  return Builder(input, detail, more).page();
}

std::string script_text(const Json& data) {
  const std::string text = data.dump(-1, ' ', false, Json::error_handler_t::replace);
  return boost::replace_all_copy(text, "<", "\\u003c");
}

}  // namespace eofcast::report
