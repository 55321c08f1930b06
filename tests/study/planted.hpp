#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/random.hpp"
#include "study/runs.hpp"

namespace eofcast::testing {

inline Space grid_space(size_t rows, size_t columns) {
  std::vector<double> latitudes(rows), longitudes(columns);
  std::vector<size_t> cells(rows * columns);
  std::iota(latitudes.begin(), latitudes.end(), 0);
  std::iota(longitudes.begin(), longitudes.end(), 0);
  std::iota(cells.begin(), cells.end(), 0);
  return Space::of_grid(latitudes, longitudes, cells);
}

/// Monthly white noise from January 1901.
inline Series noise(Variable variable, const Space& space, size_t years, Random random) {
  Series series{std::move(variable), TimeAxis::regular({.year = 1901}, {.months = 1}, 12 * years), space,
                Matrix<float>(12 * years, space.size())};
  for (float& value : series.values.flat()) value = static_cast<float>(random.normal());
  return series;
}

struct World {
  size_t years = 30;
  Space target = Space::of_stations({"town"});
  /// April's rain, less its noise, for January's signal in the planted box.
  std::function<double(double)> response = [](double signal) { return 100 + 20 * signal; };
  double noise = 10;
  std::uint64_t seed = 1;
};

inline constexpr Box planted_box{2, 4, 5, 8};

/// April rainfall, and an 8 x 12 field of January SST in which only `planted_box` bears on it.
inline Task planted_task(const World& world) {
  Random random(world.seed);
  Series rain = noise({"precip", "mm"}, world.target, world.years, random.fork("rain"));
  Series sst = noise({"sst", "K"}, grid_space(8, 12), world.years, random.fork("sst"));
  for (size_t row = 0; row < rain.time.size(); row += 12) {
    const double signal = random.uniform(-1.7, 1.7);
    for (const size_t cell : sst.space.locations_in(planted_box))
      sst.values(row, cell) += static_cast<float>(3 * signal);
    for (float& value : rain.values.row(row + 3))
      value = static_cast<float>(std::max(0.0, world.response(signal) + world.noise * value));
  }
  return {{"target", rain, Season{4, 1}}, {{"predictor 1 (sst)", sst, Season{1, 1}}}};
}

/// Settings under which the networks are quick.
inline Settings quick(const std::string& kind) {
  Settings settings;
  settings.model.kind = kind;
  settings.model.epochs = 20;
  settings.seasonal.population = 12;
  settings.seasonal.generations = 10;
  settings.seasonal.folds = 5;
  return settings;
}

inline bool mentions(const std::vector<std::string>& notes, const std::string& fragment) {
  return std::any_of(notes.begin(), notes.end(),
                     [&](const std::string& note) { return note.find(fragment) != std::string::npos; });
}

/// Drops the rows from `rows` on.
inline void cut(Series& series, size_t rows) {
  series.time = series.time.slice(0, rows);
  series.values = Matrix<float>::copy_of(series.values.view().row_range(0, rows));
}

}  // namespace eofcast::testing
