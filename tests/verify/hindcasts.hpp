#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "verify/scorer.hpp"

namespace eofcast::testing {

inline Space whole_grid(size_t rows, size_t columns) {
  std::vector<double> latitudes(rows), longitudes(columns);
  for (size_t i = 0; i < rows; ++i) latitudes[i] = -60 + 120.0 * static_cast<double>(i) / static_cast<double>(rows);
  for (size_t i = 0; i < columns; ++i) longitudes[i] = 360.0 * static_cast<double>(i) / static_cast<double>(columns);
  std::vector<size_t> cells(rows * columns);
  std::iota(cells.begin(), cells.end(), 0);
  return Space::of_grid(latitudes, longitudes, cells);
}

/// Made-up hindcasts of unit noise, whose climatology is zero.
struct Hindcasts {
  std::string model = "model";
  Space space = Space::of_stations({"a"});
  int issues = 200;
  /// For each lead, the forecast's correlation with the observations.
  std::vector<float> correlation = {0.8f};
  float persistence_correlation = 0;
  std::uint64_t seed = 1;

  /// The last one.
  Forecast forecast = {};
  Reference reference = {};

  Verification score() {
    const size_t leads = correlation.size();
    Scorer scorer({.model = model, .space = space, .leads = leads});
    Random random(seed);
    const auto filled = [&](float value) { return Matrix<float>(leads, space.size(), value); };
    const auto draw = [&] { return static_cast<float>(random.uniform(-1.732, 1.732)); };
    Matrix<float> observed = filled(0);
    forecast.field = {filled(0), filled(-1), filled(1)};
    reference = {filled(0), filled(0), filled(-0.6f), filled(0.6f)};
    for (int issue = 0; issue < issues; ++issue) {
      forecast.init = add_months(0, issue, Calendar::standard);
      forecast.valid_time.assign(leads, add_months(forecast.init, 1, Calendar::standard));
      for (size_t i = 0; i < observed.flat().size(); ++i) {
        const float truth = observed.flat()[i] = draw();
        const auto guess = [&](float r) { return r * (r * truth + std::sqrt(1 - r * r) * draw()); };
        forecast.field.mean.flat()[i] = guess(correlation[i / space.size()]);
        reference.persistence.flat()[i] = persistence_correlation > 0 ? guess(persistence_correlation) : draw();
      }
      scorer.add({forecast, reference, observed});
    }
    return scorer.finish();
  }
};

inline ::testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "no '" << part << "' in: " << text.substr(0, 400);
}

}  // namespace eofcast::testing
