#pragma once

#include <span>
#include <string>
#include <vector>

#include "study/pipeline.hpp"

namespace eofcast {

/// Sentences on what a pipeline fitted to a period did to the data.
std::vector<std::string> describe_fit(const Task& record, const Pipeline& pipeline, const TrainingPeriod& period);

/// Sentences on the places, predictors and guidance that have not reported at an issue time.
std::vector<std::string> late_data(const Pipeline& pipeline, Case issue);

/// Counts the hindcasts that each place had, and its observations, to name those that went without.
class Attendance {
 public:
  explicit Attendance(const Space& space) : space_(space), forecast_(space.size()), observed_(space.size()) {}

  /// Takes the first lead.
  void add(std::span<const float> forecast, std::span<const float> observed);
  std::vector<std::string> notes() const;

 private:
  const Space& space_;
  size_t issues_ = 0;
  std::vector<size_t> forecast_, observed_;
};

}  // namespace eofcast
