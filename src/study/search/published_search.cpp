#include <algorithm>

#include "study/search/genes.hpp"
#include "study/search/strategy.hpp"

namespace eofcast::search {
namespace {

class PublishedSearch {
 public:
  PublishedSearch(const Settings& settings, const std::vector<Genome>& starts, Trials& trials)
      : search_(settings.search),
        trials_(trials),
        elites_(std::min<size_t>(elites_of(search_), *search_.population - 1)),
        genetic_(operators_of(settings, starts),
                 {.population = static_cast<size_t>(*search_.population),
                  .elites = elites_,
                  .tournament_size = static_cast<size_t>(*search_.tournament),
                  .mutation = search_.method == "random" ? 1 : *search_.mutation},
                 Random(settings.seed).fork("search")) {}

  Course run() && {
    const double newcomers = 1 + (*search_.generations - 1) * (1 - static_cast<double>(elites_) / *search_.population);
    trials_.expect(std::max(planned_work(), std::min(budget_of(search_), newcomers * planned_work())));
    do {
      run_generation();
    } while (std::ssize(course_.generations) < *search_.generations &&
             trials_.work() + planned_work() <= budget_of(search_));
    course_.candidates = errors_.size();
    course_.diverged = std::ranges::count_if(errors_, [](const auto& entry) { return std::isinf(entry.second); });
    return std::move(course_);
  }

 private:
  /// In the control, every child is replaced by a fresh draw.
  static Operators operators_of(const Settings& settings, const std::vector<Genome>& starts) {
    Operators operators = published_genes(settings.search, settings.model);
    if (settings.search.method == "random")
      operators.mutate = [draw = operators.draw](Genome& genome, Random& random) { genome = draw(random); };
    operators.draw = [draw = operators.draw, starts, drawn = size_t{0}](Random& random) mutable {
      return drawn < starts.size() ? starts[drawn++] : draw(random);
    };
    return operators;
  }

  /// Of the next generation's genomes that have not been tried.
  std::vector<Trial> next_trials() {
    std::vector<Trial> trials;
    std::set<Genome> listed;
    for (const Genome& genome : genetic_.ask()) {
      if (errors_.contains(genome) || !listed.insert(genome).second) continue;
      for (size_t fold = 0; fold < trials_.judge().folds(); ++fold) trials.push_back({genome, fold});
    }
    return trials;
  }

  double planned_work() {
    double work = 0;
    for (const Trial& trial : next_trials()) work += trials_.judge().planned_work(trial);
    return work;
  }

  void run_generation() {
    const std::vector<Trial> trials = next_trials();
    const std::vector<Result> results = trials_.run(trials);
    for (size_t i = 0; i < trials.size(); ++i)
      errors_[trials[i].genome] += results[i].error / static_cast<double>(trials_.judge().folds());
    std::vector<double> fitness;
    for (const Genome& genome : genetic_.ask()) fitness.push_back(-errors_.at(genome));
    genetic_.tell(fitness);

    std::vector<double>& shown = course_.generations.emplace_back();
    for (const double value : genetic_.fitness())
      if (std::isfinite(value)) shown.push_back(-value);
    if (-genetic_.best_fitness() < course_.error) {
      course_.error = -genetic_.best_fitness();
      course_.winner = genetic_.best();
    }
  }

  const SearchSettings& search_;
  Trials& trials_;
  size_t elites_;
  evolve::Genetic<Genome> genetic_;
  std::map<Genome, double> errors_;
  Course course_;
};

}  // namespace

Course published_search(const Settings& settings, const std::vector<Genome>& starts, Trials& trials) {
  return PublishedSearch(settings, starts, trials).run();
}

}  // namespace eofcast::search
