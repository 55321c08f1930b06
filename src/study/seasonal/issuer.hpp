#pragma once

#include <vector>

#include "data/forecast.hpp"
#include "study/seasonal/climate.hpp"
#include "study/seasonal/pipeline.hpp"
#include "study/seasonal/record.hpp"

namespace eofcast::seasonal {

/// Turns a pipeline's point forecasts into whole forecasts. It refers to all that it is given.
class Issuer {
 public:
  Issuer(const Pipeline& pipeline, const Record& record, const std::vector<Region>& indices, const Settings& settings);

  Forecast forecast(const Outlook& outlook) const;
  Reference reference(const Outlook& outlook) const;
  /// The predictors' seasons that a year lacks, wholly or at most of the locations in use.
  std::vector<std::string> awaited(int year) const;
  /// Sentences on what was masked, left out or filled, in training and in the outlook if there is one.
  std::vector<std::string> notes(const Outlook* outlook) const;

 private:
  void add_probabilities(Forecast& forecast, size_t place, const Law& law) const;
  Estimate index_estimate(std::span<const float> mean) const;

  const Pipeline& pipeline_;
  const Record& record_;
  const std::vector<Region>& indices_;
  const Settings& settings_;
  std::vector<Climate> climates_, index_climates_;
  std::vector<bool> dry_;
};

}  // namespace eofcast::seasonal
