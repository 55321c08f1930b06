#include <netcdf.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/limits.hpp"
#include "io/netcdf/array_file.hpp"
#include "io/netcdf_file.hpp"
#include "io/opendap.hpp"
#include "io/zarr/zarr_store.hpp"

namespace eofcast::io {
namespace {

class NetcdfArrays : public ArrayFile {
 public:
  explicit NetcdfArrays(std::shared_ptr<const NetcdfFile> file)
      : ArrayFile(file->path()), file_(std::move(file)), root_(file_->id()) {
    std::vector<std::pair<int, std::string>> groups = {{root_, "/"}};
    for (size_t i = 0; i < groups.size(); ++i) {
      const auto [group, name] = groups[i];
      declare_group(group, name);
      int count = 0;
      nc_inq_grps(group, &count, nullptr);
      std::vector<int> children(count);
      nc_inq_grps(group, nullptr, children.data());
      for (const int child : children) {
        std::array<char, NC_MAX_NAME + 1> own{};
        file_->check(nc_inq_grpname(child, own.data()), "list the groups");
        groups.emplace_back(child, name + own.data() + "/");
      }
    }
  }
  NetcdfArrays(const NetcdfArrays&) = delete;
  NetcdfArrays& operator=(const NetcdfArrays&) = delete;
  ~NetcdfArrays() override { file_->enter(root_); }

  // Dimensions have one numbering in all groups.
  std::string dimension_name(int dimension) const override { return file_->dimension_name(dimension); }
  size_t dimension_length(int dimension) const override { return file_->dimension_length(dimension); }

  std::string text(int variable, const std::string& attribute) const override {
    return file_->text(reach(variable), attribute);
  }
  std::vector<double> numbers(int variable, const std::string& attribute) const override {
    return file_->numbers(reach(variable), attribute);
  }
  int attribute_type(int variable, const std::string& attribute) const override {
    const int id = reach(variable);
    nc_type own = NC_NAT;
    return nc_inq_atttype(file_->id(), id, attribute.c_str(), &own) == NC_NOERR ? own : NC_NAT;
  }

  std::vector<size_t> chunks(int variable) const override {
    const int id = reach(variable);
    std::vector<size_t> sides(dimensions(variable).size(), 1);
    int storage = NC_CONTIGUOUS;
    if (nc_inq_var_chunking(file_->id(), id, &storage, sides.data()) != NC_NOERR || storage != NC_CHUNKED) return {};
    // A chunk too large for one slab is read in several, and must stay decompressed between them.
    size_t size = 0;
    nc_inq_type(file_->id(), type(variable), nullptr, &size);
    double values = 1;
    for (const size_t side : sides) values *= static_cast<double>(side);
    if (values <= 0x1p24) return sides;
    const double bytes = values * static_cast<double>(size);
    require_memory(2 * bytes, path() + ": one chunk of the file");
    nc_set_var_chunk_cache(file_->id(), id, static_cast<size_t>(bytes) + 1024, 1, 1);
    return sides;
  }

  void read(int variable, const size_t* start, const size_t* count, std::span<float> values) const override {
    read_with(nc_get_vara_float, variable, start, count, values);
  }
  void read(int variable, const size_t* start, const size_t* count, std::span<double> values) const override {
    read_with(nc_get_vara_double, variable, start, count, values);
  }
  std::vector<std::string> strings(int variable) const override { return file_->strings(reach(variable)); }

 private:
  void declare_group(int group, const std::string& name) {
    file_->enter(group);
    for (int id = 0; id < file_->variable_count(); ++id) {
      nc_type own = NC_NAT;
      file_->check(nc_inq_vartype(group, id, &own), "read a variable's type");
      declare({file_->variable_name(id), name, own, file_->dimensions(id)});
      places_.emplace_back(group, id);
    }
  }

  /// Enters a variable's group, and returns its id there.
  int reach(int variable) const {
    file_->enter(variable == global ? root_ : places_[variable].first);
    return variable == global ? NetcdfFile::global : places_[variable].second;
  }

  template <class Get, class T>
  void read_with(Get get, int variable, const size_t* start, const size_t* count, std::span<T> values) const {
    // If a server's reply is cut short, the library leaves values unset and still reports success.
    constexpr T unset = -1.2345678e-35F;
    const bool remote = is_opendap(path());
    if (remote) std::ranges::fill(values, unset);
    const int id = reach(variable), status = get(file_->id(), id, start, count, values.data());
    if (status != NC_ERANGE) file_->check(status, "read " + variable_name(variable));  // infinities are out of range
    if (remote && std::ranges::count(values, unset) > 0)
      throw DataError("{}: cannot read {}, since the server's reply ends early; run again", path(),
                      variable_name(variable));
  }

  std::shared_ptr<const NetcdfFile> file_;
  int root_;
  std::vector<std::pair<int, int>> places_;
};

}  // namespace

std::unique_ptr<ArrayFile> open_arrays(const std::string& path) {
  if (file_kind(path) == FileKind::zarr) return open_zarr(path);
  return std::make_unique<NetcdfArrays>(std::make_shared<NetcdfFile>(NetcdfFile::open(path)));
}

std::unique_ptr<ArrayFile> arrays_of(const NetcdfFile& file) {
  return std::make_unique<NetcdfArrays>(std::shared_ptr<const NetcdfFile>(&file, [](const NetcdfFile*) {}));
}

}  // namespace eofcast::io
