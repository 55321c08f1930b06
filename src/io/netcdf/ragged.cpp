#include "io/netcdf/ragged.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "io/limits.hpp"

namespace eofcast::io {

Ragged find_ragged(const Structure& structure, int dimension) {
  const ArrayFile& file = structure.file();
  const size_t count = file.dimension_length(dimension);
  Ragged ragged;
  for (const NetcdfVariable& variable : structure.variables()) {
    if (variable.dimensions.size() != 1 || !variable.numeric) continue;
    const std::string instances = file.text(variable.id, "instance_dimension");
    if (file.text(variable.id, "sample_dimension") == file.dimension_name(dimension)) {
      ragged.station_dimension = variable.dimensions[0];
      size_t station = 0;
      for (const double size : file.values(variable.id)) {
        const auto room = static_cast<double>(count - ragged.stations.size());
        ragged.stations.insert(ragged.stations.end(), size > 0 ? static_cast<size_t>(std::min(size, room)) : 0,
                               station++);
      }
    } else if (!instances.empty() && variable.has(dimension)) {
      for (const NetcdfVariable& other : structure.variables())
        for (const int own : other.dimensions)
          if (file.dimension_name(own) == instances) ragged.station_dimension = own;
      if (ragged.station_dimension < 0)
        throw DataError("{}: no variable describes the stations along '{}'", file.path(), instances);
      for (const double index : file.values(variable.id))
        ragged.stations.push_back(index >= 0 && index < most_cells ? static_cast<size_t>(index) : none);
    } else {
      continue;
    }
    ragged.stations.resize(count, none);
    break;
  }
  return ragged;
}

void spread_observations(Part& part, const std::vector<size_t>& stations, std::span<const float> values) {
  const Times observed = std::exchange(part.times, {part.times.calendar, part.times.stamps});
  std::vector<Instant>& stamps = part.times.stamps;
  std::erase(stamps, Times::unknown);
  std::ranges::sort(stamps);
  stamps.erase(std::unique(stamps.begin(), stamps.end()), stamps.end());
  part.times.bounds.resize(stamps.size());
  const size_t width = part.layout->size();
  require_memory(static_cast<double>(stamps.size()) * static_cast<double>(width) * sizeof(float), part.path);
  auto table = std::make_shared<Matrix<float>>(stamps.size(), width, missing_value);
  for (size_t i = 0; i < values.size(); ++i) {
    if (observed.stamps[i] == Times::unknown || stations[i] >= width || std::isnan(values[i])) continue;
    const auto row = static_cast<size_t>(std::ranges::lower_bound(stamps, observed.stamps[i]) - stamps.begin());
    float& cell = (*table)(row, stations[i]);
    if (!std::isnan(cell) && cell != values[i])
      throw DataError("{}: {} has two values at {}, {:g} and {:g}", part.path, part.layout->names[stations[i]],
                      format_instant(stamps[row], observed.calendar), cell, values[i]);
    cell = values[i];
    if (!observed.bounds.empty()) part.times.bounds[row] = observed.bounds[i];
  }
  part.open = reader_of(std::move(table), width);
}

}  // namespace eofcast::io
