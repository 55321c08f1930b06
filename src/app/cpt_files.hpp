#pragma once

#include <string>
#include <vector>

#include "io/cpt_writer.hpp"
#include "io/output/forecast_writer.hpp"
#include "io/output/run_folder.hpp"

namespace eofcast::app {

/// Gathers forecasts, to write them as CPT reads them.
class CptFiles {
 public:
  explicit CptFiles(const io::ForecastLayout& layout);

  void add(const Forecast& forecast);
  std::string means_text() const;
  std::string terciles_text() const;
  /// Drafts `<stem>-cpt.tsv` and `<stem>-terciles-cpt.tsv`.
  void write(const std::string& stem, io::RunFolder& folder) const;

 private:
  const io::ForecastLayout& layout_;
  TimeAxis time_;
  std::vector<float> means_;
  std::vector<io::TercileForecast> terciles_;
};

}  // namespace eofcast::app
