#pragma once

#include <string>
#include <vector>

#include "data/exhibit.hpp"
#include "verify/verification.hpp"

namespace eofcast::app {

/// The scores of each variant of a recipe, over its seeds.
class Comparison {
 public:
  /// One seed of one variant. A variant's seeds come one after another.
  void add(const std::string& label, const Verification& verification);

  /// For people: a row for each variant and reference, with "mean ± standard deviation" over all leads.
  Exhibit exhibit() const;
  /// comparison.csv.
  std::string csv() const;
  /// Each variant's mean scores, under its label.
  std::vector<Score> scores() const;

 private:
  struct Contender {
    std::string label;
    /// The scores of the variant itself, for each seed.
    std::vector<Verification> seeds;
  };

  /// The variants, then the references of the first.
  std::vector<Contender> rows() const;
  std::vector<std::string> metrics() const;

  std::vector<Contender> variants_, references_;
};

}  // namespace eofcast::app
