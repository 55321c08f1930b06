#pragma once

#include <complex>
#include <span>
#include <vector>

#include "core/archive.hpp"
#include "data/past.hpp"

namespace eofcast {

/// Locations are worked on in blocks of this many: wide enough for vector code, narrow enough for the cache.
inline constexpr size_t location_block = 256;

/// The normal value of each place by phase of the year: a mean and harmonics, fitted by least squares to the values
/// that were observed. Records with several steps a day get a daily cycle too or, if they show a tide, its
/// harmonic analysis. Their normal is then the tide table, and their anomaly the surge.
///
/// It also fixes the mask. Its "places" are the record's locations with a value in the training period.
class Climatology {
 public:
  /// A record shorter than two years, or `cycle` off, gets the time mean alone.
  static Climatology fit(const Past& training, bool cycle);

  size_t size() const { return locations_.size(); }
  /// The record's location of each place.
  const std::vector<size_t>& locations() const { return locations_; }
  /// The share of training rows at which each place was observed.
  const std::vector<float>& coverage() const { return coverage_; }
  size_t term_count() const { return coefficients_.rows(); }
  bool has_seasons() const { return annual_ > 0; }
  bool has_tide() const { return !constituents_.empty(); }
  /// As transform/tide.hpp numbers them.
  const std::vector<size_t>& constituents() const { return constituents_; }
  /// Of the constituent at a position in that list: its modulus is the amplitude, and its argument the phase lag.
  std::complex<double> tidal_constant(size_t position, size_t place) const;
  std::span<const float> mean() const { return coefficients_.row(0); }

  /// The value of each harmonic `lead` steps after a row.
  std::vector<float> terms(const TimeAxis& time, size_t row, size_t lead = 0) const;
  /// values += sign * normal, for the places from `first` on.
  void add(std::span<const float> terms, size_t first, float sign, std::span<float> values) const;
  /// Adds to the mean of each place.
  void shift(std::span<const float> change);
  /// From row x place to row x location of a record, with `missing_value` at the others.
  Matrix<float> on_locations(Matrix<float> values, size_t locations) const;
  /// Lead x place, for the leads from 1.
  Matrix<float> ahead(const TimeAxis& time, size_t row, size_t leads) const;

  Archive save() const;
  static Climatology load(const Archive& archive);

 private:
  static bool shows_tide(const Past& training);
  static Climatology with_coefficients(Climatology result, const Past& training);
  void fit_block(const Past& training, const Matrix<double>& design, const Matrix<double>& gram, size_t first,
                 size_t count);

  size_t annual_ = 0, daily_ = 0;
  std::vector<size_t> constituents_, locations_;
  std::vector<float> coverage_;
  Matrix<float> coefficients_;  ///< term x place
};

}  // namespace eofcast
