#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/monitor.hpp"
#include "io/output/forecast_reader.hpp"

namespace eofcast::app {

/// The local files behind the arguments of `verify`, by what they hold.
struct VerifyFiles {
  std::vector<std::string> forecasts, observations;

  /// `first` must be of forecasts. Throws `UsageError` if nothing else is left.
  static VerifyFiles of(const std::string& first, const std::vector<std::string>& others, Monitor& monitor);
};

/// Forecast files of one quantity at the same places. There may be more than a process can keep open.
class ForecastFiles {
 public:
  /// `variable` is as for `ForecastSource`.
  ForecastFiles(std::vector<std::string> paths, std::string variable);

  const std::vector<std::string>& paths() const { return paths_; }
  /// That of the first file.
  const io::ForecastLayout& layout() const { return layout_; }
  /// Valid until another is opened. Throws `DataError` if it forecasts something else than the first does.
  const io::ForecastSource& open(size_t file) const;

 private:
  std::vector<std::string> paths_;
  std::string variable_;
  mutable std::unique_ptr<io::ForecastSource> reader_;
  mutable size_t opened_ = 0;
  io::ForecastLayout layout_;
};

}  // namespace eofcast::app
