#include "report/bulletin/tables.hpp"
#include "transform/season.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace eofcast::report {
namespace {

/// The leads that a table shows are cut to about this many rows, but to no fewer than three leads.
constexpr size_t wanted_rows = 48, least_leads = 3;
constexpr size_t most_table_rows = 12'000;
/// A district of which the cells cover less says so.
constexpr double well_covered = 0.75;

struct PageCell {
  std::string heading, text;
  /// Classes of bulletin.css.
  std::string style = "number";
  std::string link = {};
};
using PageRow = std::vector<PageCell>;

Slots table_slots(const std::string& title, const std::string& caption, const std::vector<PageRow>& rows) {
  const auto cells_of = [](const PageRow& row, bool headings) {
    Slots cells;
    for (const PageCell& cell : row) {
      Slots slots("text", clipped(headings ? cell.heading : cell.text, 2000));
      slots.set("style", headings && cell.style != "number" ? "" : cell.style);
      slots.set("is_link", !cell.link.empty());
      slots.set("link", cell.link);
      cells.push_back(slots);
    }
    return cells;
  };
  Slots table("heading", title), body;
  for (const PageRow& row : rows) body.push_back(Slots("cells", cells_of(row, false)));
  table.set("caption", caption);
  table.set("header", cells_of(rows.front(), true));
  table.set("rows", body);
  return table;
}

std::string score_cell(double value) {
  if (std::isnan(value)) return "–";
  return std::abs(value) < 0.005 ? "0.00" : fmt::format("{}{:.2f}", value < 0 ? "−" : "", std::abs(value));
}

PageCell lean_cell(const Outlook& outlook, const char* heading, Lean lean) {
  constexpr const char* styles[] = {"below", "near", "above", "even", "unskilled", "dry", "none"};
  const std::string others[] = {"No clear signal", "No skill", outlook.wording.no_terciles, "–"};
  const auto index = static_cast<size_t>(lean);
  return {heading, index < 3 ? outlook.wording.categories.at(index) : others[index - 3],
          fmt::format("key {}", styles[index])};
}

bool is_partly_covered(const PlaceGroup& group, size_t place) {
  return !group.covered.empty() && group.covered[place] < well_covered &&
         !std::isnan(group.forecast.field.mean(0, place));
}

/// One row of a table: a place of a group at a lead.
class RowMaker {
 public:
  RowMaker(const Outlook& outlook, const PlaceGroup& group, size_t lead, size_t place)
      : outlook_(outlook), group_(group), forecast_(group.forecast), lead_(lead), place_(place) {}

  PageRow row() {
    std::string name = clipped(group_.names[place_]);
    if (is_partly_covered(group_, place_)) name += "\u00a0*";
    cells_ = {{group_.kind == PlaceGroup::Kind::indices    ? "Index"
               : group_.kind == PlaceGroup::Kind::stations ? "Station"
                                                           : "Area",
               name, "name"}};
    if (forecast_.leads() > 1) cells_.push_back({"For", outlook_.valid(lead_), "date"});
    if (outlook_.has_heatwaves())
      add_heatwave();
    else
      add_terciles();
    if (outlook_.is_review())
      add_outcome();
    else
      add_values();
    return cells_;
  }

 private:
  float at(const Matrix<float>& values) const { return values.empty() ? missing_value : values(lead_, place_); }
  std::string value(const Matrix<float>& values) const { return outlook_.value_text(at(values)); }
  std::string range(const Matrix<float>& low, const Matrix<float>& high) const {
    return std::isnan(at(low)) ? "–" : fmt::format("{} to {}", value(low), value(high));
  }

  bool is_onset() const { return outlook_.bulletin.task.target.statistic == Statistic::onset; }

  void add_terciles() {
    cells_.push_back(lean_cell(outlook_, "Outlook", outlook_.lean(group_, lead_, place_)));
    // The middle one takes up the rounding, so that the three make 100.
    const double below = std::round(100 * at(forecast_.terciles[0])),
                 above = std::min<double>(std::round(100 * at(forecast_.terciles[2])), 100 - below);
    for (size_t i = 0; const double chance : {below, 100 - below - above, above}) {
      const std::string& category = outlook_.wording.categories.at(i++);
      cells_.push_back({category.substr(0, category.find(' ')), chance_text(chance / 100)});
    }
  }

  void add_heatwave() {
    const Heatwaves& heat = forecast_.heatwaves;
    const float category = at(heat.category);
    const std::string name = category >= 1 ? Heatwaves::names.at(static_cast<size_t>(category) - 1) : "calm";
    cells_.push_back({"Outlook",
                      std::isnan(category) ? "–"
                      : category < 1       ? "No heatwave"
                                           : static_cast<char>(std::toupper(name[0])) + name.substr(1),
                      std::isnan(category) ? "" : "key " + name});
    cells_.push_back({"Chance of a heatwave", chance_text(at(heat.chances[0]))});
    cells_.push_back({"Strong or worse", chance_text(at(heat.chances[1]))});
  }

  void add_against_normal(const Matrix<float>& values) {
    const float normal = at(forecast_.reference.normal);
    cells_.push_back({"Normal", value(forecast_.reference.normal)});
    if (is_onset()) return;
    if (forecast_.is_amount)
      cells_.push_back({"Of normal", percent_text(normal > 0 && !std::isnan(at(forecast_.reference.lower_tercile))
                                                      ? at(values) / normal
                                                      : missing_value)});
    else
      cells_.push_back({"Anomaly", outlook_.difference_text(at(values) - normal)});
  }

  void add_values() {
    cells_.push_back({"Forecast", value(forecast_.field.mean)});
    cells_.push_back({"80% range", range(forecast_.field.lower, forecast_.field.upper)});
    for (size_t i = 0; is_onset() && i < forecast_.thresholds.size(); ++i)
      if (forecast_.thresholds[i] == last_onset(outlook_.bulletin.task.target))
        cells_.push_back({"No onset", chance_text(at(forecast_.exceedance[i]))});
    add_against_normal(forecast_.field.mean);
    if (outlook_.has_heatwaves()) {
      cells_.push_back({"Threshold", value(forecast_.heatwaves.threshold)});
      return;
    }
    cells_.push_back({"Near normal is", range(forecast_.reference.lower_tercile, forecast_.reference.upper_tercile)});
    if (!forecast_.spi.mean.empty()) cells_.push_back({"SPI", score_cell(at(forecast_.spi.mean))});
    if (outlook_.bulletin.skill.issues > 0)
      cells_.push_back({outlook_.metric == "acc"                   ? "Correlation"
                        : group_.kind == PlaceGroup::Kind::indices ? "MSSS"
                                                                   : "RPSS",
                        score_cell(at(group_.skill))});
  }

  void add_outcome() {
    const std::optional<size_t> outcome = group_.outcome(lead_, place_);
    cells_.push_back(lean_cell(outlook_, "Outcome", outcome ? static_cast<Lean>(*outcome) : Lean::none));
    if (outlook_.bulletin.has_values && !is_onset()) cells_.push_back({"Forecast", value(forecast_.field.mean)});
    cells_.push_back({"Observed", value(group_.observed)});
    if (is_onset())
      cells_.push_back({"Near normal is", range(forecast_.reference.lower_tercile, forecast_.reference.upper_tercile)});
    else
      add_against_normal(group_.observed);
  }

  const Outlook& outlook_;
  const PlaceGroup& group_;
  const Forecast& forecast_;
  size_t lead_, place_;
  PageRow cells_;
};

std::string caption_of(const Outlook& outlook, const PlaceGroup& group) {
  const std::string units = outlook.units();
  std::string caption = units.empty() ? "" : fmt::format("Values are in {}. ", units);
  if (group.kind == PlaceGroup::Kind::indices)
    caption += "Each is of the mean over its box, against that mean's own normal. ";
  if (group.kind == PlaceGroup::Kind::districts)
    caption += fmt::format(
        "Each figure is a mean over the area's {}, so chances and ranges are those of a typical point in it{}. ",
        outlook.locations.kind == PlaceGroup::Kind::cells ? "cells" : "stations",
        outlook.is_review() ? ", and the outcome is that of its largest part" : "");
  if (outlook.bulletin.task.target.statistic == Statistic::onset && !outlook.is_review())
    caption += "The forecast and the normal are medians. ";
  if (group.kind == PlaceGroup::Kind::indices && !outlook.has_heatwaves() && outlook.metric == "rpss" &&
      outlook.bulletin.skill.issues > 0)
    caption += "Its skill is the share of the normal's squared error that past forecasts removed (MSSS). ";
  for (size_t place = 0; place < group.covered.size(); ++place) {
    if (!is_partly_covered(group, place)) continue;
    caption += fmt::format("A star marks an area of which the data cover under {}. ", percent_text(well_covered));
    break;
  }
  if (outlook.has_heatwaves()) caption += "The outlook is the worst category that is as likely as not. ";
  return caption;
}

}  // namespace

Slots place_tables(const Outlook& outlook, Detail detail) {
  Slots tables;
  for (const PlaceGroup& group : outlook.groups) {
    const std::vector<size_t> leads =
        spread(group.forecast.leads(), std::max(least_leads, wanted_rows / group.names.size()));
    const size_t places = std::clamp<size_t>(detail.values(most_table_rows) / leads.size(), 1, group.names.size());
    std::vector<PageRow> rows;
    for (size_t place = 0; place < places; ++place)
      for (const size_t lead : leads) rows.push_back(RowMaker(outlook, group, lead, place).row());
    const char* title = group.kind == PlaceGroup::Kind::indices    ? "By index"
                        : group.kind == PlaceGroup::Kind::stations ? "By station"
                                                                   : "By area";
    tables.push_back(
        table_slots(title,
                    caption_of(outlook, group) +
                        (places < group.names.size()
                             ? fmt::format("{} more are left out for want of room.", group.names.size() - places)
                             : ""),
                    rows));
  }
  return tables;
}

Slots overview_tables(const std::vector<OverviewSheet>& sheets) {
  std::vector<PageRow> rows;
  rows.reserve(sheets.size());
  for (const OverviewSheet& sheet : sheets)
    rows.push_back(
        {{"Season", sheet.season, "name", sheet.folder + (sheet.page.empty() ? "/report.html" : "/bulletin.html")},
         {"From", sheet.lead, "name"},
         {"RPSS", score_cell(sheet.rpss)},
         {"Correlation", score_cell(sheet.correlation)},
         {"Hindcast", sheet.verdict, "prose"}});
  Slots tables;
  tables.push_back(table_slots("Skill by season and lead time", "Each season links to its own page.", rows));
  return tables;
}

}  // namespace eofcast::report
