#pragma once

#include <map>
#include <span>
#include <vector>

#include "data/guidance.hpp"
#include "io/guidance/forecast_part.hpp"

namespace eofcast::io {

/// One start of one model, whose members are summed up as they come.
class Ensemble {
 public:
  /// False, and nothing changes, if that member has come before with values for that period.
  bool add(const ForecastMap& map, std::span<const float> values);
  /// Those with no value too.
  size_t leads() const { return leads_.size(); }
  /// Without the leads that have no value.
  Guidance::Start finish() &&;

 private:
  struct Lead {
    std::vector<std::pair<double, Instant>> members;
    /// For each location; the squares are those of departures from the mean.
    std::vector<float> count, mean, squares;
  };

  Instant time_ = 0, known_ = Times::unknown;
  std::map<std::pair<Instant, Instant>, Lead> leads_;
};

/// Takes from each total the shorter one that began with it. The spread of such amounts is not known.
void take_amounts(Guidance::Start& start);

}  // namespace eofcast::io
