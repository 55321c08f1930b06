#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/forecast.hpp"
#include "data/task.hpp"
#include "io/output/cf_file.hpp"
#include "io/output/normal_variables.hpp"
#include "io/output/reference_group.hpp"
#include "io/output/source_labels.hpp"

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
  /// The rows of the target, from which those of a step-by-step forecast get their periods. May be empty.
  TimeAxis time = {};
  SourceLabels labels = {};
  /// Whether to write the variables that rest on the normal. Without them, the tercile bounds are still references.
  bool normals = true;
  HindcastScores scores = {};

  /// What a forecast's lead, from 0, is for. Unless it is a season, that needs `time`.
  Period period_of(const Forecast& forecast, size_t lead) const;
  /// `init` as the files give it.
  Instant init_of(const Forecast& forecast) const;
};

/// The last season to start by an instant.
Period season_at(Instant instant, Season season, Calendar calendar);

/// Writes forecasts in climpred's layout as they come, and keeps none. The first decides which parts the file has.
class ForecastWriter {
 public:
  ForecastWriter(const Destination& destination, ForecastLayout layout);

  void add(const Forecast& forecast);
  /// Adds a number for each lead of the last forecast, in the variable's units.
  void add_by_lead(const std::string& suffix, const std::string& long_name, const std::vector<double>& values);
  /// `notes` say what was dropped, filled or assumed.
  void close(const std::vector<std::string>& notes = {});
  size_t issues() const { return issues_; }

 private:
  /// A variable of the file, and the member of a forecast that fills it.
  template <class Id, class Member>
  struct Filling {
    Id variable;
    Member member;
  };

  void define_estimates(const Forecast& first);
  void define_tide();
  void define_layers(const Forecast& first);
  void define_times(size_t leads);
  void put_times(const Forecast& forecast);
  /// Those of a variable in the units of the forecast.
  Attributes value_attributes(const std::string& long_name) const;

  ForecastLayout layout_;
  CfFile file_;
  std::string name_;
  size_t issues_ = 0;
  /// The dimensions init and lead.
  std::vector<int> outer_;
  VariableId init_, valid_time_;
  std::optional<VariableId> init_bounds_, valid_bounds_;
  std::vector<Filling<size_t, Matrix<float> Estimate::*>> fields_;
  std::vector<Filling<VariableId, Matrix<float> Estimate::*>> indices_;
  std::vector<Filling<size_t, std::vector<Matrix<float>> Forecast::*>> layers_;
  /// The fields of the tide and of the surge.
  std::optional<std::pair<size_t, size_t>> tide_;
  std::optional<int> region_, category_;
  std::optional<NormalVariables> normals_;
  std::optional<ReferenceWriter> references_;
  /// Those of the first and the last forecast.
  std::pair<std::string, std::string> normal_periods_;
};

}  // namespace eofcast::io
