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
  static constexpr std::size_t reduction = 4;

  explicit Standings(std::size_t folds) : folds_(folds) {}

  const std::vector<Candidate>& candidates() const { return candidates_; }
  bool has(const Genome& genome) const { return genomes_.contains(genome); }
  /// Returns the candidate's index.
  std::size_t add(Genome genome, double cost);
  /// Folds are recorded in order.
  void record(std::size_t candidate, double error) { candidates_[candidate].errors.push_back(error); }

  /// Those that have earned their next fold: they are contenders, and among the best of all that ever had their last
  /// one. The most advanced come first, and among them the best.
  std::vector<std::size_t> promotions() const;
  /// The champion, and then the others that have not diverged, by how they compare with it on the folds that both have
  /// had.
  std::vector<std::size_t> leaders(std::size_t count) const;
  /// The same without those that are far behind the champion.
  std::vector<std::size_t> contenders(std::size_t count) const;
  /// The best of those that have had every fold.
  std::vector<std::size_t> finishers(std::size_t count) const;
  /// The candidate with the least error on the last fold, if each fold's longer training cut its error, and all
  /// together by far more than another stretch of time could. Longer training is then simply better. Otherwise null.
  const Candidate* still_gaining() const;

 private:
  /// Those that have had so many `folds` or more and have not diverged, the best on these folds first.
  std::vector<std::size_t> ranked_on(std::size_t folds) const;
  /// The best of those with the most folds, unless one with fewer has left it far behind. Null if all diverged.
  const Candidate* champion() const;

  std::size_t folds_;
  std::vector<Candidate> candidates_;
  std::set<Genome> genomes_;
};

}  // namespace eofcast::search
