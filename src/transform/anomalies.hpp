#pragma once

#include <cmath>

#include "transform/climate.hpp"

namespace eofcast {

/// A record's departures from its climate, worked out block by block as they are read, so that a large field is
/// never stored twice. A row depends on no later row.
class Anomalies {
 public:
  /// A gap is filled from the place's last value for this many steps.
  static constexpr size_t gap_memory = 30;

  /// Refers to the climate and to the record's values.
  Anomalies(const Past& past, const Climate& climate);

  size_t rows() const { return values_.rows(); }
  size_t places() const { return climate_->size(); }
  bool observed(size_t row, size_t place) const {
    return row < rows() && !std::isnan(values_(row, climate_->climatology.locations()[place]));
  }
  /// For each place, whether it has no gap.
  std::vector<char> complete_places() const;

  /// Fills a row x place block, with `missing_value` in the gaps. Rows past the end of the record are gaps.
  void read_observed(size_t first_row, size_t first_place, View<float> block) const;
  /// The same with gaps filled: by the place's autoregression, and at a station by its closest relative that reported.
  void read(size_t first_row, size_t first_place, View<float> block) const;
  /// Every place of one row, filled.
  std::vector<float> row(size_t index) const;
  /// Takes filled rows that end with `row`. Where that row ends a gap, it bends the filled values to meet the
  /// observation, which would otherwise seem to have come by a sudden change.
  void bridge_gaps(size_t row, View<float> window) const;
  /// The last anomaly observed at each place up to a row, however old; 0 where there is none.
  std::vector<float> last_observed(size_t row) const;

 private:
  float at(size_t row, size_t place) const;
  float filled(size_t row, size_t place) const;

  View<const float> values_;
  const Climate* climate_;
  std::vector<std::vector<float>> terms_;
};

/// The mean of each column over the `span` rows up to and including each row, or over all so far if they are fewer.
/// With a span of 0 it is zero.
Matrix<float> trailing_means(View<const float> values, size_t span);

}  // namespace eofcast
