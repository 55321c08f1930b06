#include "io/output/cf_file.hpp"

#include <fmt/core.h>
#include <netcdf.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Small steps share a chunk, up to so many steps and values. Each layer of each field keeps one in memory.
constexpr size_t most_shared_steps = 256, most_shared_values = 1 << 14;

size_t steps_in_chunk(size_t step_values) {
  return std::clamp<size_t>(most_shared_values / step_values, 1, most_shared_steps);
}

size_t parts_of(size_t count, size_t part) { return (count + part - 1) / part; }

NetcdfFile create(const Destination& destination) {
  require_room(destination, 0);
  return NetcdfFile::create(destination.path, destination.shown_as);
}

Attributes position(const std::string& name, const std::string& direction) {
  return {{"standard_name", name}, {"long_name", name}, {"units", "degrees_" + direction}};
}

}  // namespace

CfFile::CfFile(const Destination& destination, const Attributes& attributes)
    : destination_(destination), file_(create(destination)), group_(file_.id()) {
  annotate({{"Conventions", "CF-1.8"}});
  annotate(attributes);
}

CfFile::CfFile(const Destination& destination, const Space& space, const Attributes& attributes)
    : CfFile(destination, attributes) {
  space_ = space;
  define_space();
}

void CfFile::define_space() {
  const Grid& grid = space_.grid;
  const Attributes north = position("latitude", "north"), east = position("longitude", "east");
  for (const size_t length : space_.shape) {
    std::vector<double> indices(length);
    std::iota(indices.begin(), indices.end(), 0);
    const std::string name = space_.shape.size() == 1 ? "point" : fmt::format("point_{}", space_dimensions_.size() + 1);
    space_dimensions_.push_back(axis(claim(name), indices, {{"long_name", "index in the snapshot"}, {"units", "1"}}));
  }
  if (!space_.shape.empty()) return;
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

void CfFile::annotate(VariableId id, const Attributes& attributes) {
  for (const auto& [name, text] : attributes)
    if (!text.empty())
      file_.check(nc_put_att_text(id.group, id.variable, name.c_str(), text.size(), text.data()), "write " + name);
}

void CfFile::enter_group(const std::string& name) {
  group_ = file_.id();
  if (!name.empty()) file_.check(nc_def_grp(file_.id(), name.c_str(), &group_), "define " + name);
}

int CfFile::dimension(const std::string& name, size_t length) {
  int id = 0;
  file_.check(nc_def_dim(group_, name.c_str(), length, &id), "define " + name);
  names_.insert(lower_case(name));
  lengths_[id] = length;
  return id;
}

VariableId CfFile::define(const std::string& name, int type, const std::vector<int>& dimensions,
                          const Attributes& attributes) {
  VariableId id{group_};
  const int rank = static_cast<int>(dimensions.size());
  file_.check(nc_def_var(group_, name.c_str(), type, rank, dimensions.data(), &id.variable), "define " + name);
  names_.insert(lower_case(name));
  annotate(id, attributes);
  if (type == NC_FLOAT) file_.check(nc_def_var_fill(group_, id.variable, NC_FILL, &missing_value), "define " + name);
  return id;
}

VariableId CfFile::define_series(const std::string& name, int type, const std::vector<int>& dimensions,
                                 const Attributes& attributes) {
  const VariableId id = define(name, type, dimensions, attributes);
  std::vector<size_t> chunk(dimensions.size());
  size_t step_values = 1;
  for (size_t i = 1; i < chunk.size(); ++i) step_values *= chunk[i] = lengths_.at(dimensions[i]);
  chunk[0] = steps_in_chunk(step_values);
  define_compressed(file_, id, chunk);
  // Chunks are written once and in order, so a larger cache would only hold memory.
  file_.check(nc_set_var_chunk_cache(id.group, id.variable, 1 << 20, 101, 1), "lay out the file");
  return id;
}

void CfFile::doubles(const std::string& name, const std::vector<int>& dimensions, const std::vector<double>& values,
                     const Attributes& attributes) {
  const VariableId id = define(name, NC_DOUBLE, dimensions, attributes);
  require_room(destination_, values.size() * sizeof(double));
  file_.check(nc_put_var_double(id.group, id.variable, values.data()), "write " + name);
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
  file_.check(nc_put_var_int(group_, define(name, NC_INT, {id}, attributes).variable, counts.data()), "write " + name);
  return id;
}

int CfFile::label_axis(const std::string& name, const std::vector<std::string>& labels, const Attributes& attributes) {
  // Characters rather than strings: CF allows a coordinate variable of one dimension to hold numbers only.
  size_t width = 1;
  for (const std::string& label : labels) width = std::max(width, label.size());
  std::string characters;
  for (const std::string& label : labels) characters += label + std::string(width - label.size(), '\0');
  const int id = dimension(name, labels.size());
  const VariableId text = define(name, NC_CHAR, {id, dimension(name + "_length", width)}, attributes);
  annotate(text, {{"_Encoding", "utf-8"}});
  file_.check(nc_put_var_text(group_, text.variable, characters.data()), "write " + name);
  return id;
}

VariableId CfFile::times(const std::string& name, const std::vector<int>& dimensions, std::optional<Calendar> calendar,
                         const Attributes& attributes) {
  const VariableId id = define_series(name, NC_DOUBLE, dimensions, attributes);
  if (calendar)
    annotate(id, {{"units", calendar == Calendar::none ? "1" : "seconds since 1970-01-01 00:00:00"},
                  {"calendar", calendar_name(*calendar)}});
  return id;
}

VariableId CfFile::floats(const std::string& name, const std::vector<int>& dimensions, const Attributes& attributes) {
  return define_series(name, NC_FLOAT, dimensions, attributes);
}

VariableId CfFile::integers(const std::string& name, const std::vector<int>& dimensions, const Attributes& attributes) {
  return define_series(name, NC_INT, dimensions, attributes);
}

size_t CfFile::map_size() const {
  return space_.is_grid() ? space_.grid.rows() * space_.grid.columns() : space_.size();
}

size_t CfFile::field(const std::string& name, std::vector<int> outer, Attributes attributes,
                     const std::string& coordinates) {
  Field field{.outer = outer.size(), .maps = outer.size() > 1 ? lengths_.at(outer[1]) : 1};
  field.chunk_steps = steps_in_chunk(field.maps * map_size());
  field.chunk_maps = parts_of(field.maps, parts_of(field.maps * map_size(), chunk_values));
  std::vector<size_t> chunk = {field.chunk_steps, field.chunk_maps, 1};
  chunk.resize(outer.size());
  for (const int dimension : space_dimensions_) {
    outer.push_back(dimension);
    chunk.push_back(lengths_.at(dimension));
  }
  attributes.emplace_back("coordinates", trim(coordinates + " " + space_coordinates_));
  field.id = define(name, NC_FLOAT, outer, attributes);
  define_compressed(file_, field.id, chunk);
  fields_.push_back(std::move(field));
  return fields_.size() - 1;
}

void CfFile::put_step(VariableId id, size_t step, const void* values) {
  int rank = 0;
  std::array<int, NC_MAX_VAR_DIMS> dimensions{};
  file_.check(nc_inq_var(id.group, id.variable, nullptr, nullptr, &rank, dimensions.data(), nullptr), "write a step");
  std::vector<size_t> start(rank, 0), count(rank, 1);
  start[0] = step;
  for (int i = 1; i < rank; ++i) count[i] = lengths_.at(dimensions[i]);
  file_.check(nc_put_vara(id.group, id.variable, start.data(), count.data(), values), "write a step");
}

void CfFile::put_times(VariableId id, size_t step, const std::vector<Instant>& instants) {
  put_step(id, step, std::vector<double>(instants.begin(), instants.end()).data());
}

void CfFile::put_floats(VariableId id, size_t step, const float* values) { put_step(id, step, values); }

void CfFile::put_integers(VariableId id, size_t step, const int* values) { put_step(id, step, values); }

void CfFile::put_field(size_t field, size_t step, View<const float> maps, size_t layer) {
  Field& into = fields_[field];
  OpenChunks& open = into.layers[layer];
  const size_t width = map_size(), first_step = step - step % into.chunk_steps;
  if (first_step != open.first_step) flush(into, layer, open);
  open.first_step = first_step;
  open.end_step = step + 1;
  const size_t padded_maps = parts_of(into.maps, into.chunk_maps) * into.chunk_maps;
  open.values.resize(into.chunk_steps * padded_maps * width, missing_value);
  for (size_t row = 0; row < maps.rows(); ++row) {
    float* map = &open.values[((step - first_step) * padded_maps + row) * width];
    if (!space_.is_grid()) std::ranges::copy(maps.row(row), map);
    for (size_t location = 0; location < space_.cells.size(); ++location)
      map[space_.cells[location]] = maps(row, location);
  }
  if (open.end_step == first_step + into.chunk_steps) flush(into, layer, open);
}

void CfFile::flush(const Field& field, size_t layer, OpenChunks& open) {
  const std::vector<float> values = std::exchange(open.values, {});
  const size_t size = field.chunk_steps * field.chunk_maps * map_size();
  std::vector<std::vector<std::uint8_t>> chunks(values.size() / size);
  parallel_for(chunks.size(), [&](size_t i) {
    chunks[i] = compress_chunk(std::as_bytes(std::span(values).subspan(i * size, size)), sizeof(float));
  });
  for (size_t i = 0; i < chunks.size(); ++i) {
    std::vector<size_t> start = {open.first_step, i * field.chunk_maps, layer};
    start.resize(field.outer);
    start.resize(field.outer + space_dimensions_.size());
    require_room(destination_, chunks[i].size());
    put_chunk(file_, field.id, start, open.end_step, chunks[i]);
  }
}

void CfFile::close() {
  for (Field& field : fields_)
    for (auto& [layer, open] : field.layers) flush(field, layer, open);
  file_.close();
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
  const VariableId stamps =
      file.times("time", {time}, series.time.calendar, {{"standard_name", "time"}, {"axis", "T"}});
  const size_t values = file.field(file.claim(series.variable.name), {time}, attributes_of(series.variable));
  for (size_t row = 0; row < series.time.size(); ++row) {
    file.put_times(stamps, row, {series.time.stamps[row]});
    file.put_field(values, row, series.values.view().row_range(row, 1));
  }
  file.close();
}

}  // namespace eofcast::io
