#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/exhibit.hpp"
#include "transform/guidance.hpp"

namespace eofcast {

/// The statistical forecast of one training case and what came of it, as anomalies: lead x sampled place.
struct PastForecast {
  Case issue;
  Matrix<float> forecast, observed;
};

/// Combines other systems' forecasts with each other, and with the statistical blend.
///
/// The sources that have a start are averaged under their weights. What that mean adds to the blend is then regressed
/// on the blend's errors, for each lead and age of the start, pooling places and nearby leads. One slope for all
/// sources is what a few dozen starts can support, and it serves whichever of them have arrived.
class Combination {
 public:
  struct Adviser {
    std::string name;
    GuidanceClimate climate;
    double weight = 0;
  };

  static Combination of_sources(const Task& record, const TrainingPeriod& period, const Frame& frame, size_t leads);
  /// Learns the weights and slopes from past at some places, in order of time. Returns what it found, for the report.
  Exhibit calibrate(const std::vector<PastForecast>& past, const Frame& frame, std::span<const size_t> places);

  const std::vector<Adviser>& sources() const { return sources_; }
  /// Adds the guidance to the blend's anomalies, which are lead x place. Returns what the size of each
  /// error is multiplied by; empty if no source has a start.
  Matrix<float> apply(const Frame& frame, Case issue, Matrix<float>& anomalies) const;
  /// One source's forecast with only its mean bias removed, on the record's locations; empty if it has no start.
  Matrix<float> debiased(size_t source, const Frame& frame, Case issue, size_t leads, bool is_amount) const;

  Archive save() const;
  static Combination load(const Archive& archive);

 private:
  struct Advice;
  std::optional<GuidanceValues> values_of(size_t source, const Frame& frame, Case issue, size_t leads,
                                          std::span<const size_t> places) const;
  Advice advice_at(const Frame& frame, Case issue, size_t leads, std::span<const size_t> places) const;
  Exhibit calibrate_at_blur(const std::vector<PastForecast>& past, const Frame& frame, std::span<const size_t> places);
  /// The share of the squared error that fresh starts leave, summed over the leads.
  double error_left() const;
  void weigh_sources(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                     std::span<const float> sizes);
  void fit_slopes(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                  std::span<const size_t> places, std::span<const float> sizes);
  void fit_spread(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                  std::span<const size_t> places, std::span<const float> sizes);
  Exhibit exhibit(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                  std::span<const size_t> places) const;
  /// The mean of the sources that have a value, and the logarithm of their relative spread.
  std::pair<float, float> mean_of(const Advice& advice, size_t lead, size_t column) const;
  float change(const Advice& advice, size_t lead, size_t column, size_t place, float forecast) const;

  std::vector<Adviser> sources_;
  /// Class of age x lead. The change is `slopes` times the sources' mean, less `overlaps` times the blend's anomaly.
  /// It leaves errors of `remaining` times the size.
  Matrix<float> slopes_, overlaps_, remaining_;
  /// The sources are averaged over this share of the lead, to either side.
  double blur_ = 0;
  /// The size of the error follows the ensembles' relative spread to this power, times a constant.
  double spread_exponent_ = 0, spread_constant_ = 0;
};

}  // namespace eofcast
