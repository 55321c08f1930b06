#pragma once

#include <span>
#include <string>
#include <vector>

#include "verify/scorer.hpp"

namespace eofcast::verify {

/// An issue reduced to one location.
struct BoxOutcome {
  Forecast forecast;
  Reference reference;
  Matrix<float> observed;

  Outcome view() const { return {forecast, reference, observed}; }
};

/// The area means over an index box, the `index`th of the task. At each lead, all are over the same places: those
/// with an observation and a forecast.
BoxOutcome box_means(const Outcome& issue, std::span<const double> weight, const Region& box, size_t index);

/// Collects a `Track` as the issues pass.
class TrackRecorder {
 public:
  struct Entry {
    float mean, lower, upper, observed, climatology;
  };

  explicit TrackRecorder(std::string name) : name_(std::move(name)) {}

  /// Leads follow each other, issue by issue.
  void add(Entry entry) { entries_.push_back(entry); }
  /// Every lead of one location.
  void add(const Outcome& issue, size_t location);
  Track finish(size_t leads) const;

 private:
  std::string name_;
  std::vector<Entry> entries_;
};

}  // namespace eofcast::verify
