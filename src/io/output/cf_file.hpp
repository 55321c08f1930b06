#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "data/series.hpp"
#include "io/netcdf_file.hpp"
#include "io/output/chunks.hpp"
#include "io/output/files.hpp"

namespace eofcast::io {

/// Text attributes, in order. Empty ones are not written.
using Attributes = std::vector<std::pair<std::string, std::string>>;

/// A CF NetCDF-4 file being written, whose fields lie on one space.
class CfFile {
 public:
  CfFile(const Destination& destination, const Attributes& attributes);
  CfFile(const Destination& destination, const Space& space, const Attributes& attributes);

  NetcdfFile& netcdf() { return file_; }
  /// The nearest name that CF allows and that the file does not use yet.
  std::string claim(const std::string& wanted);
  /// Adds attributes to the file or, after `enter_group`, to that group.
  void annotate(const Attributes& attributes) { annotate({group_, NetcdfFile::global}, attributes); }
  /// What is defined from now on lies in a new group or, with no name, at the top again.
  void enter_group(const std::string& name);

  /// A length of 0 grows as it is written.
  int dimension(const std::string& name, size_t length);
  /// These three add a dimension with its coordinate, and return the dimension.
  int axis(const std::string& name, const std::vector<double>& values, const Attributes& attributes);
  int count_axis(const std::string& name, size_t length, const Attributes& attributes);
  int label_axis(const std::string& name, const std::vector<std::string>& labels, const Attributes& attributes);

  /// Bounds take no `calendar`, since they have the units of their coordinate.
  VariableId times(const std::string& name, const std::vector<int>& dimensions, std::optional<Calendar> calendar,
                   const Attributes& attributes);
  VariableId floats(const std::string& name, const std::vector<int>& dimensions, const Attributes& attributes);
  VariableId integers(const std::string& name, const std::vector<int>& dimensions, const Attributes& attributes);
  /// Over `outer` and then the space; the first of `outer` must be one that grows. `coordinates` names auxiliary
  /// coordinates beyond those of the space. Returns the field's number, for `put_field`.
  size_t field(const std::string& name, std::vector<int> outer, Attributes attributes,
               const std::string& coordinates = {});

  /// Each writes one step of a variable's first dimension.
  void put_times(VariableId id, size_t step, const std::vector<Instant>& instants);
  void put_floats(VariableId id, size_t step, const float* values);
  void put_integers(VariableId id, size_t step, const int* values);
  /// `maps` has a row of locations for each point of the field's second dimension, if it has one outside the
  /// space. `layer` is the position on the third, if it has that too. Steps must come in order.
  void put_field(size_t field, size_t step, View<const float> maps, size_t layer = 0);

  void close();

 private:
  /// The chunks of one layer that lie at the same steps, until they are full.
  struct OpenChunks {
    size_t first_step = 0, end_step = 0;
    std::vector<float> values;
  };
  struct Field {
    VariableId id;
    /// How many of its dimensions come before the space.
    size_t outer = 1;
    /// The maps of one step, and the steps and maps of one chunk.
    size_t maps = 1, chunk_steps = 1, chunk_maps = 1;
    std::map<size_t, OpenChunks> layers;
  };

  void annotate(VariableId id, const Attributes& attributes);
  void define_space();
  VariableId define(const std::string& name, int type, const std::vector<int>& dimensions,
                    const Attributes& attributes);
  /// A variable that has a few values at each step of a dimension that grows.
  VariableId define_series(const std::string& name, int type, const std::vector<int>& dimensions,
                           const Attributes& attributes);
  void doubles(const std::string& name, const std::vector<int>& dimensions, const std::vector<double>& values,
               const Attributes& attributes);
  /// `values` have the variable's own type.
  void put_step(VariableId id, size_t step, const void* values);
  size_t map_size() const;
  void flush(const Field& field, size_t layer, OpenChunks& open);

  Destination destination_;
  NetcdfFile file_;
  int group_;
  Space space_;
  std::set<std::string> names_;
  std::map<int, size_t> lengths_;
  std::vector<int> space_dimensions_;
  std::string space_coordinates_;
  std::vector<Field> fields_;
};

/// `long_name`, `standard_name` and `units`, as far as CF allows the source's own.
Attributes attributes_of(const Variable& variable);

/// A record as a file that `read_series` reads back.
void write_series(const Destination& destination, const Series& series, const Attributes& attributes);

}  // namespace eofcast::io
