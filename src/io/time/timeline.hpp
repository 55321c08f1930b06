#pragma once

#include <string>
#include <vector>

#include "io/part.hpp"

namespace eofcast::io {

/// The steps of several files on one axis.
struct Timeline {
  TimeAxis axis;
  /// For each part and each of its steps: the row, or `none`.
  std::vector<std::vector<size_t>> rows;
  /// For each row, whether any file has it.
  std::vector<bool> held;
  std::vector<std::string> notes;
};

struct TimeChoice {
  /// Partial dates, inclusive; empty for no bound.
  std::string from, until;
  /// Give each distinct stamp a row and look for no step. For describing a record that is too uneven to use.
  bool as_stamped = false;
};

/// The axis is empty if no step lies within the bounds.
Timeline make_timeline(const std::vector<Part>& parts, const TimeChoice& choice);

/// "2001-03-01 to 2001-05-01, 2004-01-01 and 3 more", for some ascending rows.
std::string describe_rows(const TimeAxis& axis, const std::vector<size_t>& rows);

}  // namespace eofcast::io
