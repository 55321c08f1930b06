#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// The sums from which every score follows. One case yields a term for each sum, so the same formulas serve the
/// domain, a box, a start month and a single cell.
namespace eofcast::verify {

using std::size_t;

/// Whose errors.
enum Source : size_t { model, climatology, persistence, source_count };

/// Anomalies are from the reference climatology. Each group starts with the count of the cases that have it.
enum Term : size_t {
  cases,
  normal,
  observed_anomaly,
  observed_square,
  wet_observed,
  relative_cases,
  negative_cases,
  unforecast_cases,
  unreferenced_cases,

  spread_cases,
  crps,
  covered,

  split_cases,
  dynamics_square,
  truncation_square,

  category_cases,
  seen,                ///< one for each category
  brier = seen + 3,    ///< one for each category
  errors = brier + 3,  ///< an `ErrorTerm` of each `Source`
};

enum ErrorTerm : size_t { anomaly, anomaly_square, product, absolute, square, wet_absolute, relative, within };
inline constexpr size_t error_terms = within + 1;

constexpr size_t term_of(Source source, ErrorTerm term) { return errors + source * error_terms + term; }

template <class T>
using Sums = std::array<T, errors + source_count * error_terms>;

/// Cases are ordered by the probability of each category, for its ROC, and by their lean towards "above", for 2AFC.
inline constexpr size_t by_lean = 3, orderings = 4;

/// All that one forecast value and its observation add to the sums.
struct Judgement {
  Sums<float> terms{};
  /// The observed tercile, from 0.
  size_t category = 0;
  /// In [0, 1]; negative where there is none.
  std::array<float, orderings> keys{-1, -1, -1, -1};
  /// Where the observation falls in the forecast distribution, if `spread_cases` is set. Members make it a range.
  float position_low = 0, position_high = 0;
};

/// Counts for each ordering, bin of its key and observed category.
template <class Count, size_t Bins>
struct Contingency {
  std::array<std::array<std::array<Count, 3>, Bins>, orderings> counts{};

  /// The nudge keeps 0.3f, or 0.7f, in the bin that starts there.
  static size_t bin(float key) { return std::min(static_cast<int>(key * Bins + 1e-4f), static_cast<int>(Bins) - 1); }

  void add(const Judgement& judged, Count weight) {
    for (size_t ordering = 0; ordering < orderings; ++ordering)
      if (judged.keys[ordering] >= 0) counts[ordering][bin(judged.keys[ordering])][judged.category] += weight;
  }

  /// Of all pairs of cases whose outcomes differ, the share that the key puts in the right order, ties counting half.
  double discrimination(size_t ordering) const {
    const auto outcome = [&](size_t category) { return ordering == by_lean ? category : size_t{category == ordering}; };
    std::array<double, 3> earlier{};
    double right = 0, pairs = 0;
    for (const auto& here : counts[ordering]) {
      for (size_t high = 0; high < 3; ++high)
        for (size_t low = 0; low < 3; ++low)
          if (outcome(high) > outcome(low)) {
            right += here[high] * (earlier[low] + 0.5 * here[low]);
            pairs += here[high] * (earlier[low] + here[low]) + earlier[high] * here[low];
          }
      for (size_t category = 0; category < 3; ++category) earlier[category] += here[category];
    }
    return right / pairs;
  }
};

/// What the metrics read.
struct Totals {
  Sums<double> sums{};
  std::array<double, orderings> discrimination{};
};

/// Area-weighted sums over many places.
struct Tally {
  static constexpr size_t bins = 100, reliability_bins = 10;

  Sums<double> sums{};
  Contingency<double, bins> table;
  /// For each category, the sum of its probabilities in each reliability bin.
  std::array<std::array<double, reliability_bins>, 3> probability{};
  std::vector<double> ranks;

  explicit Tally(size_t rank_bins) : ranks(rank_bins) {}
  /// A few dozen cases at most: they are summed in single precision first.
  void add(std::span<const Judgement> batch, std::span<const double> weights);
  void add(const Judgement& judged, double weight) { add({&judged, 1}, {&weight, 1}); }
  void add(const Tally& other, double weight = 1);
  /// Adds only what concerns the tercile categories.
  void add_categories(const Tally& other, double weight);
  Totals totals() const;
};

/// The sums of one place at one lead, kept small.
struct CellTally {
  Sums<float> sums{};
  Contingency<std::uint16_t, 10> table;

  void add(const Judgement& judged);
  Totals totals() const;
};

}  // namespace eofcast::verify
