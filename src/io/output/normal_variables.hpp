#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/forecast.hpp"
#include "io/output/cf_file.hpp"
#include "io/output/forecast_fields.hpp"

namespace eofcast::io {

/// The variables of a forecast file that rest on the normal, for the places and for the index boxes.
class NormalVariables {
 public:
  /// What the file has defined already.
  struct Setting {
    std::string name, units;
    /// The dimensions init and lead.
    std::vector<int> outer;
    /// Absent without index boxes, or without terciles.
    std::optional<int> region, category;
    HindcastScores scores;
  };

  NormalVariables(CfFile& file, Setting setting, const Forecast& first);
  void add(CfFile& file, size_t issue, const Forecast& forecast) const;

 private:
  /// One matrix for each point of its own dimension, or just one if it has none.
  struct Content {
    std::string name, meaning, units;
    std::vector<Matrix<float>> layers;
    std::optional<int> dimension = {};
  };
  std::vector<Content> contents(const Forecast& forecast, bool of_boxes) const;

  Setting setting_;
  std::optional<int> bound_, severity_;
  std::vector<size_t> fields_;
  std::vector<VariableId> box_variables_;
};

}  // namespace eofcast::io
