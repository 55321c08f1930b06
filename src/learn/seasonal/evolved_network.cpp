// A network whose hidden nodes and weights are found by a genetic algorithm.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "kernels/population.hpp"
#include "learn/seasonal/network_genome.hpp"
#include "learn/seasonal/regressor.hpp"

namespace eofcast::seasonal {
namespace {

constexpr int default_polish_epochs = 300;
constexpr double default_polish_rate = 0.05, momentum = 0.9;

class EvolvedNetwork final : public Regressor {
 public:
  explicit EvolvedNetwork(NetworkGenome genome) : genome_(std::move(genome)) {}

  double predict(std::span<const double> inputs) const override {
    require_intact(genome_.weights.size() == genome_.control.size() * (inputs.size() + 2) + 1);
    return genome_.output(inputs);
  }

  Archive save() const override {
    Archive archive;
    archive.put("control", Archive::Integers(genome_.control.begin(), genome_.control.end()));
    archive.put("weights", genome_.weights);
    return archive;
  }

 private:
  NetworkGenome genome_;
};

/// Scores networks on some consecutive years of a sample.
class Appraiser {
 public:
  Appraiser(const Sample& sample, size_t first, size_t count)
      : cases_(sample.inputs.view().row_range(first, count), std::span(sample.outputs).subspan(first, count)) {}

  std::vector<double> errors(std::span<const NetworkGenome> networks) const {
    std::vector<std::span<const float>> weights(networks.size());
    std::ranges::transform(networks, weights.begin(),
                           [](const NetworkGenome& each) { return std::span(each.weights); });
    return kernels::population_errors(weights, cases_);
  }
  double error(const NetworkGenome& network) const { return errors({&network, 1})[0]; }

 private:
  kernels::PopulationCases cases_;
};

struct Evolution {
  /// The fittest of each generation.
  std::vector<NetworkGenome> champions;
  /// What method two chooses among. It leaves out networks that have hardly evolved and fresh mutants, since one of
  /// them often suits a few years by luck.
  std::vector<NetworkGenome> finalists;
};

Evolution evolve_networks(size_t inputs, const Appraiser& appraiser, const FitContext& context) {
  const SeasonalSettings& settings = context.seasonal;
  const size_t most_nodes = context.model.units ? *context.model.units : 2 * inputs;
  evolve::Genetic<NetworkGenome> search(
      network_operators({inputs, most_nodes, settings.weight_bound, settings.mutation}),
      {.population = static_cast<size_t>(settings.population),
       .elites = 1,
       .selection = evolve::Selection::roulette,
       .crossover = settings.crossover},
      context.random);
  Evolution result;
  for (int generation = 0; generation < settings.generations; ++generation) {
    context.monitor.check();
    std::vector<double> fitness = appraiser.errors(search.ask());
    for (double& value : fitness) value = 1 / (1 + value);
    search.tell(fitness);
    result.champions.push_back(search.best());
  }
  result.finalists.assign(result.champions.begin() + settings.generations / 10, result.champions.end());
  const std::vector<size_t> ranks = evolve::ranking(search.fitness());
  for (size_t rank = 1; rank < ranks.size() / 4; ++rank) result.finalists.push_back(search.members()[ranks[rank]]);
  return result;
}

/// Back-propagation with momentum on the first `years`. It returns the weights that the appraiser liked best on the
/// way.
NetworkGenome polished(NetworkGenome network, const Sample& sample, size_t years, const Appraiser& appraiser,
                       const FitContext& context) {
  const int epochs = context.model.epochs.value_or(default_polish_epochs);
  const double rate = context.model.learning_rate.value_or(default_polish_rate), bound = context.seasonal.weight_bound;
  NetworkGenome best = network;
  double least = appraiser.error(network);
  std::vector<double> velocity(network.weights.size());
  context.monitor.begin_training();
  for (int epoch = 0; epoch < epochs && !context.monitor.cancelled(); ++epoch) {
    for (double& value : velocity) value *= momentum;
    for (size_t year = 0; year < years; ++year) {
      const auto inputs = sample.inputs.row(year);
      network.add_gradient(inputs, 2 * rate * (sample.outputs[year] - network.output(inputs)) / years, velocity);
    }
    for (size_t i = 0; i < velocity.size(); ++i)
      network.weights[i] = static_cast<float>(std::clamp(network.weights[i] + velocity[i], -bound, bound));
    if (const double error = appraiser.error(network); error < least) {
      least = error;
      best = network;
    }
  }
  context.monitor.end_training(epochs);
  context.monitor.check();
  return best;
}

Curve error_curve(std::string name, const Evolution& evolution, const Appraiser& appraiser) {
  Curve curve{std::move(name), std::vector<double>(evolution.champions.size()), appraiser.errors(evolution.champions)};
  std::iota(curve.x.begin(), curve.x.end(), 1);
  return curve;
}

Exhibit network_exhibit(const NetworkGenome& network, const Sample& sample) {
  Table table{.header = {"Hidden node"}};
  for (size_t i = 0; i < sample.inputs.columns(); ++i) table.header.push_back(fmt::format("x{}", i + 1));
  table.header.insert(table.header.end(), {"Bias", "Output weight"});
  for (size_t index = 0; index < network.control.size(); ++index) {
    if (!network.control[index]) continue;
    auto& row = table.rows.emplace_back();
    row.emplace_back(std::to_string(index + 1));
    for (const float weight : network.node(index)) row.emplace_back(double{weight});
  }
  std::string caption = fmt::format(
      "It keeps {} of {} possible sigmoid nodes. The output's bias is {:.3f}. Inputs and output are in standard "
      "deviations.",
      table.rows.size(), network.control.size(), network.weights.back());
  return {"Evolved network for " + sample.name, std::move(caption), std::move(table)};
}

}  // namespace

RegressorPointer fit_evolved_network(const Sample& sample, const FitContext& context) {
  const bool split = context.seasonal.method == "two";
  const size_t years = split ? sample.years_before_latest(context.seasonal.choosing_share) : sample.years();
  const Appraiser fitting(sample, 0, years),
      choosing = split ? Appraiser(sample, years, sample.years() - years) : fitting;
  const Evolution evolution = evolve_networks(sample.inputs.columns(), fitting, context);
  // Judged on the years that it evolved on, the best of all is the fittest of the last generation.
  const std::vector<double> errors = choosing.errors(evolution.finalists);
  NetworkGenome network = evolution.finalists[std::ranges::min_element(errors) - errors.begin()];
  if (context.seasonal.polish) network = polished(std::move(network), sample, years, choosing, context);
  if (context.exhibits) {
    Chart chart{"Generation", "Mean squared error", {error_curve("years evolved on", evolution, fitting)}};
    if (split) chart.curves.push_back(error_curve("years chosen on", evolution, choosing));
    context.exhibits->push_back({"Evolution for " + sample.name,
                                 "The fittest network of each generation. Climatology's error is about 1.",
                                 std::move(chart)});
    context.exhibits->push_back(network_exhibit(network, sample));
  }
  return std::make_shared<EvolvedNetwork>(std::move(network));
}

RegressorPointer load_evolved_network(const Archive& archive) {
  const auto& control = archive.get<Archive::Integers>("control");
  return std::make_shared<EvolvedNetwork>(
      NetworkGenome{{control.begin(), control.end()}, archive.get<std::vector<float>>("weights")});
}

}  // namespace eofcast::seasonal
