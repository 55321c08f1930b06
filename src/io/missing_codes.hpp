#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

namespace eofcast::io {

/// No quantity of the ocean or atmosphere is this large, and many fills are.
inline constexpr float absurd_value = 1e19F;

/// Whether a value is -999 or one of its kin.
bool is_usual_code(float value);

/// Likewise, but without 99, which is more often a value.
bool is_likely_code(float value);

/// Judges from a sample of one quantity which of the usual codes lie far outside it, and so mean "missing".
class CodeJudge {
 public:
  void add(float value);
  std::vector<float> codes() const;
  /// How many values that are no code it has seen.
  size_t size() const { return count_; }

 private:
  bool far_outside(float code) const;
  bool is_99_far_outside() const;
  size_t sightings(float code) const;

  double least_ = std::numeric_limits<double>::infinity(), most_ = -std::numeric_limits<double>::infinity();
  /// Of the values that are no code.
  size_t count_ = 0, zeros_ = 0;
  std::map<float, size_t> sightings_;
};

}  // namespace eofcast::io
