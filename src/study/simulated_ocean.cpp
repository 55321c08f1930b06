#include "study/simulated_ocean.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include "core/random.hpp"

namespace eofcast {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
constexpr double oscillation_years = 4, oscillation_decay_years = 1.5;
constexpr double weather_degrees = 0.3, weather_decay_years = 0.25;
constexpr double warming_per_year = 0.01;

/// What one step does to the oscillation, a point in the complex plane.
std::complex<double> oscillation_step(const TimeAxis& time) {
  const double years = 1 / time.steps_per_year();
  return std::polar(std::exp(-years / oscillation_decay_years), two_pi * years / oscillation_years);
}

double weather_memory(const TimeAxis& time) { return std::exp(-1 / (time.steps_per_year() * weather_decay_years)); }

double bump(double distance, double width) { return std::exp(-distance * distance / (width * width)); }

/// Rough stand-ins for Australia and the Americas.
bool is_land(double latitude, double longitude) {
  return std::hypot((latitude + 25) / 11, (longitude - 134) / 19) < 1 ||
         longitude > 280 - 1.3 * std::max(0.0, latitude - 5) - std::min(0.0, latitude + 5) / 2;
}

Space pacific(size_t rows, size_t columns) {
  std::vector<double> latitudes(rows), longitudes(columns);
  for (size_t i = 0; i < rows; ++i)
    latitudes[i] = -36 + 72 * (static_cast<double>(i) + 0.5) / static_cast<double>(rows);
  for (size_t i = 0; i < columns; ++i)
    longitudes[i] = 122 + 168 * (static_cast<double>(i) + 0.5) / static_cast<double>(columns);
  std::vector<size_t> cells;
  for (size_t cell = 0; cell < rows * columns; ++cell) {
    if (!is_land(latitudes[cell / columns], longitudes[cell % columns])) cells.push_back(cell);
  }
  return Space::of_grid(std::move(latitudes), std::move(longitudes), std::move(cells));
}

/// All but the weather: the mean state, the seasons, the warming and the oscillation.
std::vector<double> large_scale(const SimulatedOcean& ocean, size_t row, size_t lead,
                                std::complex<double> oscillation) {
  const Series& series = ocean.series;
  const double summer = std::cos(two_pi * (series.time.phase(row, lead) - 0.62));
  const double warming = warming_per_year * static_cast<double>(row + lead) / series.time.steps_per_year();
  std::vector<double> field(series.space.size());
  for (size_t i = 0; i < field.size(); ++i) {
    const double latitude = series.space.latitude[i];
    field[i] = 28.5 - latitude * latitude / 130 - 1.5 * ocean.patterns(0, i) + latitude / 10 * summer + warming +
               oscillation.real() * ocean.patterns(0, i) + oscillation.imag() * ocean.patterns(1, i);
  }
  return field;
}

}  // namespace

SimulatedOcean SimulatedOcean::simulate(const OceanOptions& options) {
  SimulatedOcean ocean{
      .series = {.variable = {"sst", "degC", "Simulated sea surface temperature", "sea_surface_temperature"},
                 .time = TimeAxis::regular({.year = 1950}, options.step, options.steps),
                 .space = pacific(options.rows, options.columns)}};
  Series& series = ocean.series;
  const size_t size = series.space.size();
  series.values = Matrix<float>(options.steps, size);
  ocean.oscillation = Matrix<float>(options.steps, 2);
  ocean.patterns = Matrix<float>(2, size);
  for (size_t i = 0; i < size; ++i) {
    // A warm tongue in the east, and the heat in the west that comes a quarter of a cycle before it.
    const double latitude = series.space.latitude[i], longitude = series.space.longitude[i];
    ocean.patterns(0, i) = static_cast<float>(1.3 * bump(latitude, 10) * bump(longitude - 235, 50));
    ocean.patterns(1, i) = static_cast<float>(-0.7 * bump(latitude, 16) * bump(longitude - 160, 30));
  }

  Random random = Random(options.seed).fork("simulated ocean");
  const auto draw = [&] { return std::complex{random.normal(), random.normal()}; };
  const std::complex<double> step = oscillation_step(series.time);
  const double memory = weather_memory(series.time), kick = weather_degrees * std::sqrt(1 - memory * memory);
  std::complex<double> oscillation = draw();
  std::vector<double> weather(size);
  for (double& value : weather) value = weather_degrees * random.normal();
  for (size_t row = 0; row < options.steps; ++row) {
    oscillation = step * oscillation + std::sqrt(1 - std::norm(step)) * draw();
    ocean.oscillation(row, 0) = static_cast<float>(oscillation.real());
    ocean.oscillation(row, 1) = static_cast<float>(oscillation.imag());
    const std::vector<double> field = large_scale(ocean, row, 0, oscillation);
    for (size_t i = 0; i < size; ++i) {
      weather[i] = memory * weather[i] + kick * random.normal();
      series.values(row, i) = static_cast<float>(field[i] + weather[i]);
    }
  }
  return ocean;
}

Matrix<float> SimulatedOcean::ideal_forecast(size_t row, size_t leads) const {
  std::complex<double> state(oscillation(row, 0), oscillation(row, 1));
  const std::vector<double> today = large_scale(*this, row, 0, state);
  Matrix<float> result(leads, today.size());
  double memory = 1;
  for (size_t lead = 0; lead < leads; ++lead) {
    state *= oscillation_step(series.time);
    memory *= weather_memory(series.time);
    const std::vector<double> field = large_scale(*this, row, lead + 1, state);
    for (size_t i = 0; i < field.size(); ++i)
      result(lead, i) = static_cast<float>(field[i] + memory * (series.values(row, i) - today[i]));
  }
  return result;
}

}  // namespace eofcast
