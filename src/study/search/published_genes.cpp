#include <algorithm>
#include <cmath>

#include "study/search/genes.hpp"

namespace eofcast::search {
namespace {

enum Gene { block_type, blocks, units, activation, initialiser, optimiser, learning_rate, gene_count };

/// On the published ranges this is normal(100, 60) for the units, and normal(1.5, 0.5) for the rate's exponent.
double clipped_normal(double least, double most, Random& random) {
  return std::clamp((least + most) / 2 + (most - least) / 2 * random.normal(), least, most);
}

void draw_gene(Gene gene, const SearchSettings& search, Genome& genome, Random& random) {
  if (gene == block_type) genome.block_type = any_of(search.block_type, random);
  if (gene == blocks) genome.widths = std::vector<int>(any_within(search.blocks, random) + 2, genome.widths.front());
  if (gene == units) {
    const double width = clipped_normal(search.units.front(), search.units.back(), random);
    std::ranges::fill(genome.widths, static_cast<int>(std::lround(width)));
  }
  if (gene == activation) genome.activation = any_of(search.activation, random);
  if (gene == initialiser) genome.initialiser = any_of(search.initialiser, random);
  if (gene == optimiser) genome.optimiser = any_of(search.optimiser, random);
  if (gene == learning_rate) {
    const double least = search.learning_rate.front(), most = search.learning_rate.back();
    const double rate = std::pow(10, clipped_normal(std::log10(least), std::log10(most), random));
    genome.learning_rate = std::clamp(rate, least, most);
  }
}

void cross(Genome& one, Genome& other, double chance, Random& random) {
  size_t depths[] = {one.widths.size(), other.widths.size()};
  int widths[] = {one.widths.front(), other.widths.front()};
  maybe_swap(one.block_type, other.block_type, chance, random);
  maybe_swap(depths[0], depths[1], chance, random);
  maybe_swap(widths[0], widths[1], chance, random);
  maybe_swap(one.activation, other.activation, chance, random);
  maybe_swap(one.initialiser, other.initialiser, chance, random);
  maybe_swap(one.optimiser, other.optimiser, chance, random);
  maybe_swap(one.learning_rate, other.learning_rate, chance, random);
  one.widths.assign(depths[0], widths[0]);
  other.widths.assign(depths[1], widths[1]);
}

void mutate(const SearchSettings& search, Genome& genome, Random& random) {
  // The recipe may have left a gene only one value.
  constexpr int attempts = 20;
  const Genome before = genome;
  const auto gene = static_cast<Gene>(random.below(gene_count));
  for (int attempt = 0; attempt < attempts && genome == before; ++attempt) draw_gene(gene, search, genome, random);
}

}  // namespace

Operators published_genes(const SearchSettings& search, const ModelSettings& model) {
  return {.draw =
              [search, own = Genome::of(model)](Random& random) {
                Genome genome = own;
                for (int gene = 0; gene < gene_count; ++gene)
                  draw_gene(static_cast<Gene>(gene), search, genome, random);
                return genome;
              },
          .cross = [chance = *search.crossover](Genome& one, Genome& other,
                                                Random& random) { cross(one, other, chance, random); },
          .mutate = [search](Genome& genome, Random& random) { mutate(search, genome, random); }};
}

}  // namespace eofcast::search
