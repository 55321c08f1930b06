#include "io/output/reference_group.hpp"

#include <netcdf.h>

#include <algorithm>
#include <cmath>

namespace eofcast::io {
namespace {

struct ReferencePart {
  const char* name;
  Matrix<float> Reference::*member;
};

/// Persistence is stored less the climatology, which leaves one map for all the leads of an issue.
constexpr std::array<ReferencePart, 4> parts = {{{"climatology", &Reference::climatology},
                                                 {"persistence_anomaly", &Reference::persistence},
                                                 {"lower_tercile", &Reference::lower_tercile},
                                                 {"upper_tercile", &Reference::upper_tercile}}};
constexpr int no_map = -1;
/// The share of a value by which a few roundings of a float can move it.
constexpr float rounding = 5e-7F;

/// Whether two leads carry the same anomaly forward, but for rounding.
bool same_anomaly(const Reference& reference, size_t lead, size_t other) {
  size_t differences = 0;
  for (size_t i = 0; i < reference.climatology.columns(); ++i) {
    const float normal = reference.climatology(lead, i), other_normal = reference.climatology(other, i);
    const float anomaly = reference.persistence(lead, i) - normal;
    const float other_anomaly = reference.persistence(other, i) - other_normal;
    const float slack = rounding * (std::abs(normal) + std::abs(other_normal) + std::abs(anomaly));
    differences += static_cast<size_t>(std::abs(anomaly - other_anomaly) > slack) +
                   static_cast<size_t>(std::isnan(anomaly) != std::isnan(other_anomaly));
  }
  return differences == 0;
}

std::vector<size_t> shape_of(const NetcdfFile& file, VariableId id) {
  int rank = 0;
  std::array<int, NC_MAX_VAR_DIMS> dimensions{};
  file.check(nc_inq_var(id.group, id.variable, nullptr, nullptr, &rank, dimensions.data(), nullptr),
             "read its references");
  std::vector<size_t> shape(rank);
  for (int i = 0; i < rank; ++i) file.check(nc_inq_dimlen(id.group, dimensions[i], &shape[i]), "read its references");
  return shape;
}

std::string units_of_maps(const NetcdfFile& file, int group) {
  int maps = 0;
  size_t length = 0;
  if (nc_inq_varid(group, "maps", &maps) != NC_NOERR || nc_inq_attlen(group, maps, "units", &length) != NC_NOERR)
    return {};
  std::string units(length, ' ');
  file.check(nc_get_att_text(group, maps, "units", units.data()), "read its references");
  return units;
}

/// Reads one step of a variable's first dimension, or nothing unless it has as many values.
bool read_step(const NetcdfFile& file, int group, const char* name, size_t step, std::span<float> values) {
  VariableId id{group};
  if (nc_inq_varid(group, name, &id.variable) != NC_NOERR) return false;
  std::vector<size_t> count = shape_of(file, id), start(count.size());
  if (count.empty() || step >= count[0]) return false;
  start[0] = step;
  count[0] = 1;
  double size = 1;
  for (const size_t length : count) size *= static_cast<double>(length);
  if (size != static_cast<double>(values.size())) return false;
  file.check(nc_get_vara_float(group, id.variable, start.data(), count.data(), values.data()), "read its references");
  return true;
}

}  // namespace

ReferenceWriter::ReferenceWriter(CfFile& file, const std::vector<int>& outer, const std::string& units) {
  file.enter_group(reference_group);
  maps_ = file.field("maps", {file.dimension("map", 0)},
                     {{"long_name", "each distinct map of the references"}, {"units", units}});
  for (size_t part = 0; part < parts.size(); ++part)
    parts_[part] = file.integers(parts[part].name, outer, {{"long_name", "position in maps, from 0; -1 for none"}});
  file.enter_group("");
}

int ReferenceWriter::number_of(CfFile& file, std::span<const float> map) {
  const std::string_view bytes(reinterpret_cast<const char*>(map.data()), map.size_bytes());
  const auto [entry, is_new] =
      number_by_hash_.emplace(std::hash<std::string_view>()(bytes), static_cast<int>(number_by_hash_.size()));
  if (is_new) file.put_field(maps_, entry->second, {map.data(), 1, map.size()});
  return entry->second;
}

void ReferenceWriter::add(CfFile& file, size_t issue, const Reference& reference) {
  const Matrix<float>& climatology = reference.climatology;
  for (size_t part = 0; part < parts.size(); ++part) {
    const Matrix<float>& maps = reference.*parts[part].member;
    std::vector<int> numbers(climatology.rows(), no_map);
    for (size_t lead = 0; lead < maps.rows(); ++lead) {
      if (&maps != &reference.persistence) {
        numbers[lead] = number_of(file, maps.row(lead));
      } else if (lead > 0 && same_anomaly(reference, lead, 0)) {
        numbers[lead] = numbers[0];
      } else {
        std::vector<float> anomaly(maps.columns());
        std::ranges::transform(maps.row(lead), climatology.row(lead), anomaly.begin(), std::minus());
        numbers[lead] = number_of(file, anomaly);
      }
    }
    file.put_integers(parts_[part], issue, numbers.data());
  }
}

Reference read_reference(const NetcdfFile& file, const ForecastShape& shape, size_t issue) {
  VariableId first;
  if (nc_inq_grp_ncid(file.id(), reference_group, &first.group) != NC_NOERR ||
      nc_inq_varid(first.group, parts[0].name, &first.variable) != NC_NOERR ||
      shape_of(file, first) != std::vector{shape.issues, shape.leads} ||
      units_of_maps(file, first.group) != shape.units)
    return {};
  Reference reference;
  std::vector<float> numbers(shape.leads);
  for (const auto& [name, member] : parts) {
    if (!read_step(file, first.group, name, issue, numbers)) return {};
    if (!std::ranges::all_of(numbers, [](float number) { return number >= 0; })) continue;
    Matrix<float>& maps = reference.*member = Matrix<float>(shape.leads, shape.cells);
    for (size_t lead = 0; lead < shape.leads; ++lead)
      if (!read_step(file, first.group, "maps", static_cast<size_t>(numbers[lead]), maps.row(lead))) return {};
  }
  if (reference.climatology.empty()) return {};
  const std::span<float> persistence = reference.persistence.flat();
  for (size_t i = 0; i < persistence.size(); ++i) persistence[i] += reference.climatology.flat()[i];
  return reference;
}

}  // namespace eofcast::io
