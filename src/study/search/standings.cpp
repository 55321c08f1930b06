#include "study/search/standings.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "evolve/selection.hpp"

namespace eofcast::search {
namespace {

using std::size_t;

/// Two values of the RMSE tie if they differ by less than this share.
constexpr double tie = 0.002;
/// To rank higher, a network of twice the cost must lower the RMSE by this share.
constexpr double price_of_doubling = 0.001;

double root_mean(std::span<const double> errors) {
  return std::sqrt(std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size()));
}

double fitness_of(std::span<const double> errors, double cost) {
  return -root_mean(errors) * std::pow(1 + price_of_doubling, std::log2(cost));
}

/// The fittest `count`, or as many as have a finite fitness.
std::vector<size_t> fittest(std::span<const double> fitness, size_t count) {
  std::vector<size_t> order = evolve::ranking(fitness);
  order.resize(std::min(count, order.size()));
  std::erase_if(order, [&](size_t index) { return !std::isfinite(fitness[index]); });
  return order;
}

}  // namespace

double Candidate::rmse() const { return root_mean(errors); }

size_t Standings::add(Genome genome, double cost) {
  genomes_.insert(genome);
  candidates_.push_back({std::move(genome), cost});
  return candidates_.size() - 1;
}

std::vector<size_t> Standings::promotions() const {
  std::vector<size_t> promoted;
  for (size_t passed = folds_ - 1; passed > 0; --passed) {
    std::vector<double> fitness(candidates_.size(), -HUGE_VAL);
    size_t rivals = 0;
    for (size_t i = 0; i < candidates_.size(); ++i) {
      if (candidates_[i].errors.size() < passed) continue;
      fitness[i] = fitness_of(std::span(candidates_[i].errors).first(passed), candidates_[i].cost);
      ++rivals;
      // One that diverged later must not hold a place.
      if (std::isinf(candidates_[i].rmse())) fitness[i] = -HUGE_VAL;
    }
    for (const size_t index : fittest(fitness, (rivals + reduction - 1) / reduction))
      if (candidates_[index].errors.size() == passed) promoted.push_back(index);
  }
  return promoted;
}

std::vector<double> Standings::median_errors() const {
  std::vector<double> medians(folds_);
  for (size_t fold = 0; fold < folds_; ++fold) {
    std::vector<double> errors;
    for (const Candidate& candidate : candidates_)
      if (fold < candidate.errors.size() && std::isfinite(candidate.errors[fold]))
        errors.push_back(candidate.errors[fold]);
    std::ranges::sort(errors);
    if (!errors.empty()) medians[fold] = errors[errors.size() / 2];
  }
  return medians;
}

std::vector<size_t> Standings::leaders(size_t count) const {
  const std::vector<double> medians = median_errors();
  std::vector<double> fitness;
  for (const Candidate& candidate : candidates_) {
    std::vector<double> errors = medians;
    std::ranges::copy(candidate.errors, errors.begin());
    fitness.push_back(fitness_of(errors, candidate.cost));
  }
  return fittest(fitness, count);
}

std::optional<size_t> Standings::winner() const {
  std::vector<double> errors;
  errors.reserve(candidates_.size());
  for (const Candidate& candidate : candidates_)
    errors.push_back(candidate.errors.size() == folds_ ? candidate.rmse() : HUGE_VAL);
  const double bar = std::min(std::ranges::min(errors) * (1 + tie), errors.front());
  const auto rank = [&](size_t index) { return std::pair(candidates_[index].cost, errors[index]); };
  std::optional<size_t> best;
  for (size_t i = 0; i < errors.size(); ++i)
    if (std::isfinite(errors[i]) && errors[i] <= bar && (!best || rank(i) < rank(*best))) best = i;
  return best;
}

}  // namespace eofcast::search
