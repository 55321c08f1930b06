#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "data/series.hpp"

namespace eofcast::io {

inline constexpr size_t none = static_cast<size_t>(-1);

/// From `first` up to, and not including, `end`.
struct IndexRange {
  size_t first = 0, end = 0;
  size_t size() const { return end - first; }
  bool contains(size_t index) const { return index >= first && index < end; }
};

/// The places of a file, in the file's own order, as `rows` x `columns` cells.
struct Layout {
  enum class Kind { regular, curvilinear, stations };

  Kind kind = Kind::stations;
  size_t rows = 1, columns = 1;
  /// Grids only.
  Axis y, x;
  /// One for each cell, where known. A regular grid leaves them empty.
  std::vector<double> latitude, longitude, area;
  /// Stations only.
  std::vector<std::string> names;

  size_t size() const { return rows * columns; }
  static Layout of_stations(std::vector<std::string> names);
  static Layout of_grid(Axis latitude, Axis longitude);
};

bool same_layout(const Layout& a, const Layout& b);

/// The time steps of a file, in the file's own order.
struct Times {
  /// The stamp of a step whose time is missing.
  static constexpr Instant unknown = std::numeric_limits<Instant>::min();

  Calendar calendar = Calendar::standard;
  /// Empty if the variable has no time axis.
  std::vector<Instant> stamps;
  /// What the file says that each step averages over; empty, or of no length, where it does not say.
  std::vector<Period> bounds;
  /// The start of the forecast that each step is from; empty if the file does not say.
  std::vector<Instant> starts;
  /// Where bounds do not say otherwise, each stamp ends its step, if the record's steps are shorter than this.
  Instant ends_steps_under = 0;
  /// Whether the bounds are CF's `climatology`, which may span many years.
  bool climatological = false;
};

inline constexpr Instant shortest_month = 28 * seconds_per_day;

struct Slab {
  IndexRange steps, rows, columns;
  size_t level = 0;
  size_t size() const { return steps.size() * rows.size() * columns.size(); }
};

class SlabReader {
 public:
  /// The smallest block that is cheap to read.
  struct Chunk {
    size_t steps = 1, rows = 1, columns = 1;
  };

  virtual ~SlabReader() = default;
  virtual Chunk chunk() const = 0;
  /// Fills `values` as step x row x column, unpacked, with `missing_value` where there is none.
  virtual void read(const Slab& slab, std::span<float> values) = 0;
  /// On what has been read so far.
  virtual std::vector<std::string> notes() const { return {}; }
};

/// One variable of one file: all about it but the values, which are read on demand.
struct Part {
  std::string path;
  Variable variable;
  Times times;
  std::shared_ptr<const Layout> layout;
  /// The axis that `level` chooses along; without values if there is none.
  Axis levels;
  /// Whether `levels` numbers the combinations of several axes, which no one key can choose among.
  bool several_level_axes = false;
  /// Whether the variable has no axis of time, and so just one step to read.
  bool timeless = false;
  std::function<std::unique_ptr<SlabReader>()> open;
  std::vector<std::string> notes;
  /// Whether the values are sums over time, and so may be running totals.
  bool accumulated = false;
  /// ECMWF's monthly means of such sums are per day. These are the units that ECMWF gave them, and `edited` tells that
  /// another program may have changed them since.
  std::string daily_units;
  bool edited = false;
  /// Where steps overlap, the one with the fewest signs of being preliminary is used. These are the file's own, and
  /// those of single steps; empty if none has one.
  int preliminary_signs = 0;
  std::vector<bool> preliminary_steps;
  /// For a file that holds a preliminary version beside the final one.
  std::function<std::unique_ptr<SlabReader>()> open_preliminary;
};

/// Lets 0.494 name a depth of 0.494025.
bool same_level(double a, double b);
/// Where some levels have one, or `none`.
size_t level_index(const std::vector<double>& levels, double level);

/// How often the words of a path or a title call data preliminary.
int preliminary_signs_in(std::string_view text);

/// A `Part::open` for values in memory, as (step x level) x cell.
std::function<std::unique_ptr<SlabReader>()> reader_of(std::shared_ptr<const Matrix<float>> values, size_t columns,
                                                       size_t levels = 1);

/// Appends the notes that are not there yet.
void add_notes(std::vector<std::string>& notes, const std::vector<std::string>& more);

}  // namespace eofcast::io
