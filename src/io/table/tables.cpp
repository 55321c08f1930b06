#include "io/table/tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/limits.hpp"
#include "io/missing_codes.hpp"
#include "io/table/recode.hpp"
#include "io/table/words.hpp"
#include "io/text.hpp"
#include "io/workbook/workbook.hpp"

namespace eofcast::io {
namespace {

/// Final data come before preliminary ones, and then the table that starts first.
std::pair<int, Instant> precedence(const DatedTable& table) {
  return {preliminary_signs_in(table.path), std::ranges::min(table.moments, {}, &Moment::stamp).stamp};
}

std::vector<Station> all_stations(const std::vector<DatedTable>& tables, const Source& source) {
  std::vector<Station> stations;
  std::map<std::string, std::string> units;
  for (const DatedTable& table : tables) {
    for (const Station& station : table.stations) {
      const auto [entry, fresh] = units.emplace(station.name, station.units);
      if (fresh) stations.push_back(station);
      if (entry->second != station.units && !entry->second.empty() && !station.units.empty() &&
          source.file_units.empty())
        throw DataError("{}: {} is in {}, but in {} in an earlier file; if only the label differs, set `file_units`",
                        table.path, station.name, station.units, entry->second);
    }
  }
  return stations;
}

/// A name picks the station that has it; failing that, those that have it as an ID or as their quantity; and failing
/// that, those that start or end with it.
std::vector<Station> pick(const std::vector<Station>& stations, const std::vector<std::string>& asked,
                          const std::string& path) {
  if (asked.empty()) return stations;
  std::vector<Station> picked;
  for (const std::string& name : asked) {
    const std::string plain = plain_name(name);
    bool found = false;
    for (int leniency = 0; leniency < 3 && !found; ++leniency) {
      for (const Station& station : stations) {
        const std::string own = plain_name(station.name);
        const bool partly = name == "value" || own.starts_with(plain + " ") || own.ends_with(" " + plain);
        const bool loosely = own == plain || plain_name(station.quantity) == plain ||
                             std::ranges::count(station.aliases, plain, plain_name) > 0;
        if (!(leniency == 0 ? station.name == name : leniency == 1 ? loosely : partly)) continue;
        found = true;
        if (std::ranges::count(picked, station.name, &Station::name) == 0) picked.push_back(station);
      }
    }
    if (found) continue;
    std::vector<std::string> names;
    std::ranges::transform(stations, std::back_inserter(names), &Station::name);
    throw DataError("{} has no column '{}'; it has {}", path, name, listed(names, 30));
  }
  return picked;
}

/// The variable's name becomes that of a NetCDF variable, so it is kept plain.
Variable variable_of(const std::vector<Station>& stations) {
  const auto shared = [&](std::string Station::*text) {
    return std::ranges::count(stations, stations[0].*text, text) == std::ssize(stations) ? stations[0].*text : "";
  };
  const std::string heading = shared(&Station::quantity);
  std::string name(trim(heading.substr(0, std::min<size_t>(heading.find_first_of("(["), 60))));
  std::ranges::replace_if(
      name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  const bool reserved = is_one_of(name, {"init", "lead", "station", "valid_time", "member", "category"});
  if (name.empty() || !is_letter(name.front()) || reserved) name = "value";
  return {name, shared(&Station::units), heading == "value" ? "" : heading};
}

Layout layout_of(const std::vector<Station>& stations, std::vector<std::string>& notes) {
  Layout layout{.columns = stations.size()};
  std::vector<std::string> unplaced;
  for (const Station& station : stations) {
    layout.names.push_back(station.name);
    layout.latitude.push_back(station.latitude);
    layout.longitude.push_back(station.longitude);
    if (std::isnan(station.latitude + station.longitude)) unplaced.push_back(station.name);
  }
  if (!unplaced.empty()) layout.latitude = layout.longitude = {};
  if (!unplaced.empty() && unplaced.size() < stations.size())
    notes.push_back(fmt::format("No positions are used, since these stations lack one: {}.", listed(unplaced)));
  return layout;
}

Times times_of(const std::vector<DatedTable>& tables, Calendar calendar) {
  std::vector<Moment> moments;
  for (const DatedTable& table : tables) moments.insert(moments.end(), table.moments.begin(), table.moments.end());
  std::ranges::stable_sort(moments, {}, &Moment::stamp);
  Times times{calendar};
  for (const Moment& moment : moments) {
    if (!times.stamps.empty() && times.stamps.back() == moment.stamp) continue;
    times.stamps.push_back(moment.stamp);
    times.bounds.push_back(moment.bounds);
  }
  return times;
}

/// Enters one table's values where none are yet, and returns how many were there already.
size_t enter(const DatedTable& table, const Part& part, Matrix<float>& values) {
  std::map<std::string_view, size_t> column_named;
  for (const std::string& name : part.layout->names) column_named.emplace(name, column_named.size());
  std::vector<size_t> columns, rows;
  for (const Station& station : table.stations)
    columns.push_back(column_named.try_emplace(station.name, none).first->second);
  for (const Moment& moment : table.moments)
    rows.push_back(std::ranges::lower_bound(part.times.stamps, moment.stamp) - part.times.stamps.begin());

  std::vector<bool> own(values.rows() * values.columns());
  size_t repeats = 0;
  for (const auto& [moment, station, value] : table.observations) {
    if (columns[station] == none) continue;
    float& cell = values(rows[moment], columns[station]);
    const size_t at = rows[moment] * values.columns() + columns[station];
    if (std::isnan(cell) || (is_likely_code(cell) && cell != value)) {
      cell = value;
      own[at] = true;
    } else if (own[at] && cell != value && !is_likely_code(value)) {
      throw DataError(
          "{}, line {}: {} comes twice, with {} and {} for {}; remove one, or name the column that tells them apart in "
          "`station_column` or `time_columns`",
          table.path, table.lines[moment], format_instant(table.moments[moment].stamp, part.times.calendar), cell,
          value, table.stations[station].name);
    } else {
      ++repeats;
    }
  }
  return repeats;
}

/// A layout that the headings give is not held to: a newer file's own headings serve as well.
void report_layout(const std::vector<DatedTable>& tables, bool whole, Source& keys) {
  // A key that the user left open gets the value that the tables agree on.
  const auto adopt = [&](auto key, bool from_any) {
    auto value = tables.front().keys.*key;
    for (const DatedTable& table : tables) {
      if (value.empty() && from_any) value = table.keys.*key;
      if (table.keys.*key != value && !(from_any && (table.keys.*key).empty())) return;
    }
    if ((keys.*key).empty()) keys.*key = value;
  };
  for (const auto key : {&Source::date_order, &Source::decimal}) adopt(key, true);
  if (!whole || tables.size() > 1) adopt(&Source::each_file, false);
  adopt(&Source::station_column, false);
  for (const auto key : {&Source::time_columns, &Source::value_columns})
    if (whole || !tables.front().is_self_describing) adopt(key, false);
}

}  // namespace

Part join_tables(std::vector<DatedTable> tables, const Source& source, const ReadOptions& options) {
  std::ranges::stable_sort(tables, {}, precedence);
  Part part{.path = tables.front().path};
  for (const DatedTable& table : tables) add_notes(part.notes, table.notes);
  name_stations(tables, source.each_file, part.notes);
  const std::vector<Station> all = all_stations(tables, source), stations = pick(all, source.variable, part.path);
  Recodes unused = parse_recodes(source.recode);
  for (const Station& station : all)
    for (const std::string& scope : {station.name, station.quantity, {}}) unused.erase(scope);
  if ((options.decided || options.found) && !unused.empty())
    throw DataError("`recode`: {} has no column or station '{}'", part.path, unused.begin()->first);
  for (Source* keys : {options.decided, options.found})
    if (keys) report_layout(tables, keys == options.found, *keys = source);
  part.variable = variable_of(stations);
  part.layout = std::make_shared<Layout>(layout_of(stations, part.notes));
  part.times = times_of(tables, source.stated_calendar().value_or(Calendar::standard));

  require_memory(
      static_cast<double>(part.times.stamps.size()) * static_cast<double>(stations.size()) * 2 * sizeof(float),
      part.path);
  auto values = std::make_shared<Matrix<float>>(part.times.stamps.size(), stations.size(), missing_value);
  for (const DatedTable& table : tables)
    if (const size_t repeats = enter(table, part, *values))
      part.notes.push_back(fmt::format("The data overlap: {} repeats {} given before, and the first of each is used.",
                                       table.path, counted(repeats, "value")));
  resolve_codes(*values, stations, part, source, options);
  part.open = reader_of(std::move(values), stations.size());
  return part;
}

Part read_tables(const std::vector<std::string>& paths, const Source& source, const ReadOptions& options,
                 Monitor& monitor) {
  std::vector<DatedTable> tables;
  for (const std::string& path : paths) {
    monitor.check();
    if (file_kind(path) != FileKind::table)
      throw DataError("{} is not a table, unlike {}; give files of one kind", path, paths.front());
    tables.push_back(parse_table(table_text(path, source), path, source));
  }
  return join_tables(std::move(tables), source, options);
}

}  // namespace eofcast::io
