#include "io/table/labels.hpp"

#include <algorithm>
#include <set>

#include "io/text.hpp"

namespace eofcast::io {
namespace {

bool names_an_id(const std::string& name) {
  for (const char* ending : {"station id", "station number", "station no", "station code"})
    if (name.ends_with(ending)) return true;
  return is_one_of(name, {"id", "stationid", "site id", "site no", "wmo", "wmo id", "stn id"});
}

bool identifies(const std::string& name) { return names_an_id(name) || is_one_of(name, {"station", "stn"}); }

size_t distinct_cells(const Frame& frame, size_t column) {
  std::set<std::string_view> cells;
  for (const Row& row : frame.rows) cells.insert(row.at(column));
  return cells.size();
}

/// Where no time repeats, stations may still follow one another; but an "id" may as well number the rows.
bool tells_stations_in_turn(const Frame& frame, size_t column) {
  const std::string name = plain_name(frame.names[column]);
  if (label_merit(name) == 0 || name == "code" ||
      std::ranges::any_of(frame.rows, [&](const Row& row) { return row.at(column).empty(); }))
    return false;
  return (identifies(name) && name != "id") || comes_in_runs(frame, column);
}

}  // namespace

int label_merit(const std::string& name) {
  if (is_one_of(name, {"station name", "site name", "name"})) return 3;
  if (is_one_of(name, {"station", "site", "gauge", "location", "region", "series", "stn", "place", "city"})) return 2;
  return names_an_id(name) || name == "code";
}

size_t changes_in(const Frame& frame, size_t column) {
  size_t changes = 0;
  for (size_t i = 1; i < frame.rows.size(); ++i) changes += frame.rows[i].at(column) != frame.rows[i - 1].at(column);
  return changes;
}

bool comes_in_runs(const Frame& frame, size_t column) {
  const size_t distinct = distinct_cells(frame, column);
  return 2 * distinct <= frame.rows.size() && changes_in(frame, column) + 1 == distinct;
}

void choose_labels(const Frame& frame, const std::vector<size_t>& candidates, bool repeats, ValueColumns& columns) {
  // One ID under two names is a station that was renamed.
  const bool one_station = std::ranges::any_of(candidates, [&](size_t column) {
    return identifies(plain_name(frame.names[column])) && changes_in(frame, column) == 0;
  });
  // The best named of those that tell most stations apart; with a column of quantities, if any.
  size_t best = none, quantity = none;
  std::tuple<bool, size_t, int> best_rank{false, 1, 9};
  for (const size_t column : candidates) {
    if (!repeats && (one_station || !tells_stations_in_turn(frame, column))) continue;
    const std::string name = plain_name(frame.names[column]);
    const std::tuple rank{label_merit(name) > 0, distinct_cells(frame, column), label_merit(name)};
    if (std::get<1>(rank) < 2) continue;
    if (is_one_of(name, {"variable", "parameter", "element"})) {
      quantity = column;
    } else if (rank > best_rank) {
      std::tie(best, best_rank) = std::pair(column, rank);
    }
  }
  if (best != none) columns.labels = {best};
  if (best == none && repeats && columns.latitude != none) columns.labels = {columns.latitude, columns.longitude};
  if (quantity != none) columns.labels.push_back(quantity);

  for (const size_t column : candidates) {
    const std::string name = plain_name(frame.names[column]);
    if (label_merit(name) == 0 || distinct_cells(frame, column) > std::get<1>(best_rank)) continue;
    columns.aliases.push_back(column);
    if (identifies(name) && (columns.id == none || names_an_id(name))) columns.id = column;
  }
}

}  // namespace eofcast::io
