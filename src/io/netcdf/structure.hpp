#pragma once

#include <string>
#include <vector>

#include "io/netcdf/array_file.hpp"

namespace eofcast::io {

enum class Role { other, time, latitude, longitude, y, x, level, lead };

/// 1 for a dimension that is absent.
inline size_t length_of(const ArrayFile& file, int dimension) {
  return dimension < 0 ? 1 : file.dimension_length(dimension);
}

struct NetcdfVariable {
  int id = 0;
  /// Without its group.
  std::string name;
  /// Without the last dimension of a variable of characters.
  std::vector<int> dimensions;
  bool numeric = true;
  /// Whether it is named after its one dimension.
  bool is_axis = false;
  Role role = Role::other;

  bool has(int dimension) const;
};

/// What a variable's dimensions stand for. A dimension that is absent is -1.
struct AxisRoles {
  const NetcdfVariable *time = nullptr, *latitude = nullptr, *longitude = nullptr;
  int time_dimension = -1, row_dimension = -1, column_dimension = -1;
  /// Both or neither, for forecasts. `time` is then their valid time, or the start if the file gives none, and one of
  /// their dimensions is that of time.
  const NetcdfVariable *start = nullptr, *lead = nullptr;
  int start_dimension = -1, lead_dimension = -1;
  /// ERA5's `expver`, of which each time fills only one.
  int version_dimension = -1;
  /// All others, which `level` chooses along.
  std::vector<int> level_dimensions;
};

/// Whether a lead is ECMWF's `forecastMonth`.
bool numbers_months(const NetcdfVariable& lead);

/// Whether a time says that forecasts start at it.
bool is_start(const ArrayFile& file, const NetcdfVariable& time);

/// Finds axes by CF attributes and by their common names.
class Structure {
 public:
  explicit Structure(const ArrayFile& file);

  const ArrayFile& file() const { return file_; }
  const std::vector<NetcdfVariable>& variables() const { return variables_; }
  /// As `ArrayFile::find_variable`.
  const NetcdfVariable* find(const std::string& reference, const NetcdfVariable* from = nullptr) const;
  /// The coordinate variable of a dimension, or null.
  const NetcdfVariable* axis_of(int dimension) const;
  /// The likeliest variable of a role among those that vary only along `dimensions`, or null.
  const NetcdfVariable* coordinate(Role role, const NetcdfVariable& subject, const std::vector<int>& dimensions) const;
  /// The leads of a single start are steps of time, unless `by_start`. The dimensions `layers` are never places.
  AxisRoles axes_of(const NetcdfVariable& variable, bool by_start = false, const std::vector<int>& layers = {}) const;

 private:
  bool is_level(int dimension) const;
  void find_forecast_axes(const NetcdfVariable& variable, bool by_start, AxisRoles& axes) const;
  void find_places(const NetcdfVariable& variable, const std::vector<int>& layers, AxisRoles& axes) const;

  const ArrayFile& file_;
  std::vector<NetcdfVariable> variables_;
};

}  // namespace eofcast::io
