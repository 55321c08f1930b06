#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/join/places.hpp"
#include "io/source.hpp"
#include "io/time/timeline.hpp"
#include "io/units.hpp"

namespace eofcast::io {

/// All that is known of a record before its values are read.
struct ReadingPlan {
  Variable variable;
  /// In order of their first times, which is their order of precedence among those equally final.
  std::vector<Part> parts;
  /// For each part, to the variable's units.
  std::vector<Conversion> conversions;
  /// For each part, in its own units: a lower value is impossible.
  std::vector<float> floors;
  Timeline timeline;
  Places places;
  std::optional<double> level;
  std::vector<std::string> notes;

  /// The file, or the first of several, for messages.
  std::string subject() const;
};

/// Aligns the parts, and applies the keys that choose places.
Places places_of(const std::vector<Part>& parts, const Source& source, const ReadOptions& options,
                 std::vector<std::string>& notes, Monitor& monitor);

/// Orders and aligns the parts and applies the keys that choose places and units. It leaves the timeline and the
/// level to the caller.
ReadingPlan make_plan(std::vector<Part> parts, const Source& source, const ReadOptions& options, Monitor& monitor);

/// The distinct levels of some parts.
std::vector<double> levels_of(const std::vector<Part>& parts);
/// "level: 825, 850 millibars".
std::string describe_levels(const std::vector<Part>& parts);
/// Where a part has a level, or `none`.
size_t level_index(const Part& part, std::optional<double> level);
/// Drops the parts without the level. Throws if that leaves none, or if there are several levels and none is given.
void keep_level(std::vector<Part>& parts, std::optional<double> level);

}  // namespace eofcast::io
