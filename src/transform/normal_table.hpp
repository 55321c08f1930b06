#pragma once

#include <span>
#include <vector>

#include "transform/bounds.hpp"

namespace eofcast {

/// Each place's mean and quantiles over some years, for each time of year: a season, month, dekad or day.
///
/// They are the sample's own. For days they are those of Hobday et al. (2016): each pools the eleven days around it,
/// and the result is smoothed over 31.
class NormalTable {
 public:
  struct Options {
    std::span<const size_t> rows;
    /// Between 0 and 1.
    std::span<const double> levels;
    /// Also fit a gamma distribution to each sample.
    bool gamma = false;
  };

  /// Whether such steps fall on the same times of every year.
  static bool suits(Step step);
  /// The places are the climatology's, on the locations of `record`.
  static NormalTable fit(const Past& record, const Climatology& climatology, const Bounds& bounds,
                         const Options& options);

  size_t places() const { return mean_.columns(); }
  /// Whether it is pooled over days, and so has little of the noise of a small sample.
  bool is_pooled() const;
  /// The time of year of the step that lies `lead` after a row.
  size_t slot(const TimeAxis& time, size_t row, size_t lead) const;
  /// Missing at a place with too few values.
  std::span<const float> mean(size_t slot) const { return mean_.row(slot); }
  std::span<const float> quantile(size_t level, size_t slot) const { return quantiles_.row(level * slots() + slot); }

  bool has_gamma() const { return !shape_.empty(); }
  /// The standardized precipitation index of a value.
  float standardised(size_t slot, size_t place, float value) const;

  Archive save() const;
  static NormalTable load(const Archive& archive);

 private:
  size_t slots() const { return mean_.rows(); }
  void fit_gamma(std::span<const float> sorted, size_t slot, size_t place);

  /// Slot x place, and (level, slot) x place.
  Matrix<float> mean_, quantiles_;
  /// Slot x place: the gamma distribution of the values above zero, and the share of the others.
  Matrix<float> shape_, scale_, none_;
};

}  // namespace eofcast
