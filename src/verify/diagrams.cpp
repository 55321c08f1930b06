#include "verify/diagrams.hpp"

namespace eofcast::verify {
namespace {

struct Outcomes {
  double events = 0, others = 0;
};

/// What followed the forecasts whose probability of a category lay in bins `first` up to `end`.
Outcomes outcomes(const Tally& tally, size_t category, size_t first, size_t end) {
  Outcomes result;
  for (size_t bin = first; bin < end; ++bin)
    for (size_t observed = 0; observed < 3; ++observed)
      (observed == category ? result.events : result.others) += tally.table.counts[category][bin][observed];
  return result;
}

CategoryDiagram draw_category(const Tally& tally, size_t category) {
  constexpr size_t roc_steps = 20, bin_width = Tally::bins / Tally::reliability_bins;
  const Outcomes all = outcomes(tally, category, 0, Tally::bins);
  CategoryDiagram diagram;
  for (size_t step = 0; step <= roc_steps; ++step) {
    const Outcomes warned = outcomes(tally, category, Tally::bins - step * Tally::bins / roc_steps, Tally::bins);
    diagram.false_alarm_rate.push_back(warned.others / all.others);
    diagram.hit_rate.push_back(warned.events / all.events);
  }
  for (size_t bin = 0; bin < Tally::reliability_bins; ++bin) {
    const Outcomes here = outcomes(tally, category, bin * bin_width, (bin + 1) * bin_width);
    const double weight = here.events + here.others;
    diagram.probability.push_back(tally.probability[category][bin] / weight);
    diagram.frequency.push_back(here.events / weight);
    diagram.share.push_back(weight / (all.events + all.others));
  }
  return diagram;
}

}  // namespace

Diagrams draw_diagrams(const Tally& tally, const std::string& region, int lead) {
  Diagrams diagrams{.region = region, .lead = lead};
  if (tally.sums[category_cases] > 0)
    for (size_t category = 0; category < 3; ++category) diagrams.categories.push_back(draw_category(tally, category));
  if (tally.sums[spread_cases] > 0)
    for (const double weight : tally.ranks) diagrams.ranks.push_back(weight / tally.sums[spread_cases]);
  return diagrams;
}

}  // namespace eofcast::verify
