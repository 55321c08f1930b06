#pragma once

#include <algorithm>
#include <bit>
#include <limits>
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
    /// The greatest typical anomaly of a start that is believed, in standard deviations of the target.
    float plausible = std::numeric_limits<float>::max();
    /// Whether its starts differed from place to place in training, so that one which does not is a failed job.
    bool varies = false;
  };

  static Combination of_sources(const Task& record, const TrainingPeriod& period, const Frame& frame, size_t leads);
  /// Learns the weights and slopes from past at some places, in order of time. Returns what it found, for the report.
  Exhibit calibrate(const std::vector<PastForecast>& past, const Frame& frame, std::span<const size_t> places);

  const std::vector<Adviser>& sources() const { return sources_; }
  /// Adds the guidance to the blend's anomalies, which are lead x place. Returns what the size of each
  /// error is multiplied by; empty if no source has a start.
  Matrix<float> apply(const Frame& frame, Case issue, Matrix<float>& anomalies) const;
  /// Names the sources that an issue must do without.
  std::vector<std::string> notes_at(const Frame& frame, Case issue, size_t leads) const;
  /// One source's forecast with only its mean bias removed, on the record's locations; empty if it has no start.
  Matrix<float> debiased(size_t source, const Frame& frame, Case issue, size_t leads, bool is_amount) const;

  Archive save() const;
  static Combination load(const Archive& archive);

 private:
  /// What the sources say at one issue.
  struct Advice {
    /// For each source: its anomalies and its relative spread as lead x place, or empty.
    std::vector<Matrix<float>> anomalies, spreads;
    /// Of the newest start, and the first source that has it.
    size_t age = 0;
    std::optional<size_t> newest;
    std::vector<size_t> implausible;
  };

  /// The mean of the sources that have a value at one lead and place.
  struct Consensus {
    float mean = 0;
    /// The logarithm of their relative spread.
    float spread = 0;
    /// The variance that they explain, over what all the sources would.
    double share = 1;
  };

  /// Starts are 0, 1 or 2, 3 to 6, 7 to 14 or more steps old.
  static constexpr size_t age_classes = 5;
  static size_t class_of(size_t age) { return std::min<size_t>(std::bit_width(age + 1) - 1, age_classes - 1); }

  void learn_limits(const std::vector<PastForecast>& past, const Frame& frame, std::span<const size_t> places);
  std::optional<GuidanceValues> values_of(size_t source, const Frame& frame, Case issue, size_t leads,
                                          std::span<const size_t> places) const;
  Advice advice_at(const Frame& frame, Case issue, size_t leads, std::span<const size_t> places) const;
  Exhibit calibrate_at_blur(const std::vector<PastForecast>& past, const Frame& frame, std::span<const size_t> places);
  /// The share of the squared error that fresh starts leave, summed over the leads.
  double error_left() const;
  void weigh_sources(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                     std::span<const float> sizes);
  void fit_covariances(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                       std::span<const float> sizes);
  void fit_slopes(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                  std::span<const size_t> places, std::span<const float> sizes);
  void fit_spread(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                  std::span<const size_t> places, std::span<const float> sizes);
  Exhibit exhibit(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                  std::span<const size_t> places) const;
  Consensus consensus_of(const Advice& advice, size_t lead, size_t column) const;
  /// From 0 to 1: how much it explains, beside the sources that were usually there in training.
  float strength_of(const Consensus& consensus) const;
  float change(const Advice& advice, const Consensus& consensus, size_t lead, size_t place, float forecast) const;

  std::vector<Adviser> sources_;
  /// Of the sources' anomalies and, last, the observed ones.
  Matrix<double> covariances_;
  double usual_share_ = 1;
  /// Class of age x lead. The change is `slopes` times the sources' mean, less `overlaps` times the blend's anomaly.
  /// It leaves errors of `remaining` times the size.
  Matrix<float> slopes_, overlaps_, remaining_;
  /// The sources are averaged over this share of the lead, to either side.
  double blur_ = 0;
  /// The size of the error follows the ensembles' relative spread to this power, times a constant.
  double spread_exponent_ = 0, spread_constant_ = 0;
};

}  // namespace eofcast
