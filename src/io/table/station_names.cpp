#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "io/container/members.hpp"
#include "io/missing_codes.hpp"
#include "io/table/tables.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// The mean change of a station from one of its values to the next.
double usual_change(const DatedTable& table) {
  std::vector<float> latest(table.stations.size(), missing_value);
  double sum = 0, count = 0;
  for (const Observation& seen : table.observations) {
    if (is_usual_code(seen.value)) continue;
    const float change = std::abs(seen.value - std::exchange(latest[seen.station], seen.value));
    if (std::isnan(change)) continue;
    sum += change;
    ++count;
  }
  return sum / std::max(count, 1.0);
}

/// Whether two files of one heading cover much the same time with other values, as those of two gauges do. `longest` is
/// the most values that any file has.
bool are_other_stations(const DatedTable& a, const DatedTable& b, size_t longest) {
  // Shares of the usual change from step to step. Rounding and a routine revision stay below the first. Neighbouring
  // stations' monthly temperatures may come as close as the second.
  constexpr double surely_revised = 0.03, surely_another = 0.25;
  // Preliminary values may be replaced by any others for a season.
  constexpr Instant preliminary = 92 * seconds_per_day;
  if (preliminary_signs_in(a.path) != preliminary_signs_in(b.path)) return false;
  std::map<std::pair<Instant, std::string_view>, float> known;
  for (const auto [moment, station, value] : a.observations)
    known[{a.moments[moment].stamp, a.stations[station].name}] = value;
  std::multiset<Instant> shared;
  double distance = 0;
  for (const auto [moment, station, value] : b.observations) {
    const auto found = known.find({b.moments[moment].stamp, b.stations[station].name});
    if (found == known.end() || is_usual_code(found->second) || is_usual_code(value)) continue;
    shared.insert(b.moments[moment].stamp);
    distance += std::abs(found->second - value);
  }
  if (distance == 0 || (2 * shared.size() <= longest && *shared.rbegin() - *shared.begin() <= preliminary))
    return false;
  const double apart = distance / static_cast<double>(shared.size()) / usual_change(a);
  if (apart < (10 * shared.size() <= longest ? 2 * surely_another : surely_revised)) return false;
  if (apart >= surely_another && 2 * shared.size() > std::min(a.observations.size(), b.observations.size()))
    return true;
  throw DataError(
      "{} and {} give other values for the same times, and may be two stations or a record and its revision; add "
      "`each_file = \"station\"` or `each_file = \"part\"`",
      a.path, b.path);
}

/// A spreadsheet drops an ID's leading zeros.
std::string plain_id(const std::string& id) {
  return lower_case(id.substr(std::min(id.find_first_not_of('0'), id.size() - 1)));
}

void name_by_id(std::vector<DatedTable>& tables) {
  std::map<std::string, std::map<std::string, std::string>> ids;
  for (const DatedTable& table : tables)
    for (const Station& station : table.stations)
      if (!station.id.empty()) ids[station.name].emplace(plain_id(station.id), station.id);
  for (DatedTable& table : tables) {
    for (Station& station : table.stations) {
      if (station.id.empty() || ids[station.name].size() < 2) continue;
      const std::string& id = ids[station.name][plain_id(station.id)];
      station.name = table.stations.size() == 1 ? id : fmt::format("{} {}", id, station.name);
    }
  }
}

std::string stem_of(const std::string& path) { return uncompressed_name(path).stem().string(); }

}  // namespace

void name_stations(std::vector<DatedTable>& tables, const std::string& each_file, std::vector<std::string>& notes) {
  name_by_id(tables);
  size_t longest = 0;
  std::set<std::string> stems;
  for (const DatedTable& table : tables) {
    longest = std::max(longest, table.observations.size());
    stems.insert(stem_of(table.path));
  }
  bool by_file = each_file == "station";
  for (size_t i = 1; i < tables.size() && each_file.empty() && !by_file; ++i)
    by_file = are_other_stations(tables[i - 1], tables[i], longest);
  if (by_file && each_file.empty())
    notes.emplace_back("The files cover the same times with other values, so each is a station.");
  for (DatedTable& table : tables) {
    table.keys.each_file = by_file ? "station" : "part";
    const std::string file = stems.size() == tables.size() ? stem_of(table.path) : table.path;
    for (Station& station : table.stations) {
      if (by_file) station.name = table.stations.size() == 1 ? file : fmt::format("{} {}", file, station.name);
      if (station.name.empty()) station.name = "value";
    }
  }
}

}  // namespace eofcast::io
