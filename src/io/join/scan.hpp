#pragma once

#include <functional>
#include <span>
#include <vector>

#include "io/join/plan.hpp"

namespace eofcast::io {

/// Some neighbouring cells of a file at one time.
struct Line {
  /// Of the plan's timeline.
  size_t row;
  std::span<const float> values;
  /// As in `Placement`, for each value. `area` is null unless the grid is coarsened.
  const std::int32_t* location;
  const float* area;

  /// Calls take(index in the line, location) for each value that is present and wanted.
  template <class Take>
  void for_each(Take take) const {
    for (size_t i = 0; i < values.size(); ++i)
      if (values[i] == values[i] && location[i] != Placement::dropped) take(i, static_cast<size_t>(location[i]));
  }
};

struct Coverage {
  /// For each row of the timeline: whether it had a value, and whether it had values more than once.
  std::vector<bool> filled, repeated;
  std::vector<std::string> notes;

  /// From the first filled row to the last.
  IndexRange span() const;
  /// Adds sentences on the overlaps, gaps and empty steps among some rows to `sentences`.
  void report(const Timeline& timeline, IndexRange rows, std::vector<std::string>& sentences) const;
};

/// Passes every value of some rows to `visit`, holding one slab at a time. Where files overlap, the first with a
/// value at that time gives the whole step, final data going before preliminary ones.
Coverage scan(const ReadingPlan& plan, IndexRange rows, const std::function<void(const Line&)>& visit,
              Monitor& monitor);

}  // namespace eofcast::io
