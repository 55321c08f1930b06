#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "study/search/trial.hpp"

namespace eofcast::search {

struct Candidate {
  Genome genome;
  /// The work of its longest trial.
  double cost = 1;
  /// The mean squared error on each fold so far.
  std::vector<double> errors = {};

  bool diverged() const { return std::ranges::count(errors, HUGE_VAL) > 0; }
};

/// Every candidate of a halving search, and how they rank. They are compared by ratios of errors, since the folds'
/// errors can differ a hundredfold. A tie goes to the earlier one.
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
  /// The most promising, the best first. A fold that a candidate has not had is taken to change it as it did others.
  std::vector<std::size_t> leaders(std::size_t count) const;
  /// The same among those that have had every fold.
  std::vector<std::size_t> finishers(std::size_t count) const;
  /// Whether each fold's longer training cuts the best candidate's error by far more than another stretch of time
  /// could.
  bool longer_is_better() const;

 private:
  /// The median change in the logarithm of the error from each fold to the next, starting with a zero.
  std::vector<double> changes() const;
  /// Of each candidate, by its first `folds` at most. It is not finite for one with fewer than `least`.
  std::vector<double> fitness(std::size_t least, std::size_t folds) const;

  std::size_t folds_;
  std::vector<Candidate> candidates_;
  std::set<Genome> genomes_;
};

}  // namespace eofcast::search
