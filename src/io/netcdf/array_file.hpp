#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace eofcast::io {

class NetcdfFile;

/// Arrays with named dimensions and attributes, in netCDF's model and with its types: a NetCDF file, an OPeNDAP dataset
/// or a Zarr store. The variables of all groups are numbered together. A failure is a `DataError`.
class ArrayFile {
 public:
  /// Stands for a variable's number to reach the file's own attributes.
  static constexpr int global = -1;

  virtual ~ArrayFile() = default;

  const std::string& path() const { return path_; }
  int variable_count() const { return static_cast<int>(variables_.size()); }
  /// Without its group.
  const std::string& variable_name(int variable) const { return variables_[variable].name; }
  /// "/" or, as it may be, "/outer/inner/".
  const std::string& group(int variable) const { return variables_[variable].group; }
  int type(int variable) const { return variables_[variable].type; }
  bool is_numeric(int variable) const;
  const std::vector<int>& dimensions(int variable) const { return variables_[variable].dimensions; }
  /// What an attribute of the variable `from` refers to: a path, or a name that is sought in the nearest group first.
  std::optional<int> find_variable(const std::string& reference, int from = global) const;
  /// How many groups, from the root down, hold both.
  int nearness(int variable, int other) const;

  virtual std::string dimension_name(int dimension) const = 0;
  virtual size_t dimension_length(int dimension) const = 0;
  /// Attributes: empty, or `NC_NAT`, if there is none.
  virtual std::string text(int variable, const std::string& attribute) const = 0;
  virtual std::vector<double> numbers(int variable, const std::string& attribute) const = 0;
  virtual int attribute_type(int variable, const std::string& attribute) const = 0;

  /// The sides of a variable's chunks; empty if it has none.
  virtual std::vector<size_t> chunks(int variable) const = 0;
  /// A block of a variable, as stored: neither unpacked nor masked.
  virtual void read(int variable, const size_t* start, const size_t* count, std::span<float> values) const = 0;
  virtual void read(int variable, const size_t* start, const size_t* count, std::span<double> values) const = 0;
  /// The whole of it.
  std::vector<double> values(int variable) const;
  /// A whole variable of strings, or of characters along its last dimension.
  virtual std::vector<std::string> strings(int variable) const = 0;

 protected:
  struct Declaration {
    std::string name, group;
    int type;
    std::vector<int> dimensions;
  };

  explicit ArrayFile(std::string path) : path_(std::move(path)) {}
  void declare(Declaration variable) { variables_.push_back(std::move(variable)); }

 private:
  std::string path_;
  std::vector<Declaration> variables_;
};

std::unique_ptr<ArrayFile> open_arrays(const std::string& path);

/// A view of a file that is open already. The variables outside groups keep their ids.
std::unique_ptr<ArrayFile> arrays_of(const NetcdfFile& file);

}  // namespace eofcast::io
