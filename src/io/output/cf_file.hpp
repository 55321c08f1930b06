#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "data/series.hpp"
#include "io/netcdf_file.hpp"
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
  void annotate(int variable, const Attributes& attributes);

  /// A length of 0 grows as it is written.
  int dimension(const std::string& name, size_t length);
  /// These three add a dimension with its coordinate, and return the dimension.
  int axis(const std::string& name, const std::vector<double>& values, const Attributes& attributes);
  int count_axis(const std::string& name, size_t length, const Attributes& attributes);
  int label_axis(const std::string& name, const std::vector<std::string>& labels, const Attributes& attributes);

  /// These return the variable.
  int times(const std::string& name, const std::vector<int>& dimensions, Calendar calendar,
            const Attributes& attributes);
  int floats(const std::string& name, const std::vector<int>& dimensions, const Attributes& attributes);
  /// Over `outer` and then the space. `coordinates` names auxiliary coordinates beyond those of the space.
  int field(const std::string& name, std::vector<int> outer, Attributes attributes,
            const std::string& coordinates = {});

  /// Each writes one step of a variable's first dimension.
  void put_times(int variable, size_t step, const std::vector<Instant>& instants);
  void put_floats(int variable, size_t step, const float* values);
  /// `maps` has a row of locations for each point of the variable's second dimension, if it has one outside the
  /// space. `layer` is the position on the third, if it has that too.
  void put_field(int variable, size_t step, View<const float> maps, size_t layer = 0);

 private:
  void define_space();
  int define(const std::string& name, int type, const std::vector<int>& dimensions, const Attributes& attributes);
  int doubles(const std::string& name, const std::vector<int>& dimensions, const std::vector<double>& values,
              const Attributes& attributes);
  void choose_chunks(int variable, const std::vector<int>& dimensions);
  /// The start and count of one step of a variable.
  std::pair<std::vector<size_t>, std::vector<size_t>> slab(int variable, size_t step) const;

  Destination destination_;
  NetcdfFile file_;
  Space space_;
  std::set<std::string> names_;
  std::vector<int> space_dimensions_;
  std::string space_coordinates_;
  std::vector<float> spread_;
};

/// `long_name`, `standard_name` and `units`, as far as CF allows the source's own.
Attributes attributes_of(const Variable& variable);

/// A record as a file that `read_series` reads back.
void write_series(const Destination& destination, const Series& series, const Attributes& attributes);

}  // namespace eofcast::io
