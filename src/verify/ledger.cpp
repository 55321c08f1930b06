#include "verify/ledger.hpp"

#include <cmath>

#include "verify/bootstrap.hpp"
#include "verify/diagrams.hpp"

namespace eofcast::verify {
namespace {

std::string name_of(Source source, const std::string& model_name) {
  return source == model ? model_name : source == climatology ? "climatology" : "persistence";
}

/// What makes each lead count the same, however many of its observations are missing.
double pooling_weight(const Tally& lead) { return lead.sums[cases] > 0 ? 1 / lead.sums[cases] : 0; }

/// Puts all leads together in front, so that the index is the lead.
std::vector<Tally> with_pooled(std::vector<Tally> leads) {
  Tally pooled(leads[0].ranks.size());
  for (const Tally& lead : leads) pooled.add(lead, pooling_weight(lead));
  leads.insert(leads.begin(), pooled);
  return leads;
}

/// A row like `heading` for each metric that is defined.
std::vector<Score> score_rows(const Reckoning& reckoning, const Tally& tally, Source source, Score heading) {
  const Totals totals = tally.totals();
  std::vector<Score> rows;
  for (const Metric* metric : reckoning.metrics) {
    heading.metric = metric->name;
    heading.value = metric->value(totals, source);
    if (std::isfinite(heading.value)) rows.push_back(heading);
  }
  return rows;
}

}  // namespace

void Ledger::add(int month, size_t lead, const Tally& tally) {
  auto& tallies = months_[month - 1];
  if (tallies.empty()) tallies.assign(leads_, Tally(tally.ranks.size()));
  tallies[lead].add(tally);
  Squares& squares = squares_[lead].emplace_back();
  for (const Source source : {model, climatology, persistence}) squares[source] = tally.sums[term_of(source, square)];
}

double Ledger::total(Term term) const {
  double sum = 0;
  for (const auto& month : months_)
    for (const Tally& tally : month) sum += tally.sums[term];
  return sum;
}

std::vector<Tally> Ledger::by_lead() const {
  std::vector<Tally> leads;
  for (const auto& month : months_) {
    if (leads.empty())
      leads = month;
    else
      for (size_t lead = 0; lead < month.size(); ++lead) leads[lead].add(month[lead]);
  }
  return with_pooled(std::move(leads));
}

void Ledger::report(const Reckoning& reckoning, Verification& verification) const {
  const std::vector<Tally> tallies = by_lead();
  for (const Source source : {model, climatology, persistence}) {
    const std::string name = name_of(source, verification.model);
    if (source != model && name == verification.model) continue;
    for (size_t lead = 0; lead <= leads_; ++lead) {
      for (Score& row : score_rows(reckoning, tallies[lead], source, {name, region_, static_cast<int>(lead)}))
        verification.scores.push_back(std::move(row));
      if (source == model) report_intervals(reckoning, tallies, lead, verification);
    }
  }
  for (size_t lead = 0; lead <= leads_; ++lead)
    verification.diagrams.push_back(draw_diagrams(tallies[lead], region_, static_cast<int>(lead)));
  report_months(reckoning, verification);
}

void Ledger::report_intervals(const Reckoning& reckoning, const std::vector<Tally>& tallies, size_t lead,
                              Verification& verification) const {
  const size_t first = lead == 0 ? 1 : lead, last = lead == 0 ? leads_ : lead;
  const size_t overlap = (last + reckoning.every - 1) / reckoning.every;
  for (const Source reference : {climatology, persistence}) {
    std::vector<Losses> losses(squares_[0].size());
    for (size_t part = first; part <= last; ++part) {
      const double weight = pooling_weight(tallies[part]);
      for (size_t issue = 0; issue < losses.size(); ++issue) {
        losses[issue].forecast += weight * squares_[part - 1][issue][model];
        losses[issue].reference += weight * squares_[part - 1][issue][reference];
      }
    }
    // Issues with no observation are no evidence.
    std::erase_if(losses, [](Losses issue) { return issue.forecast == 0 && issue.reference == 0; });
    const auto interval = skill_interval(losses, overlap);
    if (!interval || !std::isfinite(interval->lower)) continue;
    const std::string metric = "skill_" + name_of(reference, verification.model);
    for (const auto& [side, value] : {std::pair("_lower", interval->lower), std::pair("_upper", interval->upper)})
      verification.scores.push_back({verification.model, region_, static_cast<int>(lead), metric + side, value});
  }
}

void Ledger::report_months(const Reckoning& reckoning, Verification& verification) const {
  if (std::ranges::count_if(months_, [](const auto& month) { return !month.empty(); }) < 2) return;
  for (int month = 1; month <= 12; ++month) {
    if (months_[month - 1].empty()) continue;
    const std::vector<Tally> tallies = with_pooled(months_[month - 1]);
    for (size_t lead = 0; lead <= leads_; ++lead)
      for (Score& row :
           score_rows(reckoning, tallies[lead], model, {verification.model, region_, static_cast<int>(lead)}))
        verification.by_start_month.push_back({month, std::move(row)});
  }
}

}  // namespace eofcast::verify
