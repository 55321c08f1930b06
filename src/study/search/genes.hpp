#pragma once

#include "evolve/genetic.hpp"
#include "study/search/genome.hpp"
#include "study/search/search_settings.hpp"

/// How genomes are drawn, crossed and mutated, always within the recipe's ranges. The settings are completed ones.
namespace eofcast::search {

using Operators = evolve::Operators<Genome>;

/// The seven published genes: one width for all layers, uniform crossover, and one gene drawn afresh as a mutation.
Operators published_genes(const SearchSettings& search, const ModelSettings& model);

/// A genome of any length, with a width for each layer. A mutation is a small step.
Operators free_genes(const SearchSettings& search, const ModelSettings& model);

/// The genome within the ranges that is nearest to the recipe's own model.
Genome starting_genome(const SearchSettings& search, const ModelSettings& model);

template <class T>
const T& any_of(const std::vector<T>& choices, Random& random) {
  return choices[random.below(choices.size())];
}

/// Each of the two bounds is as likely as any whole number between them.
inline int any_within(const std::vector<int>& range, Random& random) {
  return range.front() + static_cast<int>(random.below(range.back() - range.front() + 1));
}

template <class T>
void maybe_swap(T& one, T& other, Random& random) {
  if (random.chance(0.5)) std::swap(one, other);
}

}  // namespace eofcast::search
