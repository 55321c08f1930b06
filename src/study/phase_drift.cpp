#include "study/phase_drift.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace eofcast {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
/// A stretch is long enough to part the oscillation from its harmonics, and short enough to follow a drift.
constexpr size_t periods_in_stretch = 2;

double mean_of_series(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Of the departures from the mean, at a frequency in cycles a step.
std::complex<double> fourier_sum(std::span<const double> values, double frequency) {
  const std::complex<double> turn = std::polar(1.0, -full_turn * frequency);
  const double mean = mean_of_series(values);
  std::complex<double> sum = 0, phasor = 1;
  for (const double value : values) {
    sum += (value - mean) * phasor;
    phasor *= turn;
  }
  return sum;
}

std::optional<double> strongest_period(std::span<const double> values) {
  // The peak and the frequency on either side must hold this share of the variance.
  constexpr double least_share = 0.4;
  constexpr size_t most_steps = 4096;
  values = values.first(std::min(values.size(), most_steps));
  const auto count = static_cast<double>(values.size());
  std::vector<double> power(values.size() / 2 + 2);
  for (size_t cycles = 1; cycles + 1 < power.size(); ++cycles)
    power[cycles] = std::norm(fourier_sum(values, static_cast<double>(cycles) / count));
  const size_t peak = std::ranges::max_element(power) - power.begin();
  if (peak < 2 * periods_in_stretch) return std::nullopt;
  const double held = power[peak - 1] + power[peak] + power[peak + 1];
  if (held < least_share * std::accumulate(power.begin(), power.end(), 0.0)) return std::nullopt;
  return count / (static_cast<double>(peak) + (power[peak + 1] - power[peak - 1]) / held);
}

}  // namespace

std::optional<PhaseDrift> phase_drift(std::span<const double> truth, std::span<const double> run) {
  const std::optional<double> period = strongest_period(truth);
  if (!period) return std::nullopt;
  PhaseDrift drift{*period};
  const auto length = static_cast<size_t>(std::lround(periods_in_stretch * *period));
  double angle = 0;
  for (size_t first = 0; first + length <= truth.size(); first += length / periods_in_stretch) {
    const std::complex<double> ratio = fourier_sum(run.subspan(first, length), 1 / *period) *
                                       std::conj(fourier_sum(truth.subspan(first, length), 1 / *period));
    angle += std::remainder(std::arg(ratio) - angle, full_turn);
    drift.steps.push_back(static_cast<double>(first) + static_cast<double>(length - 1) / 2);
    drift.lead.push_back(angle / full_turn * *period);
  }
  return drift;
}

}  // namespace eofcast
