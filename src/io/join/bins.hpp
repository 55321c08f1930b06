#pragma once

#include <string>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// The rows of a result, each made of some consecutive rows of the files.
struct Bins {
  TimeAxis axis;
  std::vector<IndexRange> sources;
  /// Whether a row may have several sources.
  bool averages = false;

  IndexRange sources_of(IndexRange bins) const { return {sources[bins.first].first, sources[bins.end - 1].end}; }
};

/// `average` is "day", "week" (Monday to Sunday), "month", or empty for the rows as they are. A period that the axis
/// does not cover whole is left out.
Bins make_bins(const TimeAxis& axis, const std::string& average);

}  // namespace eofcast::io
