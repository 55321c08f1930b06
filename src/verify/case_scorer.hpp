#pragma once

#include <span>
#include <vector>

#include "verify/scorer.hpp"
#include "verify/tally.hpp"

namespace eofcast::verify {

struct Rules {
  float tolerance = 0;
  /// Whether a place without terciles is dry, and so has no relative scores.
  bool may_be_dry = false;
};

/// Turns the values of one issue at one lead into terms.
class CaseScorer {
 public:
  CaseScorer(const Outcome& issue, size_t lead, Rules rules);

  Judgement operator()(size_t location);
  /// The locations from `first` on. Taking many through each stage in turn lets the processor overlap them.
  void operator()(size_t first, std::span<Judgement> judged);

 private:
  /// One lead of a matrix that may be empty.
  class Row {
   public:
    Row(View<const float> matrix, size_t lead) : values_(matrix.empty() ? nullptr : matrix.row(lead).data()) {}
    float operator[](size_t location) const { return values_ != nullptr ? values_[location] : missing_value; }
    bool given() const { return values_ != nullptr; }

   private:
    const float* values_;
  };

  void judge_errors(size_t location, Judgement& judged) const;
  void judge_spread(size_t location, Judgement& judged);
  template <class Distribution>
  void judge_distribution(const Distribution& distribution, size_t location, Judgement& judged) const;
  void judge_categories(size_t location, Judgement& judged) const;
  /// Sorts the values that are not missing into `sorted_`, and counts them.
  size_t gather(const std::vector<Row>& rows, size_t location);

  Rules rules_;
  Row observed_, mean_, lower_, upper_, climatology_, persistence_, lower_tercile_, upper_tercile_, in_modes_;
  std::vector<Row> terciles_, members_, quantiles_;
  std::vector<float> levels_, sorted_;
};

}  // namespace eofcast::verify
