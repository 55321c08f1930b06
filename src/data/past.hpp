#pragma once

#include "data/series.hpp"

namespace eofcast {

/// A record up to some row and no further. Whatever is fitted to one cannot have seen what came later.
class Past {
 public:
  Past(const Series& series, size_t rows)
      : variable_(&series.variable),
        space_(&series.space),
        time_(series.time.slice(0, rows)),
        values_(series.values.view().row_range(0, rows)) {}
  explicit Past(const Series& series) : Past(series, series.time.size()) {}

  size_t rows() const { return values_.rows(); }
  const Variable& variable() const { return *variable_; }
  const Space& space() const { return *space_; }
  const TimeAxis& time() const { return time_; }
  View<const float> values() const { return values_; }

 private:
  const Variable* variable_;
  const Space* space_;
  TimeAxis time_;
  View<const float> values_;
};

}  // namespace eofcast
