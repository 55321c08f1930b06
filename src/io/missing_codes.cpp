#include "io/missing_codes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace eofcast::io {
namespace {

constexpr std::array usual_codes = {-99.F,    -99.9F,    -99.99F,  -999.F,   -999.9F,  -999.99F, -9999.F,
                                    -9999.9F, -9999.99F, -32767.F, -32768.F, -99999.F, -9.99e8F, 99.9F,
                                    99.99F,   999.F,     999.9F,   999.99F,  9999.F,   9999.9F,  32767.F,
                                    99999.F,  99.F,      8888.F,   -8888.F,  32766.F,  999999.F, -999999.F};

}  // namespace

bool is_usual_code(float value) {
  return std::abs(value) >= 99 && std::ranges::find(usual_codes, value) != usual_codes.end();
}

bool is_likely_code(float value) { return value != 99 && is_usual_code(value); }

void CodeJudge::add(float value) {
  if (std::isnan(value)) return;
  if (is_usual_code(value)) {
    ++sightings_[value];
  } else {
    least_ = std::min<double>(least_, value);
    most_ = std::max<double>(most_, value);
    ++count_;
    zeros_ += value == 0;
  }
}

size_t CodeJudge::sightings(float code) const {
  const auto seen = sightings_.find(code);
  return seen == sightings_.end() ? 0 : seen->second;
}

bool CodeJudge::is_99_far_outside() const {
  if (count_ == 0) return sightings(99) >= 3;
  const double range = most_ - least_, distance = 99 - most_;
  if (distance <= std::max(range, 25.0)) return false;
  // One storm may double the record of a place that is often dry, and a short sample shows little of the range.
  return sightings(99) >= 3 || (count_ >= 100 && 10 * zeros_ < count_);
}

bool CodeJudge::far_outside(float code) const {
  if (code == 99) return is_99_far_outside();
  if (least_ > most_) return true;
  const double range = most_ - least_, distance = std::max(least_ - code, code - most_);
  const bool often_real = code == -99 || code == 99.9F || code == 999;
  if (distance > (often_real ? 5 : 1) * range && distance > std::abs(code) / 4) return true;
  // Rainfall spans more than 999, but is never negative.
  if (code < 0 && least_ >= 0 && distance > range / 100) return true;
  // Real extremes do not land on the same odd number again and again.
  return sightings(code) >= 3 && distance > range / 10 && distance > std::abs(code) / 10;
}

std::vector<float> CodeJudge::codes() const {
  std::vector<float> result;
  std::ranges::copy_if(usual_codes, std::back_inserter(result), [&](float code) { return far_outside(code); });
  return result;
}

}  // namespace eofcast::io
