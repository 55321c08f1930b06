#pragma once

#include <vector>

#include "study/weights.hpp"

namespace eofcast {

/// For each lead, a weight for each part.
using LeadWeights = std::vector<std::vector<double>>;

/// Where cases are few, as seasons are: the rules that draw each part's weight toward its prior, and the more toward
/// climatology, which is the first part, the fewer independent series the target has.
WeightRules rules_from_priors(const Evidence& evidence, const Frame& frame, const std::vector<Learner>& parts);

/// Where cases are many: works out the weights from the whole domain down to zones and index boxes, each shrunk toward
/// the one above. The first three parts are the references, toward which all shrink as far as their gain could be luck.
class Weigher {
 public:
  Weigher(const Evidence& evidence, const Frame& frame, const Favourite& favourite);

  /// Adds a place's errors to sums for each lead, weighted by its area and a share.
  void add_place(std::vector<ErrorProducts>& by_lead, size_t place, double share) const;
  /// Adds products in units of their best forecast's error, so that calm and lively places or leads have the same say.
  void add_relative(ErrorProducts& sum, const ErrorProducts& products, double share) const;
  /// The weights for a part of the domain with these errors. Given `even_cases` independent cases, they count as
  /// much as the whole domain's. Together they amount to so many independent `places`.
  LeadWeights weigh(const std::vector<ErrorProducts>& by_lead, double even_cases, double places) const;

  static constexpr size_t climatology = 0, persistence = 1, references = 3;

 private:
  ErrorProducts pooled_around(const std::vector<ErrorProducts>& by_lead, size_t lead) const;
  WeightRules rules(size_t lead, double places) const;
  WeightRules uncorrected_rules(size_t lead) const;

  const Evidence& evidence_;
  const Frame& frame_;
  const Favourite& favourite_;
  std::vector<ErrorProducts> domain_;
  LeadWeights simple_, all_;
  double boldness_ = 0, correcting_ = 0;
};

}  // namespace eofcast
