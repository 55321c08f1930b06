#include "study/search/standings.hpp"

#include <algorithm>
#include <span>

#include "evolve/selection.hpp"

namespace eofcast::search {
namespace {

using std::size_t;

/// What twice the cost must take off the logarithm of the mean squared error, to rank higher. Where longer training is
/// simply better, the final will train on, and a candidate gains nothing by doing so itself.
constexpr double price_of_doubling = 0.002, price_if_longer_is_better = 0.05;

/// The fittest `count`, or as many as have a finite fitness.
std::vector<size_t> fittest(std::span<const double> fitness, size_t count) {
  std::vector<size_t> order = evolve::ranking(fitness);
  order.resize(std::min(count, order.size()));
  std::erase_if(order, [&](size_t index) { return !std::isfinite(fitness[index]); });
  return order;
}

}  // namespace

size_t Standings::add(Genome genome, double cost) {
  genomes_.insert(genome);
  candidates_.push_back({std::move(genome), cost});
  return candidates_.size() - 1;
}

std::vector<double> Standings::changes() const {
  std::vector<double> medians(folds_);
  for (size_t fold = 1; fold < folds_; ++fold) {
    std::vector<double> all;
    for (const Candidate& candidate : candidates_)
      if (fold < candidate.errors.size() && !candidate.diverged())
        all.push_back(log_error(candidate.errors[fold]) - log_error(candidate.errors[fold - 1]));
    std::ranges::sort(all);
    if (!all.empty()) medians[fold] = all[all.size() / 2];
  }
  return medians;
}

bool Standings::longer_is_better() const {
  constexpr double share_left = 0.7;
  const auto last_error = [&](const Candidate& one) {
    return one.errors.size() == folds_ && !one.diverged() ? one.errors.back() : HUGE_VAL;
  };
  const auto best = std::ranges::min_element(candidates_, {}, last_error);
  if (folds_ < 2 || best == candidates_.end() || std::isinf(last_error(*best))) return false;
  return std::ranges::adjacent_find(best->errors, [&](double before, double after) {
           return after > share_left * before;
         }) == best->errors.end();
}

std::vector<double> Standings::fitness(size_t least, size_t folds) const {
  const std::vector<double> steps = changes();
  const double price = longer_is_better() ? price_if_longer_is_better : price_of_doubling;
  std::vector<double> all(candidates_.size(), -HUGE_VAL);
  for (size_t i = 0; i < all.size(); ++i) {
    const Candidate& candidate = candidates_[i];
    if (candidate.errors.size() < least || candidate.diverged()) continue;
    double sum = 0, weights = 0, level = 0;
    for (size_t fold = 0; fold < std::min(folds, candidate.errors.size()); ++fold) {
      // A later fold has the more training, and so is the more like the winner's own fit.
      const auto weight = static_cast<double>(fold + 1);
      level += steps[fold];
      sum += weight * (log_error(candidate.errors[fold]) - level);
      weights += weight;
    }
    all[i] = -sum / weights - price * std::log2(candidate.cost);
  }
  return all;
}

std::vector<size_t> Standings::promotions() const {
  std::vector<size_t> promoted;
  for (size_t passed = folds_ - 1; passed > 0; --passed) {
    const size_t rivals =
        std::ranges::count_if(candidates_, [&](const Candidate& one) { return one.errors.size() >= passed; });
    for (const size_t index : fittest(fitness(passed, passed), (rivals + reduction - 1) / reduction))
      if (candidates_[index].errors.size() == passed) promoted.push_back(index);
  }
  return promoted;
}

std::vector<size_t> Standings::leaders(size_t count) const { return fittest(fitness(1, folds_), count); }

std::vector<size_t> Standings::finishers(size_t count) const { return fittest(fitness(folds_, folds_), count); }

}  // namespace eofcast::search
