#include "io/netcdf/array_file.hpp"

#include <netcdf.h>

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "io/limits.hpp"

namespace eofcast::io {

bool ArrayFile::is_numeric(int variable) const {
  return type(variable) >= NC_BYTE && type(variable) <= NC_UINT64 && type(variable) != NC_CHAR;
}

int ArrayFile::nearness(int variable, int other) const {
  const std::string& own = group(variable);
  const auto shared_end = std::ranges::mismatch(own, other == global ? std::string("/") : group(other)).in1;
  return static_cast<int>(std::count(own.begin(), shared_end, '/'));
}

std::optional<int> ArrayFile::find_variable(const std::string& reference, int from) const {
  const bool is_path = reference.find('/') != reference.npos;
  const std::string wanted =
      is_path ? (std::filesystem::path(from == global ? "/" : group(from)) / reference).lexically_normal().string()
              : reference;
  const auto rank = [&](int variable) { return std::pair(-nearness(variable, from), group(variable).size()); };
  std::optional<int> best;
  for (int variable = 0; variable < variable_count(); ++variable) {
    const bool named =
        is_path ? group(variable) + variable_name(variable) == wanted : variable_name(variable) == wanted;
    if (named && (!best || rank(variable) < rank(*best))) best = variable;
  }
  return best;
}

std::vector<double> ArrayFile::values(int variable) const {
  std::vector<size_t> count;
  double size = 1;
  for (const int dimension : dimensions(variable))
    size *= static_cast<double>(count.emplace_back(dimension_length(dimension)));
  require_memory(size * sizeof(double), fmt::format("{}: {}", path_, variable_name(variable)));
  std::vector<double> result(static_cast<size_t>(size));
  if (!result.empty()) read(variable, std::vector<size_t>(count.size()).data(), count.data(), result);
  return result;
}

}  // namespace eofcast::io
