#include "io/guidance/ensemble.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace eofcast::io {

bool Ensemble::add(const ForecastMap& map, std::span<const float> values) {
  Lead& lead = leads_[{map.period.start, map.period.end}];
  if (!has_value(values)) return true;
  if (std::ranges::count(lead.members, map.member) > 0) return false;
  lead.members.push_back(map.member);
  std::tie(time_, known_) = std::pair(map.start, std::max(known_, map.known));
  for (auto* sums : {&lead.count, &lead.mean, &lead.squares}) sums->resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const float departure = values[i] - lead.mean[i];
    lead.mean[i] += departure / ++lead.count[i];
    lead.squares[i] += departure * (values[i] - lead.mean[i]);
  }
  return true;
}

Guidance::Start Ensemble::finish() && {
  Guidance::Start start{time_, known_};
  std::vector<float> means, spreads;
  for (const auto& [period, lead] : std::exchange(leads_, {})) {
    if (lead.members.empty()) continue;
    start.periods.push_back({period.first, period.second});
    for (size_t i = 0; i < lead.count.size(); ++i) {
      means.push_back(lead.count[i] > 0 ? lead.mean[i] : missing_value);
      spreads.push_back(lead.count[i] > 1 ? std::sqrt(lead.squares[i] / (lead.count[i] - 1)) : missing_value);
    }
  }
  if (means.empty()) return start;
  const size_t leads = start.periods.size(), locations = means.size() / leads;
  if (has_value(spreads)) start.spread = {leads, locations, std::move(spreads)};
  start.mean = {leads, locations, std::move(means)};
  return start;
}

void take_amounts(Guidance::Start& start) {
  for (size_t lead = start.periods.size(); lead-- > 1;) {
    if (start.periods[lead].start != start.periods[lead - 1].start) continue;
    start.periods[lead].start = start.periods[lead - 1].end;
    for (size_t i = 0; i < start.mean.columns(); ++i) start.mean(lead, i) -= start.mean(lead - 1, i);
    start.spread = {};
  }
}

}  // namespace eofcast::io
