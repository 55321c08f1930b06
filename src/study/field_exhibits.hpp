#pragma once

#include "data/exhibit.hpp"
#include "data/series.hpp"
#include "study/settings.hpp"

namespace eofcast {

/// A forecast field and what came to pass, on the locations of a record.
struct FieldPair {
  std::string name;
  std::vector<float> observed, forecast;
};

/// Whether a field on this space is drawn as a map, and not as a line over its locations.
bool is_drawn_as_map(const Space& space);

/// Each pair side by side, on one scale.
Exhibit side_by_side(std::string title, std::string caption, const Series& record, const std::vector<FieldPair>& pairs);

/// The rows of `hindcast.show`, ascending. Throws `UsageError` for a time that the record does not have.
std::vector<size_t> shown_rows(const TimeAxis& time, const HindcastSettings& settings);

}  // namespace eofcast
