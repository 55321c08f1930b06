#include "learn/seasonal/network_genome.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eofcast::seasonal {
namespace {

/// The longest step of a mutation, as a share of the bound.
constexpr double step_share = 1.0 / 6;

double activation(std::span<const float> node, std::span<const double> inputs) {
  return 1 /
         (1 + std::exp(-std::inner_product(inputs.begin(), inputs.end(), node.begin(), double{node[inputs.size()]})));
}

/// A node that is added has its weights drawn afresh, and one that is removed has them cleared.
void set_node(NetworkGenome& genome, size_t index, bool exists, double bound, Random& random) {
  if (genome.control[index] == exists) return;
  genome.control[index] = exists;
  for (float& weight : genome.node(index)) weight = exists ? static_cast<float>(random.uniform(-bound, bound)) : 0;
}

NetworkGenome draw(const GenomeOptions& options, Random& random) {
  NetworkGenome genome{std::vector<std::uint8_t>(options.most_nodes),
                       std::vector<float>(options.most_nodes * (options.inputs + 2) + 1)};
  for (size_t index = 0; index < options.most_nodes; ++index)
    set_node(genome, index, random.chance(0.5), options.bound, random);
  genome.weights.back() = static_cast<float>(random.uniform(-options.bound, options.bound));
  return genome;
}

void mix(float& x, float& y, float share) {
  const float shift = (1 - share) * (y - x);
  x += shift;
  y -= shift;
}

void cross(NetworkGenome& a, NetworkGenome& b, Random& random) {
  const size_t cut = 1 + random.below(a.control.size());
  const auto share = static_cast<float>(random.uniform());
  for (size_t index = 0; index < a.control.size(); ++index) {
    const auto x = a.node(index), y = b.node(index);
    if (a.control[index] && b.control[index]) {
      for (size_t i = 0; i < x.size(); ++i) mix(x[i], y[i], share);
    } else if (index >= cut) {
      // A node that only one parent has goes with its control bit.
      std::swap(a.control[index], b.control[index]);
      std::ranges::swap_ranges(x, y);
    }
  }
  mix(a.weights.back(), b.weights.back(), share);
}

/// Calls `change` on each of `count` genes with the given chance, drawing only the gaps between them.
template <class Change>
void for_mutated(size_t count, double chance, Random& random, Change change) {
  if (chance <= 0) return;
  const double rate = std::log1p(-chance);
  const auto gap = [&] { return static_cast<size_t>(std::min<double>(std::log(1 - random.uniform()) / rate, count)); };
  for (size_t gene = gap(); gene < count; gene += 1 + gap()) change(gene);
}

void mutate(NetworkGenome& genome, const GenomeOptions& options, Random& random) {
  for_mutated(genome.control.size(), options.mutation, random,
              [&](size_t index) { set_node(genome, index, !genome.control[index], options.bound, random); });
  for_mutated(genome.weights.size(), options.mutation, random, [&](size_t gene) {
    if (gene + 1 < genome.weights.size() && !genome.control[gene / genome.node_size()]) return;
    const double weight = genome.weights[gene], step = step_share * options.bound;
    genome.weights[gene] = static_cast<float>(
        random.uniform(std::max(weight - step, -options.bound), std::min(weight + step, options.bound)));
  });
}

}  // namespace

double NetworkGenome::output(std::span<const double> inputs) const {
  double sum = weights.back();
  for (size_t index = 0; index < control.size(); ++index)
    if (control[index]) sum += node(index).back() * activation(node(index), inputs);
  return sum;
}

void NetworkGenome::add_gradient(std::span<const double> inputs, double factor, std::span<double> gradient) const {
  gradient.back() += factor;
  for (size_t index = 0; index < control.size(); ++index) {
    if (!control[index]) continue;
    const auto part = gradient.subspan(index * node_size(), node_size());
    const double level = activation(node(index), inputs), slope = factor * node(index).back() * level * (1 - level);
    for (size_t i = 0; i < inputs.size(); ++i) part[i] += slope * inputs[i];
    part[inputs.size()] += slope;
    part.back() += factor * level;
  }
}

evolve::Operators<NetworkGenome> network_operators(const GenomeOptions& options) {
  return {[options](Random& random) { return draw(options, random); }, cross,
          [options](NetworkGenome& genome, Random& random) { mutate(genome, options, random); }};
}

}  // namespace eofcast::seasonal
