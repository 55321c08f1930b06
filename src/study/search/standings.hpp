#pragma once

#include <optional>
#include <set>
#include <vector>

#include "study/search/trial.hpp"

namespace eofcast::search {

struct Candidate {
  Genome genome;
  /// Nominal operations to train on one case.
  double cost = 1;
  /// The mean squared error on each fold so far.
  std::vector<double> errors = {};

  /// Over the folds so far; infinite if it diverged on any.
  double rmse() const;
};

/// Every candidate of a halving search, and how they rank. A tie goes to the earlier one.
class Standings {
 public:
  /// One in this many goes on from a fold to the next.
  static constexpr std::size_t reduction = 3;

  explicit Standings(std::size_t folds) : folds_(folds) {}

  const std::vector<Candidate>& candidates() const { return candidates_; }
  bool has(const Genome& genome) const { return genomes_.contains(genome); }
  /// Returns the candidate's index.
  std::size_t add(Genome genome, double cost);
  /// Folds are recorded in order.
  void record(std::size_t candidate, double error) { candidates_[candidate].errors.push_back(error); }

  /// Those that have earned their next fold, by being among the best of all that ever had their last one. The most
  /// advanced come first, and among them the best.
  std::vector<std::size_t> promotions() const;
  /// The most promising, the best first. On a fold that it has not had, a candidate is taken to be middling.
  std::vector<std::size_t> leaders(std::size_t count) const;
  /// Of those that had every fold, the cheapest that is within a tie of the best and no worse than the first
  /// candidate.
  std::optional<std::size_t> winner() const;

 private:
  std::vector<double> median_errors() const;

  std::size_t folds_;
  std::vector<Candidate> candidates_;
  std::set<Genome> genomes_;
};

}  // namespace eofcast::search
