#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/task.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {

/// Where some moments fall on an evenly stepped axis.
struct TimeLattice {
  Step step;
  /// One for each moment. Rows never descend, and two moments may share one.
  std::vector<size_t> rows;
  std::vector<Period> periods;
  std::vector<std::string> notes;
};

/// Each takes distinct moments in order of stamp.
/// Steps of whole months, or nothing. `season` is what the variable's or file's name suggests, if anything.
std::optional<TimeLattice> monthly_lattice(const std::vector<Moment>& moments, Calendar calendar,
                                           std::optional<Season> season);
/// Dekads or pentads, or nothing.
std::optional<TimeLattice> month_part_lattice(const std::vector<Moment>& moments, Calendar calendar);
/// Steps of a fixed length. Throws a `DataError` that names `subject` if the moments are too uneven.
TimeLattice fixed_lattice(const std::vector<Moment>& moments, Calendar calendar, const std::string& subject);

/// The least of the commonest values.
std::int64_t commonest(std::vector<std::int64_t> values);

inline std::int64_t floor_to(std::int64_t value, std::int64_t unit) { return value - (value % unit + unit) % unit; }

}  // namespace eofcast::io
