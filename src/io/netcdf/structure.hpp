#pragma once

#include <string>
#include <vector>

#include "io/netcdf_file.hpp"

namespace eofcast::io {

enum class Role { other, time, latitude, longitude, y, x, level };

struct NetcdfVariable {
  int id = 0;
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
struct Shape {
  const NetcdfVariable *time = nullptr, *latitude = nullptr, *longitude = nullptr;
  int time_dimension = -1, row_dimension = -1, column_dimension = -1;
  /// ERA5's `expver`, of which each time fills only one.
  int version_dimension = -1;
  /// All others, which `level` chooses along.
  std::vector<int> level_dimensions;
};

/// Finds axes by CF attributes and by their common names.
class Structure {
 public:
  explicit Structure(const NetcdfFile& file);

  const NetcdfFile& file() const { return file_; }
  const std::vector<NetcdfVariable>& variables() const { return variables_; }
  const NetcdfVariable* find(const std::string& name) const;
  /// The coordinate variable of a dimension, or null.
  const NetcdfVariable* axis_of(int dimension) const;
  /// The likeliest variable of a role among those that vary only along `dimensions`, or null.
  const NetcdfVariable* coordinate(Role role, const NetcdfVariable& subject, const std::vector<int>& dimensions) const;
  Shape shape_of(const NetcdfVariable& variable) const;

 private:
  bool is_level(int dimension) const;
  void find_places(const NetcdfVariable& variable, Shape& shape) const;

  const NetcdfFile& file_;
  std::vector<NetcdfVariable> variables_;
};

}  // namespace eofcast::io
