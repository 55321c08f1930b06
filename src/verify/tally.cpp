#include "verify/tally.hpp"

#include <limits>

namespace eofcast::verify {
namespace {

/// A range is shared among the bins that it covers, which is the mean result of breaking ties at random.
void add_position(std::vector<double>& ranks, double low, double high, double weight) {
  const int bins = static_cast<int>(ranks.size());
  low *= bins;
  high *= bins;
  const int first = std::min(static_cast<int>(low), bins - 1);
  if (high <= low) {
    ranks[first] += weight;
    return;
  }
  for (int bin = first; bin < bins && bin < high; ++bin)
    ranks[bin] += weight * (std::min<double>(high, bin + 1) - std::max<double>(low, bin)) / (high - low);
}

template <class AnyTally>
Totals totals_of(const AnyTally& tally) {
  Totals result;
  std::copy(tally.sums.begin(), tally.sums.end(), result.sums.begin());
  for (size_t ordering = 0; ordering < orderings; ++ordering)
    result.discrimination[ordering] = tally.table.discrimination(ordering);
  return result;
}

}  // namespace

void Tally::add(std::span<const Judgement> batch, std::span<const double> weights) {
  Sums<float> part{};
  for (size_t i = 0; i < batch.size(); ++i) {
    const auto weight = static_cast<float>(weights[i]);
#pragma GCC unroll 16
    for (size_t term = 0; term < part.size(); ++term) part[term] += weight * batch[i].terms[term];
  }
  for (size_t term = 0; term < sums.size(); ++term) sums[term] += part[term];
  for (size_t i = 0; i < batch.size(); ++i) {
    const Judgement& judged = batch[i];
    table.add(judged, weights[i]);
    if (judged.terms[category_cases] > 0)
      for (size_t category = 0; category < 3; ++category) {
        const float chance = judged.keys[category];
        probability[category][table.bin(chance) / (bins / reliability_bins)] += weights[i] * chance;
      }
    if (judged.terms[spread_cases] > 0) add_position(ranks, judged.position_low, judged.position_high, weights[i]);
  }
}

void Tally::add(const Tally& other, double weight) {
  for (size_t term = 0; term < sums.size(); ++term)
    if (term < category_cases || term >= errors) sums[term] += weight * other.sums[term];
  for (size_t bin = 0; bin < ranks.size(); ++bin) ranks[bin] += weight * other.ranks[bin];
  add_categories(other, weight);
}

void Tally::add_categories(const Tally& other, double weight) {
  for (size_t term = category_cases; term < errors; ++term) sums[term] += weight * other.sums[term];
  for (size_t ordering = 0; ordering < orderings; ++ordering)
    for (size_t bin = 0; bin < bins; ++bin)
      for (size_t category = 0; category < 3; ++category)
        table.counts[ordering][bin][category] += weight * other.table.counts[ordering][bin][category];
  for (size_t category = 0; category < 3; ++category)
    for (size_t bin = 0; bin < reliability_bins; ++bin)
      probability[category][bin] += weight * other.probability[category][bin];
}

Totals Tally::totals() const { return totals_of(*this); }

void CellTally::add(const Judgement& judged) {
  if (sums[cases] < std::numeric_limits<std::uint16_t>::max()) table.add(judged, 1);
#pragma GCC unroll 16
  for (size_t term = 0; term < sums.size(); ++term) sums[term] += judged.terms[term];
}

Totals CellTally::totals() const { return totals_of(*this); }

}  // namespace eofcast::verify
