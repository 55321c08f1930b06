#include "report/bulletin.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/assets.hpp"
#include "report/bulletin/messages.hpp"
#include "report/bulletin/tables.hpp"
#include "report/page_data.hpp"

namespace eofcast {
namespace {

using namespace report;

/// Whole numbers within it survive packing into a byte.
constexpr Range codes{0, 254};
constexpr size_t most_curves = 2000, most_heatwave_series = 100, shown_past_days = 180;
/// An overview holds many maps.
constexpr Detail overview_detail{0.1};

template <class ValueAt>
Matrix<float> tabulated(size_t rows, size_t columns, const ValueAt& value_at) {
  Matrix<float> values(rows, columns);
  for (size_t row = 0; row < rows; ++row)
    for (size_t column = 0; column < columns; ++column) values(row, column) = value_at(row, column);
  return values;
}

Json column_of(const Matrix<float>& values, size_t column, size_t first = 0) {
  Json list = Json::array();
  for (size_t row = first; row < values.rows(); ++row) list.push_back(number(values(row, column), 5));
  return list;
}

Json exceedance_curves(const Outlook& outlook, Detail detail) {
  Json curves = Json::array();
  for (const PlaceGroup& group : outlook.groups) {
    const Forecast& forecast = group.forecast;
    for (size_t place = 0;
         !forecast.curve.empty() && place < group.names.size() && curves.size() < detail.values(most_curves); ++place) {
      if (std::isnan(forecast.field.mean(0, place))) continue;
      const auto levels = [&](const std::vector<Matrix<float>>& layers) {
        Json list = Json::array();
        for (const Matrix<float>& layer : layers) list.push_back(number(layer(0, place), 5));
        return list;
      };
      curves.push_back({{"name", clipped(group.names[place])},
                        {"typical", group.kind == PlaceGroup::Kind::districts},
                        {"unskilled", outlook.lean(group, 0, place) == Lean::unskilled},
                        {"forecast", levels(forecast.curve)},
                        {"normal", levels(forecast.normal_curve)},
                        {"terciles", levels(forecast.terciles)}});
    }
  }
  return curves;
}

Json heatwave_data(const Outlook& outlook, Detail detail) {
  const Forecast& forecast = outlook.bulletin.forecast;
  const Heatwaves& heat = forecast.heatwaves;
  const auto first_shown = [](const Matrix<float>& past) {
    return past.rows() - std::min(past.rows(), shown_past_days);
  };
  Json shares = Json::array(), series = Json::array();
  for (size_t category = 1; category <= Heatwaves::categories; ++category) {
    const Matrix<float> inside =
        tabulated(heat.past_category.rows(), heat.past_category.columns(), [&](size_t day, size_t i) {
          return 0 * heat.past_category(day, i) +
                 (heat.past_category(day, i) >= static_cast<float>(category) ? 1.0F : 0.0F);
        });
    shares.push_back({{"past", column_of(area_means(inside, {outlook.whole}), 0, first_shown(inside))},
                      {"ahead", column_of(area_means(heat.chances[category - 1], {outlook.whole}), 0)}});
  }
  for (const PlaceGroup& group : outlook.groups) {
    const Forecast& own = group.forecast;
    const size_t first = first_shown(own.heatwaves.past_value);
    for (size_t i = 0; group.kind != PlaceGroup::Kind::districts && i < group.names.size() &&
                       series.size() < detail.values(most_heatwave_series);
         ++i)
      series.push_back({{"name", clipped(group.names[i])},
                        {"past",
                         {{"value", column_of(own.heatwaves.past_value, i, first)},
                          {"normal", column_of(own.heatwaves.past_normal, i, first)},
                          {"threshold", column_of(own.heatwaves.past_threshold, i, first)},
                          {"category", column_of(own.heatwaves.past_category, i, first)}}},
                        {"ahead",
                         {{"value", column_of(own.field.mean, i)},
                          {"lower", column_of(own.field.lower, i)},
                          {"upper", column_of(own.field.upper, i)},
                          {"normal", column_of(own.reference.normal, i)},
                          {"threshold", column_of(own.heatwaves.threshold, i)}}}});
  }
  return {{"init", browser_time(forecast.init, outlook.bulletin.task.target.series.time.calendar)},
          {"shares", shares},
          {"series", series}};
}

ReportInput input_of_bulletin(const Bulletin& bulletin) {
  return {.title = bulletin.title.empty() ? variable_label(forecast_variable(bulletin.task.target)) : bulletin.title,
          .simulated = bulletin.simulated,
          .task = bulletin.task,
          .verification = bulletin.skill,
          .forecast = &bulletin.forecast,
          .reference = &bulletin.forecast.reference,
          .notes = bulletin.notes,
          .version = bulletin.version,
          .boundaries = &bulletin.boundaries};
}

Json bulletin_data(const Outlook& outlook, Detail detail) {
  const Forecast& forecast = outlook.bulletin.forecast;
  const PlaceGroup& all = outlook.locations;
  const auto map_of = [&](const auto& value_at) {
    return tabulated(forecast.leads(), forecast.field.mean.columns(), value_at);
  };
  const Matrix<float> leans =
      map_of([&](size_t lead, size_t i) { return static_cast<float>(outlook.lean(all, lead, i)); });
  std::vector<Layer> layers{{"lean", "", "", "value", leans, codes}};
  Matrix<float> now, outcome, departure;
  if (const Matrix<float>& past = forecast.heatwaves.past_category; outlook.has_heatwaves()) {
    now = map_of([&](size_t /*lead*/, size_t i) { return past(past.rows() - 1, i); });
    layers.push_back({"heatwaveNow", "", "", "value", now, codes});
    layers.push_back({"heatwaveCategory", "", "", "value", forecast.heatwaves.category, codes});
  }
  if (outlook.is_review()) {
    outcome = map_of([&](size_t lead, size_t i) {
      const std::optional<size_t> tercile = all.outcome(lead, i);
      return tercile ? static_cast<float>(*tercile) : missing_value;
    });
    departure = forecast.is_amount ? forecast.percent_of_normal(all.observed) : map_of([&](size_t lead, size_t i) {
      return all.observed(lead, i) - forecast.reference.normal(lead, i);
    });
    layers.push_back({"outcome", "", "", "value", outcome, codes});
    layers.push_back({"departure",
                      forecast.is_amount ? "Observed percent of normal" : "Observed anomaly",
                      forecast.is_amount ? "%" : outlook.variable.units,
                      outlook.wording.palette,
                      departure,
                      {},
                      forecast.is_amount ? 100.0 : 0.0});
  }
  Json data = page_data(input_of_bulletin(outlook.bulletin), detail, layers);
  data["model"] = "the model";
  data["bulletin"] = {{"review", outlook.is_review()},
                      {"metric", outlook.metric},
                      {"levels", curve_levels},
                      {"curves", exceedance_curves(outlook, detail)},
                      {"heatwaves", outlook.has_heatwaves() ? heatwave_data(outlook, detail) : Json()}};
  return data;
}

/// A year with no onset counts as a very late one, which drags a mean of dates about. So pages give medians.
Forecast with_median_onsets(Forecast forecast) {
  if (forecast.curve.empty()) return forecast;
  const auto middle = static_cast<size_t>(std::ranges::find(curve_levels, 0.5) - curve_levels.begin());
  forecast.field.mean = forecast.curve[middle];
  forecast.reference.normal = forecast.normal_curve[middle];
  if (forecast.boxes) forecast.boxes = std::make_shared<const Forecast>(with_median_onsets(*forecast.boxes));
  return forecast;
}

Slots text_slots(const std::vector<std::string>& texts) {
  Slots list;
  for (const std::string& text : texts) list.push_back(text);
  return list;
}

Slots bulletin_slots(const ReportInput& input, const std::string& issuer, const std::string& kind) {
  Slots slots = common_slots(input);
  slots.set("issuer", clipped(issuer));
  slots.set("kind", kind);
  slots.set("has_map", !input.simulated && !input.task.target.series.space.latitude.empty());
  slots.set("style", std::string(page_style) + bulletin_style);
  slots.set("script", std::string(page_script) + bulletin_script);
  return slots;
}

}  // namespace

std::string render_bulletin(Bulletin bulletin) {
  // A bulletin is all about the normal and its terciles.
  if (!Vocabulary::of(bulletin.task.target.series).is_climate) return render_report(input_of_bulletin(bulletin));
  if (bulletin.task.target.statistic == Statistic::onset)
    bulletin.forecast = with_median_onsets(std::move(bulletin.forecast));
  const Outlook outlook(bulletin);
  const Forecast& forecast = bulletin.forecast;
  const char* kind = outlook.is_review()        ? "Review of the outlook"
                     : outlook.has_heatwaves()  ? "Marine heatwave outlook"
                     : bulletin.task.seasonal() ? "Seasonal outlook"
                                                : "Forecast";
  Slots slots = bulletin_slots(input_of_bulletin(outlook.bulletin), bulletin.issuer,
                               fmt::format("{} for {}{}", kind, outlook.valid(0),
                                           forecast.leads() > 1 ? " to " + outlook.valid(forecast.leads() - 1) : ""));
  const std::string units = outlook.units();
  Facts facts{{"Variable", variable_label(outlook.variable) + (units.empty() ? "" : " (" + units + ")")},
              {"Issued from", issue_label(forecast.init, bulletin.task.target)}};
  if (!forecast.normal_period.empty()) facts.emplace_back("Normal", period_label(forecast.normal_period));
  slots.set("facts", slots_of(facts));
  slots.set("has_messages", true);
  slots.set("messages", text_slots(key_messages(outlook)));
  std::vector<std::string> cautions = bulletin.cautions;
  if (bulletin.skill.issues > 0 && !bulletin.skill.skilful)
    cautions.emplace_back("Taken over all places, past forecasts were not shown to beat the normal.");
  slots.set("cautions", text_slots(cautions));
  slots.set("has_remarks", !bulletin.remarks.empty());
  slots.set("remarks", clipped(bulletin.remarks, 50'000));
  slots.set("explanations", text_slots(explanations(outlook)));
  return render_page(bulletin_template, slots, [&](Slots& filled, Detail detail) {
    filled.set("data", script_text(bulletin_data(outlook, detail)));
    filled.set("tables", place_tables(outlook, detail));
  });
}

void add_map(const Bulletin& bulletin, OverviewSheet& sheet) {
  const Outlook outlook(bulletin);
  sheet.season = outlook.valid(0);
  sheet.page = script_text(bulletin_data(outlook, overview_detail));
}

std::string render_overview(const ReportInput& common, const std::string& issuer,
                            const std::vector<OverviewSheet>& sheets) {
  Slots slots = bulletin_slots(common, issuer, "Seasonal outlooks");
  slots.set("tables", overview_tables(sheets));
  slots.set("explanations", text_slots({"Each map shows the likeliest third of the normal years, where it has a chance "
                                        "of at least 40%. The scores are of past "
                                        "forecasts, each made without the outcome. A ranked probability skill score "
                                        "(RPSS) above 0 is better than 33% for each category."}));
  return render_page(bulletin_template, slots, [&](Slots& filled, Detail detail) {
    Json data = page_data(common, detail), maps = Json::array();
    for (const size_t index : spread(sheets.size(), detail.items(36))) {
      if (sheets[index].page.empty()) continue;
      const Json page = Json::parse(sheets[index].page);
      data.update({{"palette", page["palette"]}});
      maps.push_back({{"lead", sheets[index].lead}, {"forecast", page["forecast"]}});
    }
    data["bulletin"] = {{"sheets", maps}};
    filled.set("data", script_text(data));
  });
}

}  // namespace eofcast
