#include "io/output/reference_group.hpp"

#include <netcdf.h>

#include <algorithm>
#include <cmath>

namespace eofcast::io {
namespace {

/// Persistence is the climatology plus one anomaly for all the leads of an issue, save where an exception has a value,
/// as at a bound. Maps of exceptions are nearly empty, and take hardly any room.
constexpr std::array part_names = {"climatology", "lower_tercile", "upper_tercile", "persistence_anomaly",
                                   "persistence_exception"};
constexpr int no_map = -1;
/// The share of a value by which a few roundings of a float can move it.
constexpr float rounding = 5e-7F;

/// The anomaly and the exceptions. A missing persistence is scored as the climatology, so that can stand for it.
std::pair<Matrix<float>, Matrix<float>> split_persistence(const Reference& reference) {
  const Matrix<float>&normal = reference.climatology, &persistence = reference.persistence;
  if (persistence.empty()) return {};
  Matrix<float> anomaly(1, normal.columns()), exceptions(normal.rows(), normal.columns());
  std::ranges::transform(persistence.row(0), normal.row(0), anomaly.data(), std::minus());
  for (size_t lead = 0; lead < normal.rows(); ++lead)
    for (size_t i = 0; i < normal.columns(); ++i) {
      const float wanted = std::isnan(persistence(lead, i)) ? normal(lead, i) : persistence(lead, i);
      const float slack = rounding * (std::abs(normal(0, i)) + std::abs(normal(lead, i)) + std::abs(anomaly(0, i)));
      exceptions(lead, i) = std::abs(normal(lead, i) + anomaly(0, i) - wanted) <= slack ? missing_value : wanted;
    }
  return {std::move(anomaly), std::move(exceptions)};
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

ReferenceWriter::ReferenceWriter(CfFile& file, const std::vector<int>& outer, const std::string& units)
    : leads_(file.netcdf().dimension_length(outer[1])) {
  file.enter_group(reference_group);
  maps_ = file.field("maps", {file.dimension("map", 0)},
                     {{"long_name", "each distinct map of the references"}, {"units", units}});
  for (size_t part = 0; part < parts_.size(); ++part)
    parts_[part] = file.integers(part_names.at(part), outer, {{"long_name", "position in maps, from 0; -1 for none"}});
  file.enter_group("");
}

int ReferenceWriter::number_of(CfFile& file, std::span<const float> map) {
  const std::string_view bytes(reinterpret_cast<const char*>(map.data()), map.size_bytes());
  const auto [entry, is_new] =
      number_by_hash_.emplace(std::hash<std::string_view>()(bytes), static_cast<int>(number_by_hash_.size()));
  if (is_new) file.put_field(maps_, entry->second, {map.data(), 1, map.size()});
  return entry->second;
}

std::vector<int> ReferenceWriter::numbers_of(CfFile& file, const Matrix<float>& maps) {
  std::vector<int> numbers;
  numbers.reserve(leads_);
  for (size_t row = 0; row < maps.rows(); ++row) numbers.push_back(number_of(file, maps.row(row)));
  const int rest = numbers.empty() ? no_map : numbers.back();
  numbers.resize(leads_, rest);
  return numbers;
}

void ReferenceWriter::add(CfFile& file, size_t issue, const Reference& reference) {
  const auto [anomaly, exceptions] = split_persistence(reference);
  const std::array parts = {&reference.climatology, &reference.lower_tercile, &reference.upper_tercile, &anomaly,
                            &exceptions};
  for (size_t part = 0; part < parts.size(); ++part)
    file.put_integers(parts_[part], issue, numbers_of(file, *parts[part]).data());
}

Reference read_reference(const NetcdfFile& file, const ForecastShape& shape, size_t issue) {
  VariableId first;
  if (nc_inq_grp_ncid(file.id(), reference_group, &first.group) != NC_NOERR ||
      nc_inq_varid(first.group, part_names[0], &first.variable) != NC_NOERR ||
      shape_of(file, first) != std::vector{shape.issues, shape.leads} ||
      units_of_maps(file, first.group) != shape.units)
    return {};
  Reference reference;
  Matrix<float> exceptions;
  const std::array parts = {&reference.climatology, &reference.lower_tercile, &reference.upper_tercile,
                            &reference.persistence, &exceptions};
  std::vector<float> numbers(shape.leads);
  for (size_t part = 0; part < parts.size(); ++part) {
    if (!read_step(file, first.group, part_names[part], issue, numbers)) return {};
    if (!std::ranges::all_of(numbers, [](float number) { return number >= 0; })) continue;
    Matrix<float>& maps = *parts[part] = Matrix<float>(shape.leads, shape.cells);
    for (size_t lead = 0; lead < shape.leads; ++lead)
      if (!read_step(file, first.group, "maps", static_cast<size_t>(numbers[lead]), maps.row(lead))) return {};
  }
  if (reference.climatology.empty() || exceptions.rows() != reference.persistence.rows()) return {};
  const std::span<float> persistence = reference.persistence.flat();
  for (size_t i = 0; i < persistence.size(); ++i)
    persistence[i] =
        std::isnan(exceptions.flat()[i]) ? persistence[i] + reference.climatology.flat()[i] : exceptions.flat()[i];
  return reference;
}

}  // namespace eofcast::io
