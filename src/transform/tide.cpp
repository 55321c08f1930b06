#include "transform/tide.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace eofcast {
namespace {

constexpr double radian = std::numbers::pi / 180;

/// The constituents whose 18.6-year modulation the others share.
enum Family : size_t { none, k1, o1, k2, j1, oo1, l2, families };

struct Constituent {
  const char* name;
  /// Doodson's multiples of lunar time and of the mean longitudes of the Moon, the Sun, the lunar perigee and the
  /// solar perigee.
  std::array<int, 5> doodson;
  double offset_degrees;
  /// Its nodal correction is that of M2 to this power, times that of a family.
  double m2_power;
  Family family = none;
};

// Append only.
constexpr Constituent constituents[] = {{"M2", {2, 0, 0, 0, 0}, 0, 1},           {"K1", {1, 1, 0, 0, 0}, 90, 0, k1},
                                        {"S2", {2, 2, -2, 0, 0}, 0, 0},          {"O1", {1, -1, 0, 0, 0}, -90, 0, o1},
                                        {"N2", {2, -1, 0, 1, 0}, 0, 1},          {"P1", {1, 1, -2, 0, 0}, -90, 0},
                                        {"K2", {2, 2, 0, 0, 0}, 0, 0, k2},       {"Q1", {1, -2, 0, 1, 0}, -90, 0, o1},
                                        {"M4", {4, 0, 0, 0, 0}, 0, 2},           {"MS4", {4, 2, -2, 0, 0}, 0, 1},
                                        {"MN4", {4, -1, 0, 1, 0}, 0, 2},         {"MU2", {2, -2, 2, 0, 0}, 0, 1},
                                        {"L2", {2, 1, 0, -1, 0}, 180, 0, l2},    {"NU2", {2, -1, 2, -1, 0}, 0, 1},
                                        {"2N2", {2, -2, 0, 2, 0}, 0, 1},         {"J1", {1, 2, 0, -1, 0}, 90, 0, j1},
                                        {"OO1", {1, 3, 0, 0, 0}, 90, 0, oo1},    {"S1", {1, 1, -1, 0, 1}, 90, 0},
                                        {"T2", {2, 2, -3, 0, 1}, 0, 0},          {"M6", {6, 0, 0, 0, 0}, 0, 3},
                                        {"2MS6", {6, 2, -2, 0, 0}, 0, 2},        {"M3", {3, 0, 0, 0, 0}, 180, 1.5},
                                        {"MK3", {3, 1, 0, 0, 0}, 90, 1, k1},     {"MO3", {3, -1, 0, 0, 0}, -90, 1, o1},
                                        {"LDA2", {2, 1, -2, 1, 0}, 180, 1},      {"EPS2", {2, -3, 2, 1, 0}, 0, 1},
                                        {"2SM2", {2, 4, -4, 0, 0}, 0, -1},       {"2Q1", {1, -3, 0, 2, 0}, -90, 0, o1},
                                        {"RHO1", {1, -2, 2, -1, 0}, -90, 0, o1}, {"SIG1", {1, -3, 2, 0, 0}, -90, 0, o1},
                                        {"MK4", {4, 2, 0, 0, 0}, 0, 1, k2},      {"S4", {4, 4, -4, 0, 0}, 0, 0},
                                        {"2MN6", {6, -1, 0, 1, 0}, 0, 3},        {"M8", {8, 0, 0, 0, 0}, 0, 4}};

/// Doodson's five angles and the longitude of the Moon's node, in degrees: at 2000-01-01 12:00, and their change a day.
constexpr std::array angles_at_epoch{242.1500, 218.3165, 280.4665, 83.3532, 282.9373, 125.0445};
constexpr std::array angles_per_day{347.80925088, 13.17639648, 0.98564736, 0.11140353, 0.00004708, -0.05295377};
constexpr Instant epoch = 946'728'000;
constexpr size_t perigee = 3, node = 5;

double along(const Constituent& constituent, const std::array<double, 6>& angles) {
  return std::inner_product(constituent.doodson.begin(), constituent.doodson.end(), angles.begin(), 0.0);
}

/// A factor f and an angle u in degrees.
struct Nodal {
  double factor = 1, angle = 0;
};

/// Doodson's series in the longitude of the node.
Nodal series(double longitude, const std::array<double, 4>& of_factor, const std::array<double, 3>& of_angle) {
  Nodal nodal{of_factor[0], 0};
  for (size_t k = 1; k <= of_angle.size(); ++k) {
    nodal.factor += of_factor[k] * std::cos(static_cast<double>(k) * longitude);
    nodal.angle += of_angle[k - 1] * std::sin(static_cast<double>(k) * longitude);
  }
  return nodal;
}

}  // namespace

size_t constituent_count() { return std::size(constituents); }

std::string constituent_name(size_t constituent) { return constituents[constituent].name; }

double constituent_period_hours(size_t constituent) {
  return 24 * 360 / along(constituents[constituent], angles_per_day);
}

bool is_lunar(size_t constituent) {
  return constituents[constituent].doodson[0] != constituents[constituent].doodson[1];
}

std::vector<size_t> resolved_constituents(const TimeAxis& time) {
  if (time.step.seconds == 0 || time.step.seconds >= seconds_per_day) return {};
  const auto rows = static_cast<double>(time.size());
  // In cycles a step. The mean and the highest frequency that the step allows are taken from the start.
  std::vector<double> taken{0, 0.5};
  std::vector<size_t> resolved;
  for (size_t i = 0; i < constituent_count(); ++i) {
    const double frequency =
        std::abs(std::remainder(static_cast<double>(time.step.seconds) / 3600 / constituent_period_hours(i), 1));
    if (std::ranges::any_of(taken, [&](double other) { return std::abs(frequency - other) * rows < 1; })) continue;
    taken.push_back(frequency);
    resolved.push_back(i);
  }
  return resolved;
}

void append_tidal_terms(std::span<const size_t> chosen, Instant instant, std::vector<float>& terms) {
  std::array<double, 6> angles{};
  const double days = static_cast<double>(instant - epoch) / seconds_per_day;
  for (size_t i = 0; i < angles.size(); ++i) angles[i] = std::fmod(angles_at_epoch[i] + angles_per_day[i] * days, 360);
  const double n = angles[node] * radian, p = angles[perigee] * radian;
  const std::complex<double> of_l2 = 1.0 - std::polar(0.2505, 2 * p) - std::polar(0.1102, 2 * p - n) -
                                     std::polar(0.0156, 2 * p - 2 * n) - std::polar(0.037, n);
  const Nodal m2 = series(n, {1.0004, -0.0373, 0.0002, 0}, {-2.14, 0, 0});
  const std::array<Nodal, families> by_family{Nodal{},
                                              series(n, {1.0060, 0.1150, -0.0088, 0.0006}, {-8.86, 0.68, -0.07}),
                                              series(n, {1.0089, 0.1871, -0.0147, 0.0014}, {10.80, -1.34, 0.19}),
                                              series(n, {1.0241, 0.2863, 0.0083, -0.0015}, {-17.74, 0.68, -0.04}),
                                              series(n, {1.0129, 0.1676, -0.0170, 0.0016}, {-12.94, 1.34, -0.19}),
                                              series(n, {1.1027, 0.6504, 0.0317, -0.0014}, {-36.68, 4.02, -0.57}),
                                              Nodal{std::abs(of_l2), std::arg(of_l2) / radian}};
  const double log_of_m2 = std::log(m2.factor);
  for (const size_t i : chosen) {
    const Constituent& constituent = constituents[i];
    const Nodal& own = by_family[constituent.family];
    const auto factor =
        static_cast<float>(own.factor) * std::exp(static_cast<float>(std::abs(constituent.m2_power) * log_of_m2));
    const auto angle = static_cast<float>(radian * (along(constituent, angles) + constituent.offset_degrees +
                                                    constituent.m2_power * m2.angle + own.angle));
    terms.push_back(factor * std::cos(angle));
    terms.push_back(factor * std::sin(angle));
  }
}

}  // namespace eofcast
