#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/random.hpp"
#include "evolve/selection.hpp"

namespace eofcast::evolve {

enum class Selection { roulette, tournament };

struct GeneticOptions {
  std::size_t population = 20;
  /// The fittest, which pass on unchanged and are not evaluated again. Fewer than the population.
  std::size_t elites = 1;
  Selection selection = Selection::tournament;
  std::size_t tournament_size = 8;
  /// The chance that a consecutive pair of parents is crossed, and that a child is mutated.
  double crossover = 1, mutation = 1;
};

/// All that the algorithm knows of a genome.
template <class Genome>
struct Operators {
  /// A member of the first generation.
  std::function<Genome(Random&)> draw;
  /// Turns two parents into two children.
  std::function<void(Genome&, Genome&, Random&)> cross;
  std::function<void(Genome&, Random&)> mutate;
};

/// A genetic algorithm whose caller does the evaluating: `ask`, work out each fitness, `tell`, and again. The same
/// seed and the same answers give the same questions, so replaying the answers resumes a run.
template <class Genome>
class Genetic {
 public:
  Genetic(Operators<Genome> operators, const GeneticOptions& options, Random random)
      : operators_(std::move(operators)), options_(options), random_(random) {
    if (options.elites >= options.population) {
      throw UsageError("expected a population larger than its {} elites, found {}", options.elites, options.population);
    }
  }

  /// The members of the next generation whose fitness is unknown: all of the first, and later all but the elites.
  /// Asking again before `tell` gives the same members.
  std::span<const Genome> ask() {
    if (!asked_) generation_ == 0 ? draw() : breed();
    asked_ = true;
    return newcomers_;
  }

  /// The fitness of each member asked for. Higher is fitter, and one that is not finite loses.
  void tell(std::span<const double> fitness) {
    if (!asked_ || fitness.size() != newcomers_.size())
      throw Error("expected the fitness of {} members, found {}", asked_ ? newcomers_.size() : 0, fitness.size());
    std::vector<Genome> members;
    std::vector<double> scores;
    members.reserve(options_.population);
    for (std::size_t rank = 0; generation_ > 0 && rank < options_.elites; ++rank) {
      members.push_back(std::move(members_[ranking_[rank]]));
      scores.push_back(fitness_[ranking_[rank]]);
    }
    for (Genome& newcomer : newcomers_) members.push_back(std::move(newcomer));
    scores.insert(scores.end(), fitness.begin(), fitness.end());
    // The old members lend their storage to the next children.
    newcomers_ = std::exchange(members_, std::move(members));
    fitness_ = std::move(scores);
    ranking_ = ranking(fitness_);
    asked_ = false;
    ++generation_;
  }

  /// How many generations have been told.
  std::size_t generation() const { return generation_; }
  /// The latest generation told: the elites, then the members asked for.
  const std::vector<Genome>& members() const { return members_; }
  const std::vector<double>& fitness() const { return fitness_; }
  /// Its fittest member, which with any elites is the fittest so far.
  const Genome& best() const { return members_[ranking_.at(0)]; }
  double best_fitness() const { return fitness_[ranking_.at(0)]; }

 private:
  void draw() {
    Random random = random_.fork(std::uint64_t{0});
    for (std::size_t i = 0; i < options_.population; ++i) newcomers_.push_back(operators_.draw(random));
  }

  void breed() {
    Random random = random_.fork(generation_);
    const std::size_t count = options_.population - options_.elites;
    const std::vector<std::size_t> parents = options_.selection == Selection::roulette
                                                 ? roulette(fitness_, count, random)
                                                 : tournaments(fitness_, count, options_.tournament_size, random);
    newcomers_.resize(count, members_.front());
    for (std::size_t i = 0; i < count; ++i) newcomers_[i] = members_[parents[i]];
    for (std::size_t i = 0; i + 1 < count; i += 2)
      if (random.chance(options_.crossover)) operators_.cross(newcomers_[i], newcomers_[i + 1], random);
    for (Genome& child : newcomers_)
      if (random.chance(options_.mutation)) operators_.mutate(child, random);
  }

  Operators<Genome> operators_;
  GeneticOptions options_;
  Random random_;
  std::size_t generation_ = 0;
  bool asked_ = false;
  std::vector<Genome> members_, newcomers_;
  std::vector<double> fitness_;
  std::vector<std::size_t> ranking_;
};

}  // namespace eofcast::evolve
