#include <algorithm>

#include "study/search/genes.hpp"
#include "study/search/standings.hpp"
#include "study/search/strategy.hpp"

namespace eofcast::search {
namespace {

/// Goes in rounds. A round holds a new generation's trials on the first fold together with the later folds that
/// earlier generations have earned, so that the few long trials never leave the other cores waiting.
class HalvingSearch {
 public:
  HalvingSearch(const Settings& settings, Trials& trials)
      : search_(settings.search),
        trials_(trials),
        judge_(trials.judge()),
        genes_(free_genes(search_, settings.model)),
        starting_(starting_genome(search_, settings.model)),
        random_(Random(settings.seed).fork("search")),
        budget_(budget_of(search_)),
        standings_(judge_.folds()) {}

  Course run() && {
    // The starting model has every fold whatever it costs, so that the winner can be held against it.
    const size_t first = enter(starting_);
    for (size_t fold = 0; fold < judge_.folds(); ++fold) plan(first, fold);
    plan_generation();
    trials_.expect(std::max(planned_, std::min(budget_, *search_.generations * expected_work())));
    while (!round_.empty()) {
      run_round();
      plan_promotions();
      if (breeding_) plan_generation();
    }
    return finish();
  }

 private:
  size_t enter(const Genome& genome) { return standings_.add(genome, judge_.architecture(genome).training_flops()); }

  void plan(size_t candidate, size_t fold) {
    round_.push_back({standings_.candidates()[candidate].genome, fold});
    owners_.push_back(candidate);
    planned_ += judge_.planned_work(round_.back());
  }

  double work_left() const { return budget_ - trials_.work() - planned_; }

  void plan_promotions() {
    for (const size_t index : standings_.promotions()) {
      const Candidate& candidate = standings_.candidates()[index];
      const size_t fold = candidate.errors.size();
      if (judge_.planned_work({candidate.genome, fold}) <= work_left()) plan(index, fold);
    }
  }

  void plan_generation() {
    const size_t population = *search_.population, before = generation_ == 0 ? 0 : standings_.candidates().size();
    const bool by_chance = generation_ == 0 || search_.method == "random";
    const std::vector<size_t> parents = standings_.leaders(by_chance ? 0 : std::max<size_t>(2, elites_of(search_)));
    Random random = random_.fork(generation_++);
    // As much again as a newcomer's first fold is set aside for the later folds.
    double set_aside = 0;
    while (standings_.candidates().size() - before < population) {
      const std::optional<Genome> genome = newcomer(parents, random);
      if (!genome) break;
      const double work = judge_.planned_work({*genome, 0});
      if (set_aside + 2 * work > work_left()) break;
      set_aside += work;
      plan(enter(*genome), 0);
    }
    const size_t born = standings_.candidates().size() - before;
    breeding_ = generation_ < static_cast<size_t>(*search_.generations) && 4 * born >= population;
  }

  /// A genome that has not been tried, and would not take much of the budget by itself; if one can be found.
  std::optional<Genome> newcomer(const std::vector<size_t>& parents, Random& random) const {
    constexpr int attempts = 200;
    constexpr double largest_share = 0.2;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      Genome genome = parents.empty() ? genes_.draw(random) : child_of(parents, random);
      if (!standings_.has(genome) && work_on_folds(genome, 1) <= largest_share * budget_) return genome;
    }
    return std::nullopt;
  }

  /// The parents are in order, the best first.
  Genome child_of(const std::vector<size_t>& parents, Random& random) const {
    std::vector<double> fitness(parents.size());
    for (size_t rank = 0; rank < fitness.size(); ++rank) fitness[rank] = -static_cast<double>(rank);
    const std::vector<size_t> pair = evolve::tournaments(fitness, 2, *search_.tournament, random);
    Genome child = standings_.candidates()[parents[pair[0]]].genome;
    Genome other = standings_.candidates()[parents[pair[1]]].genome;
    genes_.cross(child, other, random);
    if (random.chance(*search_.mutation)) genes_.mutate(child, random);
    return child;
  }

  /// With some chance of going on from each fold to the next.
  double work_on_folds(const Genome& genome, double chance) const {
    double work = 0;
    for (size_t fold = 0; fold < judge_.folds(); ++fold)
      work += std::pow(chance, fold) * judge_.planned_work({genome, fold});
    return work;
  }

  double expected_work() const {
    double work = 0;
    for (const Candidate& candidate : standings_.candidates())
      work += work_on_folds(candidate.genome, 1.0 / Standings::reduction);
    return work;
  }

  void run_round() {
    const std::vector<Result> results = trials_.run(round_);
    std::vector<double> shown;
    for (size_t i = 0; i < results.size(); ++i) {
      standings_.record(owners_[i], results[i].error);
      if (round_[i].fold == 0 && std::isfinite(results[i].error)) shown.push_back(std::sqrt(results[i].error));
    }
    if (std::ranges::count(round_, 0U, &Trial::fold) > 0) course_.generations.push_back(std::move(shown));
    round_.clear();
    owners_.clear();
    planned_ = 0;
  }

  Course finish() {
    const std::vector<Candidate>& candidates = standings_.candidates();
    if (const std::optional<size_t> winner = standings_.winner()) {
      course_.winner = candidates[*winner].genome;
      course_.error = candidates[*winner].rmse();
    }
    course_.starting_error = candidates.front().rmse();
    course_.candidates = candidates.size();
    course_.diverged = std::ranges::count(candidates, HUGE_VAL, &Candidate::rmse);
    return std::move(course_);
  }

  const SearchSettings& search_;
  Trials& trials_;
  const Judge& judge_;
  Operators genes_;
  Genome starting_;
  Random random_;
  double budget_;
  Standings standings_;
  size_t generation_ = 0;
  bool breeding_ = true;
  /// The trials of the coming round, the candidate of each, and their work.
  std::vector<Trial> round_;
  std::vector<size_t> owners_;
  double planned_ = 0;
  Course course_;
};

}  // namespace

Course halving_search(const Settings& settings, Trials& trials) { return HalvingSearch(settings, trials).run(); }

}  // namespace eofcast::search
