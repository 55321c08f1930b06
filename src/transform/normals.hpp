#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/case.hpp"
#include "data/forecast.hpp"
#include "transform/bounds.hpp"
#include "transform/normal_period.hpp"
#include "transform/normal_table.hpp"
#include "transform/percentiles.hpp"

namespace eofcast {

/// What is usual at each place. The references come from a whole training period, and the normal with its categories
/// from a period within it. No setting of a model bears on either.
struct Normals {
  struct Options {
    /// From 0 to 100. They are the levels from 2 on, after the two terciles.
    std::vector<double> percentiles = {};
    /// For seasons of an amount: a place whose mean is below this is dry, in place of the usual rule.
    std::optional<double> dry = {};
    bool seasonal = false;
    /// The normal's rows, and the record that they are rows of. If null, they are all those of the training.
    const NormalPeriod* period = nullptr;
    const Past* record = nullptr;
    /// Whether the user named the period, which then gets a table however short it is.
    bool stated = false;
    /// What to be ready for, if there is a table.
    bool curves = false, spi = false, heatwaves = false;
  };

  /// With fewer years, one time of year has too few values of its own.
  static constexpr double least_table_years = 10;
  /// Above this level of the normal, a day counts toward a heatwave.
  static constexpr double heatwave_level = 0.9;

  Climatology climatology;
  Bounds bounds;
  /// The places with too little of an amount for terciles and relative errors to mean anything.
  std::vector<size_t> dry_places;
  /// Of the anomalies from the climatology.
  std::vector<float> variance;

  /// As `NormalPeriod::label`; empty if it is not known.
  std::string period;
  /// One of the two gives the normal and its levels.
  std::optional<NormalTable> table;
  std::optional<Percentiles> percentiles;
  /// For each place: the mean anomaly of the normal's period, and its standard deviation over that of all training.
  /// Both are empty if the two periods are the same.
  std::vector<float> shift, narrowing;
  /// The first of `curve_levels`, and `heatwave_level`, among the levels; 0 if they are not there.
  size_t curve_index = 0, heatwave_index = 0;
  /// Those of the means over the index boxes; may be null.
  std::shared_ptr<const Normals> of_boxes;

  /// The climate must have been fitted to the same rows, with its seasonal cycle.
  static Normals fit(const Past& training, const Climate& climate, const Options& options);

  /// Step x place, for some numbers of steps after a row: the normal, and its value at one of the levels.
  Matrix<float> mean(const TimeAxis& time, size_t row, std::span<const size_t> steps) const;
  Matrix<float> at_level(size_t level, const TimeAxis& time, size_t row, std::span<const size_t> steps) const;
  /// The normal or, if its period is all of training, the climatology, from which a forecast without skill does not
  /// depart.
  Matrix<float> centre(const TimeAxis& time, size_t row, std::span<const size_t> steps) const;
  /// On the locations of a record. If the first of the steps is 0, nothing is known yet.
  Reference reference(const Series& series, size_t row, std::span<const size_t> steps) const;

  Archive save() const;
  static Normals load(const Archive& archive);
};

}  // namespace eofcast
