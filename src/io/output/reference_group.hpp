#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "data/forecast.hpp"
#include "io/output/cf_file.hpp"

/// The group of a forecast file that holds what each forecast was issued against. The same maps recur from issue to
/// issue, so `maps` has each once, and a variable for each part of a `Reference` numbers them by `init` and `lead`.
namespace eofcast::io {

inline constexpr const char* reference_group = "reference";

class ReferenceWriter {
 public:
  /// `outer` has the dimensions `init` and `lead`.
  ReferenceWriter(CfFile& file, const std::vector<int>& outer, const std::string& units);

  void add(CfFile& file, size_t issue, const Reference& reference);

 private:
  /// Writes the map if it is new.
  int number_of(CfFile& file, std::span<const float> map);

  /// One for each lead; a single map serves them all.
  std::vector<int> numbers_of(CfFile& file, const Matrix<float>& maps);

  size_t leads_, maps_ = 0;
  std::array<VariableId, 5> parts_;
  std::unordered_map<size_t, int> number_by_hash_;
};

struct ForecastShape {
  size_t issues = 0, leads = 0, cells = 0;
  std::string units;
};

/// With a column for every cell, land included. Empty if the file has no such group, or its forecasts have since been
/// given another shape or other units.
Reference read_reference(const NetcdfFile& file, const ForecastShape& shape, size_t issue);

}  // namespace eofcast::io
