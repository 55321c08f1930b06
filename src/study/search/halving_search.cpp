#include <algorithm>

#include "core/statistics.hpp"
#include "evolve/surrogate.hpp"
#include "study/search/final.hpp"
#include "study/search/genes.hpp"

namespace eofcast::search {
namespace {

/// Of the budget: what is kept for the final, and the most that one candidate may take on all its folds.
constexpr double share_for_final = 0.3, largest_share = 0.15;

/// Goes in rounds. A round holds a new generation's trials on the first fold together with the later folds that
/// earlier generations have earned, so that the few long trials never leave the other cores waiting.
class HalvingSearch {
 public:
  HalvingSearch(const Settings& settings, const std::vector<Genome>& starts, Trials& trials)
      : search_(settings.search),
        trials_(trials),
        judge_(trials.judge()),
        genes_(free_genes(search_, settings.model)),
        starts_(starts),
        random_(Random(settings.seed).fork("search")),
        budget_(budget_of(search_)),
        standings_(judge_.folds()) {}

  Course run() && {
    // The starting model has every fold whatever it costs, so that the winner can be held against it.
    const size_t first = enter(starts_.front());
    for (size_t fold = 0; fold < judge_.folds(); ++fold) plan(first, fold);
    plan_generation();
    trials_.expect(
        std::max(planned_, std::min(budget_, *search_.generations * expected_work() / (1 - share_for_final))));
    while (!round_.empty()) {
      run_round();
      plan_promotions();
      if (generation_ < static_cast<size_t>(*search_.generations)) plan_generation();
    }
    return finish();
  }

 private:
  size_t enter(const Genome& genome) {
    return standings_.add(genome, judge_.planned_work({genome, judge_.folds() - 1}));
  }

  void plan(size_t candidate, size_t fold) {
    round_.push_back({standings_.candidates()[candidate].genome, fold});
    owners_.push_back(candidate);
    planned_ += judge_.planned_work(round_.back());
  }

  double work_left() const { return (1 - share_for_final) * budget_ - trials_.work() - planned_; }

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
    const std::vector<size_t> parents = standings_.contenders(by_chance ? 0 : std::max<size_t>(2, elites_of(search_)));
    Random random = random_.fork(standings_.candidates().size());
    // What the later folds will take is set aside: for those on their way to them, and for the newcomers.
    double set_aside = 0;
    for (const Trial& trial : round_)
      if (trial.fold > 0 && trial.fold + 1 < judge_.folds())
        set_aside += judge_.planned_work({trial.genome, trial.fold + 1}) / Standings::reduction;
    while (standings_.candidates().size() - before < population) {
      const std::optional<Genome> genome = newcomer(parents, random);
      if (!genome) break;
      const double work = work_on_folds(*genome, 1.0 / Standings::reduction);
      if (set_aside + work > work_left()) break;
      set_aside += work - judge_.planned_work({*genome, 0});
      plan(enter(*genome), 0);
    }
    // With no room for anyone now, there may be some once the trials in hand have taken less than was planned.
    if (standings_.candidates().size() > before) ++generation_;
  }

  /// Where longer training is simply better, a candidate would lead by its epochs alone, and the final gives those to
  /// any leader. So all keep the pace of the best.
  Genome paced(Genome genome) const {
    // A power of the cost of an epoch. At 1 all have equal work, and small networks would lead in short trials only to
    // lose in the final.
    constexpr double pace_of_size = 0.5;
    const Candidate* best = standings_.still_gaining();
    if (best == nullptr || search_.epochs.size() < 2) return genome;
    genome.epochs = best->genome.epochs;
    const double dearer = judge_.planned_work({genome, judge_.folds() - 1}) / best->cost;
    const auto epochs = static_cast<int>(std::lround(genome.epochs / std::pow(dearer, pace_of_size)));
    genome.epochs = std::clamp(epochs, search_.epochs.front(), search_.epochs.back());
    return genome;
  }

  bool is_open(const Genome& genome) const {
    return !standings_.has(genome) && work_on_folds(genome, 1) <= largest_share * budget_;
  }

  /// A genome that has not been tried, and would not take much of the budget by itself; if one can be found. Of a brood
  /// of children, it is the one of which the surrogate hopes most.
  std::optional<Genome> newcomer(const std::vector<size_t>& parents, Random& random) const {
    constexpr int attempts = 200, brood = 24;
    // In standard deviations: how much a child gains by being unlike all before it. Always 2 wastes a short search, and
    // always 1 never gives a second chance to a choice that was first seen in bad company.
    const double curiosity = standings_.candidates().size() % 2 == 0 ? 2 : 1;
    for (const Genome& start : starts_)
      if (is_open(start)) return start;
    const evolve::Surrogate surrogate = parents.empty() ? evolve::Surrogate({}, {}) : fit_surrogate();
    std::optional<Genome> best;
    double highest = -HUGE_VAL;
    for (int attempt = 0, born = 0; attempt < attempts && born < brood; ++attempt) {
      Genome genome = paced(parents.empty() ? genes_.draw(random) : child_of(parents, random));
      if (!is_open(genome)) continue;
      if (parents.empty()) return genome;
      ++born;
      const evolve::Surrogate::Guess guess = surrogate.at(position_of(genome, search_));
      if (guess.mean + curiosity * guess.deviation <= highest) continue;
      highest = guess.mean + curiosity * guess.deviation;
      best = std::move(genome);
    }
    return best;
  }

  /// To the normal scores of the ranks, which no disaster among the candidates can distort.
  evolve::Surrogate fit_surrogate() const {
    constexpr size_t most_points = 100;
    const std::vector<Candidate>& candidates = standings_.candidates();
    std::vector<size_t> order = standings_.leaders(most_points);
    for (size_t i = 0; i < candidates.size() && order.size() < most_points; ++i)
      if (candidates[i].diverged()) order.push_back(i);
    std::vector<std::vector<double>> points;
    std::vector<double> scores;
    for (const size_t index : order) {
      scores.push_back(
          -normal_quantile((static_cast<double>(points.size()) + 0.5) / static_cast<double>(order.size())));
      points.push_back(position_of(candidates[index].genome, search_));
    }
    // Those that wait for their first trial count as middling, or a whole generation would try the same idea.
    for (const Candidate& candidate : candidates) {
      if (!candidate.errors.empty()) continue;
      scores.push_back(0);
      points.push_back(position_of(candidate.genome, search_));
    }
    return {std::move(points), scores};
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
    hold_final(standings_, search_, std::min(budget_ - trials_.work(), share_for_final * budget_), trials_, course_);
    course_.candidates = candidates.size();
    course_.diverged = std::ranges::count_if(candidates, &Candidate::diverged);
    return std::move(course_);
  }

  const SearchSettings& search_;
  Trials& trials_;
  const Judge& judge_;
  Operators genes_;
  const std::vector<Genome>& starts_;
  Random random_;
  double budget_;
  Standings standings_;
  size_t generation_ = 0;
  /// The trials of the coming round, the candidate of each, and their work.
  std::vector<Trial> round_;
  std::vector<size_t> owners_;
  double planned_ = 0;
  Course course_;
};

}  // namespace

Course halving_search(const Settings& settings, const std::vector<Genome>& starts, Trials& trials) {
  return HalvingSearch(settings, starts, trials).run();
}

}  // namespace eofcast::search
