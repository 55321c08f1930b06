#pragma once

#include <vector>

#include "data/forecast.hpp"
#include "data/task.hpp"
#include "study/field_exhibits.hpp"

namespace eofcast::app {

/// Keeps the hindcasts that `hindcast.show` names, to show each beside what came of it.
class ChosenForecasts {
 public:
  /// Refers to the record. Takes completed settings, and throws `UsageError` for a time that nothing can be shown for.
  ChosenForecasts(const Task& task, const Settings& settings);

  void add(const Forecast& hindcast);
  std::vector<Exhibit> exhibits() const;

 private:
  std::vector<Exhibit> show(size_t row, const Matrix<float>& forecast) const;

  const Series& record_;
  std::optional<double> tolerance_;
  /// The rows of issue that are still to come.
  std::vector<size_t> wanted_;
  std::vector<std::pair<size_t, Matrix<float>>> kept_;
};

}  // namespace eofcast::app
