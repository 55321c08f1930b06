#pragma once

#include <optional>
#include <span>
#include <vector>

#include "transform/frame.hpp"

namespace eofcast {

/// The latest start that is known at an issue time, if it forecasts a period; else null.
const Guidance::Start* start_for(const Guidance& guidance, Instant issue_time, Period period, Calendar calendar);

/// What one source says at one issue.
struct GuidanceValues {
  /// The steps by which its start is older than the issue.
  size_t age = 0;
  /// Of its start, from 0.
  size_t month = 0;
  /// Lead x place, with missing values where it does not reach. `spread` is empty without members.
  Matrix<float> mean, spread;
};

/// Takes a source's leads to the target's steps, at some of a frame's places. Nothing if it has no start to offer.
std::optional<GuidanceValues> guidance_at(const Guidance& guidance, Case issue, size_t leads, const Frame& frame,
                                          std::span<const size_t> places);

/// A source's own climate, by the month of its start and its lead, and its scale against the target's. Removing the one
/// and applying the other makes up for its bias, its drift and its units, and for its being in anomalies.
class GuidanceClimate {
 public:
  /// From the starts that were known within a training period.
  static GuidanceClimate fit(const Guidance& guidance, const Task& record, const TrainingPeriod& period,
                             const Frame& frame, size_t leads);

  size_t starts() const { return starts_; }
  /// The source's departure from its own climate, at the size of the target's anomalies. `normal` is the target's.
  /// Missing where its climate is not known.
  float anomaly(const GuidanceValues& values, size_t lead, size_t column, size_t place, float normal) const;
  /// Its value with only its mean bias removed, as a factor for an amount.
  float debiased(const GuidanceValues& values, size_t lead, size_t place, float normal, bool is_amount) const;
  /// Its ensemble's spread over the usual one; missing if either is not known.
  float relative_spread(const GuidanceValues& values, size_t lead, size_t column, size_t place) const;
  /// The target's mean anomaly over the steps that it forecast.
  float target_mean(size_t place) const { return target_mean_[place]; }

  Archive save() const;
  static GuidanceClimate load(const Archive& archive);

 private:
  float mean_at(const GuidanceValues& values, size_t lead, size_t place) const;

  size_t starts_ = 0;
  /// Whether the target's normal is taken from the source first, which suits values in the target's own units.
  bool less_normal_ = false;
  /// For each month of start: own lead x place, or empty.
  std::vector<Matrix<float>> means_;
  /// Own lead x place.
  Matrix<float> spread_;
  std::vector<float> gain_, target_mean_;
};

}  // namespace eofcast
