#include "study/field_exhibits.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/error.hpp"

namespace eofcast {

bool is_drawn_as_map(const Space& space) { return space.is_grid() || space.shape.size() == 2; }

Exhibit side_by_side(std::string title, std::string caption, const Series& record,
                     const std::vector<FieldPair>& pairs) {
  Exhibit exhibit{std::move(title), std::move(caption)};
  if (is_drawn_as_map(record.space)) {
    auto& maps = exhibit.content.emplace<Maps>(
        Maps{record.space, record.variable.units, {}, {2 * pairs.size(), record.space.size()}});
    for (const FieldPair& pair : pairs) {
      std::ranges::copy(pair.observed, maps.frames.row(maps.names.size()).begin());
      std::ranges::copy(pair.forecast, maps.frames.row(maps.names.size() + 1).begin());
      // The page draws frames abreast whose names agree up to a bar.
      maps.names.insert(maps.names.end(), {pair.name + " | True", pair.name + " | Forecast"});
    }
    return exhibit;
  }
  auto& charts = exhibit.content.emplace<ChartSet>();
  std::vector<double> locations(record.space.size());
  std::iota(locations.begin(), locations.end(), 0);
  const Curve::Style style =
      record.space.shape.empty() || locations.size() == 1 ? Curve::Style::points : Curve::Style::line;
  for (const FieldPair& pair : pairs) {
    charts.names.push_back(pair.name);
    charts.charts.push_back(
        {record.space.shape.empty() ? "Series, from 0" : "Point",
         record.variable.units.empty() ? record.variable.name : record.variable.units,
         {{.name = "True", .x = locations, .y = {pair.observed.begin(), pair.observed.end()}, .style = style},
          {.name = "Forecast", .x = locations, .y = {pair.forecast.begin(), pair.forecast.end()}, .style = style}}});
  }
  return exhibit;
}

std::vector<size_t> shown_rows(const TimeAxis& time, const HindcastSettings& settings) {
  std::set<size_t> rows;
  for (const std::string& text : settings.show) {
    const std::optional<Period> period = parse_period(text, time.calendar);
    const size_t row = period ? time.rows_known_at(period->start) : time.size();
    if (row == time.size() || period->end <= time.periods.front().start)
      throw UsageError("hindcast.show: expected times from {} to {}, found '{}'",
                       time.label(time.trajectory_start(time.size() - 1)), time.label(time.size() - 1), text);
    // A stamp may end its period.
    const size_t stamped = time.rows_before(period->start);
    rows.insert(stamped < time.size() && time.stamps[stamped] < period->end ? stamped : row);
  }
  return {rows.begin(), rows.end()};
}

}  // namespace eofcast
