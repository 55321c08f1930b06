#pragma once

#include <optional>

#include "study/search/trials.hpp"

/// Which trials to run, and which genome wins. The settings are those of `trial_settings`. `starts` are the first
/// candidates, within the ranges.
namespace eofcast::search {

/// How a search went.
struct Course {
  /// Absent if every candidate diverged.
  std::optional<Genome> winner;
  /// The winner's: the RMSE in the final with halving, and the mean of the folds' MSE as published.
  double error = HUGE_VAL;
  /// The same for the model that the search began from, if it began from one.
  double starting_error = HUGE_VAL;
  /// For each generation, an error that all its members have, leaving out those that diverged.
  std::vector<std::vector<double>> generations;
  /// Distinct genomes.
  size_t candidates = 0, diverged = 0;
};

/// Generation replaces generation but for the elites, and every member is tried on every fold.
Course published_search(const Settings& settings, const std::vector<Genome>& starts, Trials& trials);

/// Only the best quarter of the candidates on one fold go on to the next, and the best so far breed. The first of
/// `starts` is the model to beat.
Course halving_search(const Settings& settings, const std::vector<Genome>& starts, Trials& trials);

/// In floating-point operations; infinite if there is none.
inline double budget_of(const SearchSettings& search) { return *search.budget > 0 ? *search.budget * 1e12 : HUGE_VAL; }

/// The share `elites` of the population, as a number of members.
inline size_t elites_of(const SearchSettings& search) { return std::lround(*search.elites * *search.population); }

}  // namespace eofcast::search
