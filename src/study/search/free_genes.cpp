#include <algorithm>
#include <cmath>
#include <functional>

#include "study/search/genes.hpp"

namespace eofcast::search {
namespace {

/// A gene that takes one of some values.
template <class T>
struct ChoiceGene {
  T Genome::*member;
  std::vector<T> values;

  bool varies() const { return values.size() > 1; }
  void draw(Genome& genome, Random& random) const { genome.*member = any_of(values, random); }
  void step(Genome& genome, Random& random) const { draw(genome, random); }
  void repair(Genome& genome) const {
    if (!values.empty() && std::ranges::count(values, genome.*member) == 0) genome.*member = values.front();
  }
  void place(const Genome& genome, std::vector<double>& position) const {
    for (const T& value : values) position.push_back(value == genome.*member ? std::sqrt(0.5) : 0);
  }
};

/// A range on a logarithmic scale, from 0 to 1.
template <class T>
struct LogRange {
  const std::vector<T>& bounds;
  /// Added before the logarithm is taken, so that the range can start at zero.
  double shift = 0;

  double span() const { return std::log((bounds.back() + shift) / (bounds.front() + shift)); }
  double place_of(double value) const {
    return span() > 0 ? std::log((value + shift) / (bounds.front() + shift)) / span() : 0;
  }

  /// To two significant digits, so that no trial is spent on a difference that cannot matter.
  T at(double place) const {
    double value = (bounds.front() + shift) * std::exp(place * span()) - shift;
    const double scale = value > shift / 10 ? std::pow(10, 1 - std::floor(std::log10(value))) : 0;
    value = scale > 0 ? std::round(value * scale) / scale : 0;
    return static_cast<T>(
        std::clamp<double>(std::is_integral_v<T> ? std::round(value) : value, bounds.front(), bounds.back()));
  }

  /// Moves by about a fifth of the range, and a whole number by at least one.
  T stepped(T value, Random& random) const {
    // The luck of training would hide a step of less than the least.
    constexpr double least_step = 0.1, further = 0.12;
    const double deviate = random.normal(), step = std::copysign(least_step, deviate) + further * deviate;
    const T moved = at(place_of(value) + step);
    return std::is_integral_v<T> && moved == value
               ? std::clamp<T>(value + (step > 0 ? 1 : -1), bounds.front(), bounds.back())
               : moved;
  }
};

template <class T>
struct RangeGene {
  T Genome::*member;
  LogRange<T> range;

  bool varies() const { return !range.bounds.empty() && range.span() > 0; }
  /// What can be zero is a restraint that may be of no use at all, so half the draws go without it.
  void draw(Genome& genome, Random& random) const {
    genome.*member = range.bounds.front() == 0 && random.chance(0.5) ? 0 : range.at(random.uniform());
  }
  void step(Genome& genome, Random& random) const { genome.*member = range.stepped(genome.*member, random); }
  void repair(Genome& genome) const {
    if (!range.bounds.empty()) genome.*member = std::clamp(genome.*member, range.bounds.front(), range.bounds.back());
  }
  void place(const Genome& genome, std::vector<double>& position) const {
    position.push_back(range.place_of(genome.*member));
  }
};

/// Visits every gene but the widths, with how often it is mutated. Numbers have more values to try than choices do.
template <class Visit>
void each_gene(const SearchSettings& search, Visit visit) {
  const auto flag = [](bool Genome::*member, std::optional<bool> given) {
    return ChoiceGene<bool>{member, given ? std::vector<bool>{*given} : std::vector<bool>{false, true}};
  };
  static const std::vector<int> not_searched;
  visit(ChoiceGene<std::string>{&Genome::kind, search.kind}, 1);
  visit(ChoiceGene<std::string>{&Genome::strategy, search.strategy}, 1);
  visit(ChoiceGene<int>{&Genome::block_type, search.block_type}, 1);
  visit(ChoiceGene<std::string>{&Genome::activation, search.activation}, 1);
  visit(ChoiceGene<std::string>{&Genome::initialiser, search.initialiser}, 1);
  visit(ChoiceGene<std::string>{&Genome::optimiser, search.optimiser}, 1);
  visit(flag(&Genome::anneal, search.anneal), 1);
  visit(flag(&Genome::after_regression, search.after_regression), 1);
  visit(flag(&Genome::periodic, search.periodic), 1);
  visit(RangeGene<double>{&Genome::learning_rate, {search.learning_rate}}, 4);
  visit(RangeGene<double>{&Genome::weight_decay, {search.weight_decay, 0.01}}, 2);
  visit(RangeGene<double>{&Genome::dropout, {search.dropout, 0.05}}, 1);
  visit(RangeGene<int>{&Genome::window, {search.window}}, 2);
  visit(RangeGene<int>{&Genome::modes, {search.modes}}, 2);
  visit(RangeGene<int>{&Genome::epochs, {search.epochs.size() > 1 ? search.epochs : not_searched}}, 2);
  visit(RangeGene<int>{&Genome::rollout, {search.rollout}}, 2);
}

class FreeGenes {
 public:
  FreeGenes(SearchSettings search, const ModelSettings& model) : search_(std::move(search)), own_(Genome::of(model)) {}

  Genome draw(Random& random) const {
    // Blocks multiply the cost, so most draws are of a plain stack.
    constexpr double plain_share = 0.6;
    Genome genome = own_;
    each_gene(search_, [&](const auto& gene, int /*weight*/) {
      if (gene.varies()) gene.draw(genome, random);
    });
    if (std::ranges::count(search_.block_type, 0) > 0 && random.chance(plain_share)) genome.block_type = 0;
    genome.widths.resize(genome.block_type == 0 ? any_within(search_.layers, random)
                                                : any_within(search_.blocks, random) + 2);
    for (int& width : genome.widths) width = units().at(random.uniform());
    return repaired(std::move(genome));
  }

  void cross(Genome& one, Genome& other, Random& random) const {
    const double chance = *search_.crossover;
    each_gene(search_, [&](const auto& gene, int /*weight*/) {
      maybe_swap(one.*gene.member, other.*gene.member, chance, random);
    });
    maybe_swap(one.widths, other.widths, chance, random);
    for (size_t layer = 0; layer < std::min(one.widths.size(), other.widths.size()); ++layer)
      maybe_swap(one.widths[layer], other.widths[layer], chance, random);
    one = repaired(std::move(one));
    other = repaired(std::move(other));
  }

  /// Steps one gene, and with an even chance another, and so on.
  void mutate(Genome& genome, Random& random) const {
    // A step may be undone by its range.
    constexpr int attempts = 50;
    do {
      const Genome before = genome;
      for (int attempt = 0; attempt < attempts && genome == before; ++attempt)
        genome = repaired(stepped(before, random));
    } while (random.chance(0.5));
  }

  /// Within every range, fit to be built, and the same as any other genome that builds the same network.
  Genome repaired(Genome genome) const {
    if (search_.epochs.size() < 2) genome.epochs = own_.epochs;
    if (search_.modes.empty()) genome.modes = own_.modes;
    if (search_.window.empty()) genome.window = own_.window;
    each_gene(search_, [&](const auto& gene, int /*weight*/) { gene.repair(genome); });
    const bool plain = genome.block_type == 0;
    const int outer_layers = plain ? 0 : 2;
    const std::vector<int>& depths = plain ? search_.layers : search_.blocks;
    const int depth = std::clamp(static_cast<int>(genome.widths.size()) - outer_layers, depths.front(), depths.back());
    genome.widths.resize(depth + outer_layers, int{genome.widths.back()});
    for (int& width : genome.widths) width = std::clamp(width, search_.units.front(), search_.units.back());
    if (genome.block_type == 1 || genome.block_type == 2)
      std::fill(genome.widths.begin() + 1, genome.widths.end() - 1, genome.widths.front());
    // Recurrent layers take the activation only inside blocks.
    if (plain && (genome.kind == "lstm" || genome.kind == "rnn"))
      genome.activation = std::ranges::count(search_.activation, "tanh") > 0 ? "tanh" : search_.activation.front();
    if (genome.strategy != "recursive") genome.rollout = 1;
    // Stopping early would cut an annealed run off before its best part.
    genome.patience = genome.anneal && !own_.anneal ? 0 : own_.patience;
    return genome;
  }

 private:
  LogRange<int> units() const { return {search_.units}; }

  Genome stepped(Genome genome, Random& random) const {
    const auto layer = genome.widths.begin() + static_cast<std::ptrdiff_t>(random.below(genome.widths.size()));
    const auto widen_one = [&] { *layer = units().stepped(*layer, random); };
    const auto widen_all = [&] {
      const double factor = units().stepped(*layer, random) / static_cast<double>(*layer);
      for (int& width : genome.widths) width = static_cast<int>(std::lround(width * factor));
    };
    const auto deepen = [&] { genome.widths.insert(layer, int{*layer}); };
    const auto shorten = [&] {
      if (genome.widths.size() > 1) genome.widths.erase(layer);
      // Without its last block, a network is a plain stack.
      if (genome.widths.size() < 3) genome.block_type = 0;
    };
    std::vector<std::function<void()>> steps{widen_one, widen_one, widen_all, widen_all, deepen, shorten};
    each_gene(search_, [&](const auto& gene, int weight) {
      if (gene.varies()) steps.insert(steps.end(), weight, [&genome, &random, gene] { gene.step(genome, random); });
    });
    any_of(steps, random)();
    return genome;
  }

  SearchSettings search_;
  Genome own_;
};

}  // namespace

Operators free_genes(const SearchSettings& search, const ModelSettings& model) {
  const FreeGenes genes(search, model);
  return {.draw = [genes](Random& random) { return genes.draw(random); },
          .cross = [genes](Genome& one, Genome& other, Random& random) { genes.cross(one, other, random); },
          .mutate = [genes](Genome& genome, Random& random) { genes.mutate(genome, random); }};
}

Genome within_ranges(Genome genome, const SearchSettings& search, const ModelSettings& model) {
  return FreeGenes(search, model).repaired(std::move(genome));
}

std::vector<double> position_of(const Genome& genome, const SearchSettings& search) {
  // One layer more counts as a third of a range.
  constexpr double layers_in_range = 3;
  const auto layers = static_cast<double>(genome.widths.size());
  std::vector<double> position{layers / layers_in_range, 0};
  for (const int width : genome.widths) position[1] += LogRange<int>{search.units}.place_of(width) / layers;
  each_gene(search, [&](const auto& gene, int /*weight*/) {
    if (gene.varies()) gene.place(genome, position);
  });
  return position;
}

}  // namespace eofcast::search
