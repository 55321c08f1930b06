#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>

#include "study/study.hpp"
#include "transform/normals.hpp"
#include "transform/predictor.hpp"

namespace eofcast {

std::function<Reference(const Forecast&)> fit_references(const Series& observed, size_t first, size_t end) {
  const TimeAxis& time = observed.time;
  // Another system may stamp a step differently, so a step is also found by the period that holds its time.
  const auto row_at = [&time](Instant instant) {
    const size_t stamped = time.rows_before(instant);
    return stamped < time.size() && time.stamps[stamped] == instant ? stamped : time.rows_known_at(instant);
  };
  // A `Past` starts with its record, so a later period needs a record of its own.
  std::vector<size_t> rows(first > 0 ? end - first : 0);
  std::iota(rows.begin(), rows.end(), first);
  const Series later = chosen_rows(observed, rows, 0, 0);
  const Past training(first > 0 ? later : observed, end - first);
  const auto normals = std::make_shared<const Normals>(
      Normals::fit(training, Climate::fit(training, true), {.seasonal = time.step.months == 12}));
  return [=, &observed](const Forecast& forecast) {
    const size_t known = std::min(observed.time.rows_before(forecast.init + 1), row_at(forecast.valid_time.front()));
    const size_t row = std::max<size_t>(known, 1) - 1;
    std::vector<size_t> steps;
    for (const Instant valid : forecast.valid_time) steps.push_back(std::max(row_at(valid), row) - row);
    return normals->reference(observed, row, steps);
  };
}

}  // namespace eofcast
