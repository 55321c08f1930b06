#include "study/track_record.hpp"

#include <algorithm>
#include <cmath>

namespace eofcast {
namespace {

/// The issues remembered: enough to tell a variance to a fifth, and few enough to redo for one forecast.
constexpr size_t remembered = 20;
/// In standard errors. A mean square within this of 1 is left alone, and one far beyond it is believed in full.
constexpr double chance = 1.5;
/// A field's errors at all its leads amount to no more independent values than this.
constexpr double most_freedom = 8;
/// Intervals that are too narrow do more harm than wide ones, so a calm spell narrows them by this much at most.
constexpr double narrowest = 0.5;

}  // namespace

TrackRecord::TrackRecord(Instant fitted_until, size_t leads, size_t every, size_t places)
    : fitted_until_(fitted_until),
      leads_(leads),
      spacing_((leads + every - 1) / every * every),
      freedom_(std::clamp(std::sqrt(static_cast<double>(places * std::min<size_t>(leads, 2))), 1.0, most_freedom)) {}

double TrackRecord::steps_since_training(const TimeAxis& time, size_t row) const {
  const double years = (static_cast<double>(time.periods[row].middle()) - static_cast<double>(fitted_until_)) /
                       (days_in_year(time.calendar) * seconds_per_day);
  return std::round(years * time.steps_per_year());
}

bool TrackRecord::counts(Case issue) const {
  const double steps = steps_since_training(issue.target().time, issue.row);
  return steps >= 0 && std::fmod(steps, static_cast<double>(spacing_)) == 0;
}

size_t TrackRecord::reach(const TimeAxis& time, size_t row) const {
  const double steps = steps_since_training(time, row);
  return steps < static_cast<double>(leads_) ? 0
                                             : std::min(static_cast<size_t>(steps), remembered * spacing_ + leads_ - 1);
}

float TrackRecord::correction(size_t row) const {
  double sum = 0, count = 0;
  for (auto past = squares_.rbegin(); past != squares_.rend() && past->first + remembered * spacing_ + leads_ > row;
       ++past) {
    if (past->first + leads_ > row || std::isnan(past->second)) continue;
    sum += past->second;
    count += 1;
  }
  if (count == 0) return 1;
  // The cube root of a mean square is nearly normal (Wilson and Hilferty).
  const double variance = 2 / (9 * count * freedom_),
               surprise = (std::cbrt(sum / count) - 1 + variance) / std::sqrt(variance);
  const double belief = std::max(0.0, 1 - chance * chance / (surprise * surprise));
  return static_cast<float>(std::max(narrowest, std::pow(sum / count, belief / 2)));
}

}  // namespace eofcast
