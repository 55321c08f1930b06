#include "io/output/cf_file.hpp"

#include <netcdf.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Chunks hold about this many values, or one map if that is more.
constexpr size_t chunk_values = 1 << 14;

NetcdfFile create(const Destination& destination) {
  require_room(destination, 0);
  return NetcdfFile::create(destination.path, destination.shown_as);
}

Attributes position(const std::string& name, const std::string& direction) {
  return {{"standard_name", name}, {"long_name", name}, {"units", "degrees_" + direction}};
}

}  // namespace

CfFile::CfFile(const Destination& destination, const Attributes& attributes)
    : destination_(destination), file_(create(destination)) {
  annotate(NetcdfFile::global, {{"Conventions", "CF-1.8"}});
  annotate(NetcdfFile::global, attributes);
}

CfFile::CfFile(const Destination& destination, const Space& space, const Attributes& attributes)
    : CfFile(destination, attributes) {
  space_ = space;
  define_space();
}

void CfFile::define_space() {
  const Grid& grid = space_.grid;
  const Attributes north = position("latitude", "north"), east = position("longitude", "east");
  if (space_.is_grid() && !grid.curvilinear()) {
    space_dimensions_ = {axis(claim(grid.y.name), grid.y.values, north), axis(claim(grid.x.name), grid.x.values, east)};
    return;
  }
  if (space_.is_grid()) {
    for (const Axis* own : {&grid.y, &grid.x})
      space_dimensions_.push_back(axis(claim(own->name), own->values,
                                       {{"long_name", own == &grid.y ? "grid row" : "grid column"},
                                        {"units", own->units.empty() ? "1" : own->units}}));
  } else {
    space_dimensions_ = {label_axis("station", space_.names, {{"long_name", "station"}})};
    if (space_.latitude.empty()) return;
  }
  const std::string latitude = claim("latitude"), longitude = claim("longitude");
  doubles(latitude, space_dimensions_, space_.is_grid() ? grid.latitude : space_.latitude, north);
  doubles(longitude, space_dimensions_, space_.is_grid() ? grid.longitude : space_.longitude, east);
  space_coordinates_ = latitude + " " + longitude;
}

std::string CfFile::claim(const std::string& wanted) {
  std::string name;
  for (const char c : wanted.substr(0, 200)) {
    if (is_letter(c) || is_digit(c) || c == '_')
      name += c;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  if (name != wanted && name.ends_with('_')) name.pop_back();
  if (name.empty()) name = "value";
  if (!is_letter(name.front())) name = "var_" + name;
  // CF asks that no two names differ by case alone.
  while (!names_.insert(lower_case(name)).second) name += "_value";
  return name;
}

void CfFile::annotate(int variable, const Attributes& attributes) {
  for (const auto& [name, text] : attributes)
    if (!text.empty())
      file_.check(nc_put_att_text(file_.id(), variable, name.c_str(), text.size(), text.data()), "write " + name);
}

int CfFile::dimension(const std::string& name, size_t length) {
  int id = 0;
  file_.check(nc_def_dim(file_.id(), name.c_str(), length, &id), "define " + name);
  names_.insert(lower_case(name));
  return id;
}

int CfFile::define(const std::string& name, int type, const std::vector<int>& dimensions,
                   const Attributes& attributes) {
  int id = 0;
  file_.check(nc_def_var(file_.id(), name.c_str(), type, static_cast<int>(dimensions.size()), dimensions.data(), &id),
              "define " + name);
  names_.insert(lower_case(name));
  if (file_.dimension_length(dimensions.front()) == 0) choose_chunks(id, dimensions);
  annotate(id, attributes);
  return id;
}

void CfFile::choose_chunks(int variable, const std::vector<int>& dimensions) {
  std::vector<size_t> chunk(dimensions.size(), 1);
  size_t values = 1, index = dimensions.size() - 1;
  for (; index > 0; --index) {
    const bool spatial = std::ranges::count(space_dimensions_, dimensions[index]) > 0;
    if (!spatial && values * file_.dimension_length(dimensions[index]) > chunk_values) break;
    values *= chunk[index] = file_.dimension_length(dimensions[index]);
  }
  if (index == 0) chunk[0] = std::clamp<size_t>(chunk_values / values, 1, 256);
  file_.check(nc_def_var_chunking(file_.id(), variable, NC_CHUNKED, chunk.data()), "lay out the file");
  // Chunks are written once and in order, so a larger cache would only hold memory.
  file_.check(nc_set_var_chunk_cache(file_.id(), variable, 1 << 20, 101, 1), "lay out the file");
}

int CfFile::doubles(const std::string& name, const std::vector<int>& dimensions, const std::vector<double>& values,
                    const Attributes& attributes) {
  const int id = define(name, NC_DOUBLE, dimensions, attributes);
  require_room(destination_, values.size() * sizeof(double));
  file_.check(nc_put_var_double(file_.id(), id, values.data()), "write " + name);
  return id;
}

int CfFile::axis(const std::string& name, const std::vector<double>& values, const Attributes& attributes) {
  const int id = dimension(name, values.size());
  doubles(name, {id}, values, attributes);
  return id;
}

int CfFile::count_axis(const std::string& name, size_t length, const Attributes& attributes) {
  std::vector<int> counts(length);
  for (size_t i = 0; i < length; ++i) counts[i] = static_cast<int>(i) + 1;
  const int id = dimension(name, length);
  file_.check(nc_put_var_int(file_.id(), define(name, NC_INT, {id}, attributes), counts.data()), "write " + name);
  return id;
}

int CfFile::label_axis(const std::string& name, const std::vector<std::string>& labels, const Attributes& attributes) {
  // Characters rather than strings: CF allows a coordinate variable of one dimension to hold numbers only.
  size_t width = 1;
  for (const std::string& label : labels) width = std::max(width, label.size());
  std::string characters;
  for (const std::string& label : labels) characters += label + std::string(width - label.size(), '\0');
  const int id = dimension(name, labels.size());
  const int variable = define(name, NC_CHAR, {id, dimension(name + "_length", width)}, attributes);
  annotate(variable, {{"_Encoding", "utf-8"}});
  file_.check(nc_put_var_text(file_.id(), variable, characters.data()), "write " + name);
  return id;
}

int CfFile::times(const std::string& name, const std::vector<int>& dimensions, Calendar calendar,
                  const Attributes& attributes) {
  const int id = define(name, NC_DOUBLE, dimensions, attributes);
  annotate(id, {{"units", "seconds since 1970-01-01 00:00:00"}, {"calendar", calendar_name(calendar)}});
  return id;
}

int CfFile::floats(const std::string& name, const std::vector<int>& dimensions, const Attributes& attributes) {
  const int id = define(name, NC_FLOAT, dimensions, attributes);
  file_.check(nc_def_var_fill(file_.id(), id, NC_FILL, &missing_value), "define " + name);
  return id;
}

int CfFile::field(const std::string& name, std::vector<int> outer, Attributes attributes,
                  const std::string& coordinates) {
  outer.insert(outer.end(), space_dimensions_.begin(), space_dimensions_.end());
  attributes.emplace_back("coordinates", trim(coordinates + " " + space_coordinates_));
  return floats(name, outer, attributes);
}

std::pair<std::vector<size_t>, std::vector<size_t>> CfFile::slab(int variable, size_t step) const {
  const std::vector<int> dimensions = file_.dimensions(variable);
  std::vector<size_t> start(dimensions.size(), 0), count(dimensions.size(), 1);
  start[0] = step;
  for (size_t i = 1; i < dimensions.size(); ++i) count[i] = file_.dimension_length(dimensions[i]);
  return {start, count};
}

void CfFile::put_times(int variable, size_t step, const std::vector<Instant>& instants) {
  const std::vector<double> seconds(instants.begin(), instants.end());
  const auto [start, count] = slab(variable, step);
  file_.check(nc_put_vara_double(file_.id(), variable, start.data(), count.data(), seconds.data()), "write the times");
}

void CfFile::put_floats(int variable, size_t step, const float* values) {
  const auto [start, count] = slab(variable, step);
  file_.check(nc_put_vara_float(file_.id(), variable, start.data(), count.data(), values), "write the values");
}

void CfFile::put_field(int variable, size_t step, View<const float> maps, size_t layer) {
  const size_t width = space_.is_grid() ? space_.grid.rows() * space_.grid.columns() : space_.size();
  // Land is never overwritten, so it is marked only as the buffer grows.
  spread_.resize(std::max(spread_.size(), maps.rows() * width), missing_value);
  for (size_t row = 0; row < maps.rows(); ++row)
    for (size_t location = 0; location < space_.size(); ++location)
      spread_[row * width + (space_.is_grid() ? space_.cells[location] : location)] = maps(row, location);

  auto [start, count] = slab(variable, step);
  if (start.size() == space_dimensions_.size() + 3) {
    start[2] = layer;
    count[2] = 1;
  }
  require_room(destination_, maps.rows() * width * sizeof(float));
  file_.check(nc_put_vara_float(file_.id(), variable, start.data(), count.data(), spread_.data()), "write the values");
}

Attributes attributes_of(const Variable& variable) {
  // Producers also put "unknown", or a sentence, where a standard name belongs.
  const std::string& standard = variable.standard_name;
  const bool plausible = standard.find('_') != std::string::npos && standard.find(' ') == std::string::npos;
  return {{"long_name", variable.long_name.empty() ? variable.name : variable.long_name},
          {"standard_name", plausible ? standard : ""},
          {"units", variable.units}};
}

void write_series(const Destination& destination, const Series& series, const Attributes& attributes) {
  CfFile file(destination, series.space, attributes);
  const int time = file.dimension("time", 0);
  const int stamps = file.times("time", {time}, series.time.calendar, {{"standard_name", "time"}, {"axis", "T"}});
  const int values = file.field(file.claim(series.variable.name), {time}, attributes_of(series.variable));
  for (size_t row = 0; row < series.time.size(); ++row) {
    file.put_times(stamps, row, {series.time.stamps[row]});
    file.put_field(values, row, series.values.view().row_range(row, 1));
  }
  file.netcdf().close();
}

}  // namespace eofcast::io
