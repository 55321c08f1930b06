#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/output/forecast_writer.hpp"

namespace eofcast::io {

/// A file of forecasts, which is read an issue at a time.
class ForecastSource {
 public:
  /// NetCDF or CPT. `variable` may be empty if the file names its forecast, or has only one.
  static std::unique_ptr<ForecastSource> open(const std::string& path, const std::string& variable);
  virtual ~ForecastSource() = default;

  /// Its space may have every cell, land included, in the file's order. A lone series may be one station with no name.
  /// Its step is the unit of `leads`, or zero if they only count.
  const ForecastLayout& layout() const { return layout_; }
  const std::vector<Instant>& inits() const { return inits_; }
  const std::vector<double>& leads() const { return leads_; }
  /// Empty if the file has none.
  std::vector<Instant> valid_times(size_t issue) const;

  virtual Forecast read(size_t issue) const = 0;
  virtual std::string attribute(const std::string& /*name*/) const { return {}; }
  /// That of `read` alone. Empty unless the file says what the forecast was issued against.
  virtual Reference reference(size_t /*issue*/) const { return {}; }
  /// A score of the hindcast that was issued with a forecast, as lead x place or index box; empty if there is none.
  virtual Matrix<float> hindcast_score(size_t /*issue*/, const std::string& /*metric*/, bool /*of_boxes*/) const {
    return {};
  }
  /// Whether it has the chances of terciles and no values. Its means are then 0 wherever it has chances.
  virtual bool has_only_chances() const { return false; }

 protected:
  ForecastLayout layout_;
  std::vector<Instant> inits_;
  std::vector<double> leads_;
  Matrix<Instant> valid_times_;
};

}  // namespace eofcast::io
