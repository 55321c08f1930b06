#include <algorithm>
#include <cmath>

#include "study/search/genes.hpp"

namespace eofcast::search {
namespace {

/// Weight decay varies on a logarithmic scale shifted by this much, so that it can reach zero.
constexpr double decay_shift = 0.01;

/// Two significant digits, so that no trial is spent on a difference that cannot matter.
double rounded(double value) {
  if (value <= 0) return 0;
  const double scale = std::pow(10, 1 - std::floor(std::log10(value)));
  return std::round(value * scale) / scale;
}

double log_uniform(double least, double most, Random& random) {
  return std::exp(random.uniform(std::log(least), std::log(most)));
}

int log_uniform(const std::vector<int>& range, Random& random) {
  return static_cast<int>(log_uniform(range.front(), range.back() + 1, random));
}

/// Multiplies by about 1.5 or divides by it, and moves by at least one.
void step(int& count, Random& random) {
  const double change = count * std::expm1(0.5 * random.normal());
  count += static_cast<int>(change > 0 ? std::ceil(change) : std::floor(change));
}

template <class T>
void keep_within(T& value, const std::vector<T>& range) {
  if (!range.empty()) value = std::clamp(value, range.front(), range.back());
}

template <class T>
void keep_among(T& value, const std::vector<T>& choices) {
  if (std::ranges::count(choices, value) == 0) value = choices.front();
}

class FreeGenes {
 public:
  FreeGenes(SearchSettings search, const ModelSettings& model)
      : search_(std::move(search)), own_(Genome::of(model)), recurrent_(model.kind == "lstm" || model.kind == "rnn") {}

  Genome starting() const { return repaired(own_); }

  Genome draw(Random& random) const {
    Genome genome = own_;
    genome.block_type = draw_block_type(random);
    genome.widths.resize(genome.block_type == 0 ? any_within(search_.layers, random)
                                                : any_within(search_.blocks, random) + 2);
    for (int& width : genome.widths) width = log_uniform(search_.units, random);
    genome.activation = any_of(search_.activation, random);
    genome.initialiser = any_of(search_.initialiser, random);
    genome.optimiser = any_of(search_.optimiser, random);
    genome.learning_rate = rounded(log_uniform(search_.learning_rate.front(), search_.learning_rate.back(), random));
    const std::vector<double>& decay = search_.weight_decay;
    genome.weight_decay =
        rounded(log_uniform(decay.front() + decay_shift, decay.back() + decay_shift, random) - decay_shift);
    if (!search_.window.empty()) genome.window = log_uniform(search_.window, random);
    if (!search_.modes.empty()) genome.modes = log_uniform(search_.modes, random);
    return repaired(std::move(genome));
  }

  /// The block type goes with the number of layers, whose meaning depends on it.
  void cross(Genome& one, Genome& other, Random& random) const {
    if (random.chance(0.5)) {
      std::swap(one.block_type, other.block_type);
      std::swap(one.widths, other.widths);
    }
    for (size_t layer = 0; layer < std::min(one.widths.size(), other.widths.size()); ++layer)
      maybe_swap(one.widths[layer], other.widths[layer], random);
    maybe_swap(one.activation, other.activation, random);
    maybe_swap(one.initialiser, other.initialiser, random);
    maybe_swap(one.optimiser, other.optimiser, random);
    maybe_swap(one.learning_rate, other.learning_rate, random);
    maybe_swap(one.weight_decay, other.weight_decay, random);
    maybe_swap(one.window, other.window, random);
    maybe_swap(one.modes, other.modes, random);
    one = repaired(std::move(one));
    other = repaired(std::move(other));
  }

  void mutate(Genome& genome, Random& random) const {
    // A step may be undone by its range, or fall on a gene that is not searched.
    constexpr int attempts = 50;
    const Genome before = genome;
    for (int attempt = 0; attempt < attempts && genome == before; ++attempt) genome = repaired(stepped(before, random));
  }

 private:
  /// Blocks multiply the cost, so most draws are of a plain stack.
  int draw_block_type(Random& random) const {
    if (std::ranges::count(search_.block_type, 0) > 0 && random.chance(0.6)) return 0;
    return any_of(search_.block_type, random);
  }

  Genome stepped(Genome genome, Random& random) const {
    enum Step { width, deepen, shorten, block, activation, initialiser, optimiser, rate, decay, window, modes };
    // Sizes and rates have many values to try, so they get more of the steps.
    static const std::vector<Step> steps{width,      width,       width,     deepen, shorten, block,
                                         activation, initialiser, optimiser, rate,   rate,    decay,
                                         decay,      window,      window,    modes,  modes};
    const Step chosen = any_of(steps, random);
    const auto layer = genome.widths.begin() + static_cast<std::ptrdiff_t>(random.below(genome.widths.size()));
    if (chosen == width) step(*layer, random);
    if (chosen == deepen) genome.widths.insert(layer, int{*layer});
    if (chosen == shorten && genome.widths.size() > 1) genome.widths.erase(layer);
    if (chosen == block) genome.block_type = draw_block_type(random);
    if (chosen == activation) genome.activation = any_of(search_.activation, random);
    if (chosen == initialiser) genome.initialiser = any_of(search_.initialiser, random);
    if (chosen == optimiser) genome.optimiser = any_of(search_.optimiser, random);
    if (chosen == rate) genome.learning_rate = rounded(genome.learning_rate * std::exp(0.7 * random.normal()));
    if (chosen == decay)
      genome.weight_decay = rounded((genome.weight_decay + decay_shift) * std::exp(random.normal()) - decay_shift);
    if (chosen == window && !search_.window.empty()) step(genome.window, random);
    if (chosen == modes && !search_.modes.empty()) step(genome.modes, random);
    return genome;
  }

  /// Within every range, fit to be built, and the same as any other genome that builds the same network.
  Genome repaired(Genome genome) const {
    keep_among(genome.block_type, search_.block_type);
    const bool plain = genome.block_type == 0;
    const int outer_layers = plain ? 0 : 2;
    int depth = static_cast<int>(genome.widths.size()) - outer_layers;
    keep_within(depth, plain ? search_.layers : search_.blocks);
    genome.widths.resize(depth + outer_layers, int{genome.widths.back()});
    for (int& width : genome.widths) keep_within(width, search_.units);
    if (genome.block_type == 1 || genome.block_type == 2)
      std::fill(genome.widths.begin() + 1, genome.widths.end() - 1, genome.widths.front());
    if (plain && recurrent_) genome.activation = "tanh";
    keep_among(genome.activation, search_.activation);
    keep_among(genome.initialiser, search_.initialiser);
    keep_among(genome.optimiser, search_.optimiser);
    keep_within(genome.learning_rate, search_.learning_rate);
    keep_within(genome.weight_decay, search_.weight_decay);
    keep_within(genome.window, search_.window);
    keep_within(genome.modes, search_.modes);
    return genome;
  }

  SearchSettings search_;
  Genome own_;
  /// Such layers take the activation only inside blocks.
  bool recurrent_;
};

}  // namespace

Operators free_genes(const SearchSettings& search, const ModelSettings& model) {
  const FreeGenes genes(search, model);
  return {.draw = [genes](Random& random) { return genes.draw(random); },
          .cross = [genes](Genome& one, Genome& other, Random& random) { genes.cross(one, other, random); },
          .mutate = [genes](Genome& genome, Random& random) { genes.mutate(genome, random); }};
}

Genome starting_genome(const SearchSettings& search, const ModelSettings& model) {
  return FreeGenes(search, model).starting();
}

}  // namespace eofcast::search
