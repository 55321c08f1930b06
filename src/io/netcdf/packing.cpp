#include "io/netcdf/packing.hpp"

#include <netcdf.h>

#include <algorithm>
#include <cmath>

#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Some writers store numbers as text.
std::vector<double> numbers_of(const ArrayFile& file, int variable, const char* attribute) {
  const auto written = to_number(trim(file.text(variable, attribute)));
  return written ? std::vector{*written} : file.numbers(variable, attribute);
}

/// What the library returns for a value that was never written. Every byte is a possible value.
std::optional<double> default_fill(nc_type type) {
  switch (type) {
    case NC_SHORT:
      return NC_FILL_SHORT;
    case NC_USHORT:
      return NC_FILL_USHORT;
    case NC_INT:
      return NC_FILL_INT;
    case NC_UINT:
      return NC_FILL_UINT;
    case NC_INT64:
      return static_cast<double>(NC_FILL_INT64);
    case NC_UINT64:
      return static_cast<double>(NC_FILL_UINT64);
    case NC_FLOAT:
    case NC_DOUBLE:
      return NC_FILL_DOUBLE;
    default:
      return std::nullopt;
  }
}

bool is_real_type(nc_type type) { return type == NC_FLOAT || type == NC_DOUBLE; }

/// 0 for a type that is not a short one of whole numbers.
double count_of_values(nc_type type) {
  if (type == NC_BYTE || type == NC_UBYTE) return 0x1p8;
  if (type == NC_SHORT || type == NC_USHORT) return 0x1p16;
  return type == NC_INT || type == NC_UINT ? 0x1p32 : 0;
}

/// Before `_Unsigned`, a valid range past 127 told that bytes are unsigned. It reads 0, 250 or 0, -6.
bool is_unsigned(const ArrayFile& file, int variable) {
  const nc_type type = file.type(variable);
  const std::vector<double> range = file.numbers(variable, "valid_range");
  return type == NC_UBYTE || type == NC_USHORT || type == NC_UINT ||
         lower_case(file.text(variable, "_Unsigned")) == "true" ||
         (type == NC_BYTE && range.size() == 2 && !is_real_type(file.attribute_type(variable, "valid_range")) &&
          range[0] >= 0 && (range[1] < 0 || (range[1] > 127 && range[1] < 256)));
}

/// CF wants the range in stored numbers, but NOAA's older files give it in real ones for a packed variable.
void read_valid_range(const ArrayFile& file, int variable, nc_type type, Packing& packing) {
  const auto take = [&](const char* attribute, size_t index, bool upper) {
    const std::vector<double> numbers = file.numbers(variable, attribute);
    if (index >= numbers.size() || std::isnan(numbers[index])) return;
    const nc_type own = file.attribute_type(variable, attribute);
    double bound = numbers[index];
    if (bound < 0 && !is_real_type(own) && (upper || own == type)) bound += packing.wrap;
    if (type == NC_FLOAT && std::abs(bound) < 1e38) bound = static_cast<float>(bound);
    if (is_real_type(own) && !is_real_type(type)) {
      upper = upper == (packing.scale > 0);
      bound = (bound - packing.offset) / packing.scale + (upper ? 0.5 : -0.5);
    }
    (upper ? packing.most : packing.least) = bound;
  };
  take("valid_range", 0, false);
  take("valid_range", 1, true);
  take("valid_min", 0, false);
  take("valid_max", 0, true);
  if (packing.least >= packing.most) std::tie(packing.least, packing.most) = std::pair(Packing{}.least, Packing{}.most);
}

/// Flags among the values of a quantity are not data. Those of a mask or a class are all that it has.
void read_flags(const ArrayFile& file, int variable, nc_type type, Packing& packing) {
  const std::vector<double> flags = file.numbers(variable, "flag_values");
  const bool packed = packing.scale != 1 || packing.offset != 0;
  if (flags.empty() || !(packed || file.text(variable, "standard_name").ends_with("_fraction") ||
                         !is_one_of(lower_case(units_of(file, variable)),
                                    {"", "1", "-", "none", "unitless", "dimensionless", "n/a", "flag"})))
    return;
  const bool unpacked = std::ranges::any_of(flags, [](double flag) { return flag != std::floor(flag); });
  for (const double flag : flags) {
    if (unpacked && !is_real_type(type)) {
      packing.fills.push_back(std::round((flag - packing.offset) / packing.scale));
    } else if (!std::isnan(flag)) {
      packing.fills.push_back(flag < 0 ? flag + packing.wrap : flag);
    }
  }
}

}  // namespace

Packing Packing::of(const ArrayFile& file, int variable) {
  const nc_type type = file.type(variable);
  Packing packing;
  packing.fits_float = type == NC_FLOAT || type == NC_SHORT || type == NC_USHORT || type == NC_BYTE || type == NC_UBYTE;
  if (const auto scale = numbers_of(file, variable, "scale_factor"); !scale.empty() && std::isnormal(scale[0]))
    packing.scale = scale[0];
  if (const auto offset = numbers_of(file, variable, "add_offset"); !offset.empty() && std::isfinite(offset[0]))
    packing.offset = offset[0];
  if (is_unsigned(file, variable)) packing.wrap = count_of_values(type);

  for (const char* attribute : {"_FillValue", "missing_value", "FillValue", "fill_value"}) {
    for (const double fill : numbers_of(file, variable, attribute)) {
      if (std::isnan(fill)) continue;
      // The attribute and the variable often differ in precision.
      packing.fills.push_back(fill < 0 ? fill + packing.wrap : fill);
      if (is_real_type(type) && std::abs(fill) < 1e38) packing.fills.push_back(static_cast<float>(fill));
      packing.declares_fill = true;
    }
  }
  if (const auto fill = default_fill(type);
      fill && (packing.wrap == 0 || *fill > 0) && file.numbers(variable, "_FillValue").empty())
    packing.fills.push_back(*fill);
  read_flags(file, variable, type, packing);
  std::ranges::sort(packing.fills);
  packing.fills.erase(std::unique(packing.fills.begin(), packing.fills.end()), packing.fills.end());
  read_valid_range(file, variable, type, packing);
  return packing;
}

std::vector<double> unpacked_values(const ArrayFile& file, int variable) {
  const Packing packing = Packing::of(file, variable);
  std::vector<double> values = file.values(variable);
  for (double& value : values) {
    const bool fill = std::ranges::find(packing.fills, value) != packing.fills.end();
    value = fill ? std::nan("") : value * packing.scale + packing.offset;
  }
  return values;
}

std::string units_of(const ArrayFile& file, int variable) {
  for (const char* attribute : {"units", "Units", "Unit", "unit", "UNITS"})
    if (const std::string units = file.text(variable, attribute); !units.empty()) return std::string(trim(units));
  return {};
}

}  // namespace eofcast::io
