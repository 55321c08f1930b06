#include "io/join/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "data/rate.hpp"
#include "io/join/accumulation.hpp"
#include "io/join/mask.hpp"
#include "io/join/quantity.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Earlier files come first, so that a file added later never changes the past.
void put_in_order(std::vector<Part>& parts) {
  std::vector<std::tuple<int, int, int, std::string, size_t>> keys;
  for (const Part& part : parts) {
    Instant first = std::numeric_limits<Instant>::max();
    for (const Instant stamp : part.times.stamps)
      if (stamp != Times::unknown) first = std::min(first, stamp);
    const Date date = first == std::numeric_limits<Instant>::max() ? Date{} : to_date(first, part.times.calendar);
    keys.emplace_back(date.year, date.month * 32 + date.day, date.second, part.path, keys.size());
  }
  std::ranges::sort(keys);
  std::vector<Part> ordered;
  ordered.reserve(parts.size());
  for (const auto& key : keys) ordered.push_back(std::move(parts[std::get<4>(key)]));
  parts = std::move(ordered);
}

std::optional<Box> box_of(const Source& source) {
  for (const auto& [key, bounds] : {std::pair("latitude", source.latitude), std::pair("longitude", source.longitude)})
    if (!bounds.empty() && bounds.size() != 2)
      throw UsageError("`{}`: expected two bounds, as in [-30, 30], found {}", key, bounds.size());
  if (source.latitude.empty() && source.longitude.empty()) return std::nullopt;
  Box box;
  if (!source.latitude.empty()) std::tie(box.south, box.north) = std::minmax(source.latitude[0], source.latitude[1]);
  if (!source.longitude.empty()) std::tie(box.west, box.east) = std::pair(source.longitude[0], source.longitude[1]);
  return box;
}

void reconcile_units(ReadingPlan& plan, const std::string& asked) {
  std::string& units = plan.variable.units;
  if (!asked.empty()) units = asked;
  for (const Part& part : plan.parts) {
    const std::string& own = part.variable.units;
    if (units.empty()) units = own;
    const auto conversion = own.empty() ? Conversion{} : find_conversion(part.variable, units);
    if (!conversion)
      throw DataError("{}: {} is in '{}', which cannot be converted to '{}', the units of {}", part.path,
                      part.variable.name, own, units, asked.empty() ? plan.parts.front().path : "the key `units`");
    if (conversion->changes_values()) add_notes(plan.notes, {fmt::format("Converted values in {} to {}.", own, units)});
    plan.conversions.push_back(*conversion);
  }
  plan.variable.is_daily_amount &= !rate_of(units);
}

}  // namespace

std::string ReadingPlan::subject() const {
  const auto others = parts.size() - static_cast<size_t>(std::ranges::count(parts, parts.front().path, &Part::path));
  return parts.front().path + (others > 0 ? " and " + counted(others, "more file") : "");
}

Places places_of(const std::vector<Part>& parts, const Source& source, const ReadOptions& options,
                 std::vector<std::string>& notes, Monitor& monitor) {
  Places places = choose_places(parts, box_of(source));
  if (!source.mask.empty()) {
    const std::vector<std::string> masks = resolve_files({.files = {source.mask}}, options, monitor);
    if (masks.size() > 1) throw UsageError("`mask`: expected one file, found {}", listed(masks));
    notes.push_back(apply_mask(places, *parts.front().layout, masks.front(), source));
  }
  if (source.coarsen.value_or(1) > 1) coarsen(places, static_cast<size_t>(source.coarsen.value_or(1)));
  return places;
}

ReadingPlan make_plan(std::vector<Part> parts, const Source& source, const ReadOptions& options, Monitor& monitor) {
  put_in_order(parts);
  ReadingPlan plan{.parts = std::move(parts), .level = source.level};
  for (Part& part : plan.parts)
    if (!source.file_units.empty()) part.variable.units = source.file_units;
  for (const Part& part : plan.parts) add_notes(plan.notes, part.notes);
  settle_accumulations(plan.parts, plan.notes);
  plan.floors = settle_quantity(plan.parts, !source.file_units.empty(), plan.notes);
  plan.variable = plan.parts.front().variable;
  reconcile_units(plan, source.units);
  plan.places = places_of(plan.parts, source, options, plan.notes, monitor);
  return plan;
}

std::vector<double> levels_of(const std::vector<Part>& parts) {
  std::vector<double> levels;
  for (const Part& part : parts) levels.insert(levels.end(), part.levels.values.begin(), part.levels.values.end());
  std::erase_if(levels, [](double level) { return !std::isfinite(level); });
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end(), same_level), levels.end());
  return levels;
}

std::string describe_levels(const std::vector<Part>& parts) {
  const Axis& axis = parts.front().levels;
  if (parts.front().several_level_axes) return fmt::format("{} combinations of {}", axis.values.size(), axis.name);
  std::vector<std::string> values;
  for (const double level : levels_of(parts)) values.push_back(fmt::format("{:g}", level));
  if (values.empty()) return "";
  return fmt::format("{}: {}{}", axis.name, listed(values, 40),
                     axis.units.empty() || axis.units == "1" ? "" : " " + axis.units);
}

size_t level_index(const Part& part, std::optional<double> level) {
  const std::vector<double>& values = part.levels.values;
  return !level || values.empty() ? 0 : level_index(values, *level);
}

void keep_level(std::vector<Part>& parts, std::optional<double> level) {
  const std::string subject = parts.front().path + ": " + parts.front().variable.name, levels = describe_levels(parts);
  if (std::ranges::any_of(parts, &Part::several_level_axes))
    throw DataError("{} has {}, and `level` can choose along one axis only", subject, levels);
  if (!level && levels_of(parts).size() > 1)
    throw UsageError("{} has several levels ({}); choose one with `level`", subject, levels);
  if (level && levels.empty()) throw UsageError("{} has no levels; remove `level`", subject);
  std::erase_if(parts, [&](const Part& part) { return level_index(part, level) == none; });
  if (parts.empty()) throw DataError("{} has no level {:g}; it has {}", subject, level.value_or(0), levels);
}

}  // namespace eofcast::io
