#pragma once

#include <span>
#include <vector>

#include "transform/anomalies.hpp"
#include "transform/pod.hpp"

namespace eofcast {

/// A predictor of a step-by-step task, reduced to what a model can take in: a few indices of the whole predictor and,
/// where it covers the target's places, its anomaly at each of them.
struct Driver {
  static constexpr size_t most_indices = 8;

  Climate climate;
  /// Gives the columns of a table, which may be in any units, the same say.
  std::vector<float> gain;
  Pod pod;
  /// The predictor's place at each of the target's, or `Neighbours::none`; empty if they share none.
  std::vector<size_t> nearest;

  static Driver fit(const Past& training, const Space& target, bool cycle);

  size_t indices() const { return pod.size(); }
  bool is_local() const { return !nearest.empty(); }

  Archive save() const;
  static Driver load(const Archive& archive);
};

/// How many rows of a predictor are due by an instant of the target's calendar, whether or not they have arrived.
size_t rows_due(const TimeAxis& predictor, Instant instant, Calendar calendar);

/// Reads a predictor as it was known at the end of each of the target's steps.
class DriverReader {
 public:
  DriverReader(const Driver& driver, const Series& series);

  /// The mean of the rows that ended within the period, or else the last row that ended before. `local` is written
  /// only for a local driver.
  void read(Period period, Calendar calendar, std::span<float> indices, std::span<float> local);

 private:
  const Driver* driver_;
  const TimeAxis* time_;
  Anomalies anomalies_;
  /// A slow predictor stays the same for many steps of the target.
  std::pair<size_t, size_t> held_{0, 0};
  Matrix<float> field_, indices_;
};

}  // namespace eofcast
