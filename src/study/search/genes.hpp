#pragma once

#include "evolve/genetic.hpp"
#include "study/search/genome.hpp"
#include "study/search/search_settings.hpp"

/// How genomes are drawn, crossed and mutated, always within the recipe's ranges. The settings are completed ones.
namespace eofcast::search {

using Operators = evolve::Operators<Genome>;

/// The seven published genes: one width for all layers, uniform crossover, and one gene drawn afresh as a mutation.
Operators published_genes(const SearchSettings& search, const ModelSettings& model);

/// The whole model, with a width for each layer. A mutation is a small step.
Operators free_genes(const SearchSettings& search, const ModelSettings& model);

/// The nearest genome that is within the ranges and can be built.
Genome within_ranges(Genome genome, const SearchSettings& search, const ModelSettings& model);

/// A point for each genome, such that each gene can move it by about 1.
std::vector<double> position_of(const Genome& genome, const SearchSettings& search);

template <class T>
T any_of(const std::vector<T>& choices, Random& random) {
  return choices[random.below(choices.size())];
}

/// Each of the two bounds is as likely as any whole number between them.
inline int any_within(const std::vector<int>& range, Random& random) {
  return range.front() + static_cast<int>(random.below(range.back() - range.front() + 1));
}

template <class T>
void maybe_swap(T& one, T& other, double chance, Random& random) {
  if (random.chance(chance)) std::swap(one, other);
}

}  // namespace eofcast::search
