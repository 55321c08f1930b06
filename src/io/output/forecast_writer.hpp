#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/forecast.hpp"
#include "data/task.hpp"
#include "io/output/cf_file.hpp"

namespace eofcast::io {

/// What the forecasts of one file have in common.
struct ForecastLayout {
  Variable variable;
  Space space;
  Calendar calendar = Calendar::standard;
  /// Between leads.
  Step step;
  /// The index boxes' names.
  std::vector<std::string> regions = {};
  std::optional<Season> season = {};
  Statistic statistic = Statistic::mean;
  /// Whether to write the tercile probabilities that the forecasts carry.
  bool terciles = false;
  Attributes attributes = {};
};

/// Writes forecasts in climpred's layout as they come, and keeps none. The first decides which parts the file has.
class ForecastWriter {
 public:
  ForecastWriter(const Destination& destination, ForecastLayout layout);

  void add(const Forecast& forecast);
  /// Adds a number for each lead of the last forecast, in the variable's units.
  void add_by_lead(const std::string& suffix, const std::string& long_name, const std::vector<double>& values);
  void close() { file_.netcdf().close(); }
  size_t issues() const { return issues_; }

 private:
  /// A variable of the file, and the member of a forecast that fills it.
  template <class Member>
  struct Part {
    int variable;
    Member member;
  };
  using EstimatePart = Part<Matrix<float> Estimate::*>;

  void define(const Forecast& first);
  void define_estimates(const Forecast& first);
  void define_layers(const Forecast& first);

  ForecastLayout layout_;
  CfFile file_;
  std::string name_;
  size_t issues_ = 0;
  /// The dimensions init and lead.
  std::vector<int> outer_;
  int init_ = 0, valid_time_ = 0;
  std::vector<EstimatePart> fields_, indices_;
  std::vector<Part<std::vector<Matrix<float>> Forecast::*>> layers_;
};

}  // namespace eofcast::io
