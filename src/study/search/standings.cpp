#include "study/search/standings.hpp"

#include <algorithm>
#include <numbers>

#include "evolve/selection.hpp"

namespace eofcast::search {
namespace {

using std::size_t;

/// What twice the cost must take off the logarithm of the mean squared error, to rank higher.
constexpr double price_of_doubling = 0.002;

/// In the same logarithm: twice the error is more than luck or further training makes up.
constexpr double far_behind = std::numbers::ln2;

/// On its first folds. Lower is better.
double handicap(const Candidate& candidate, size_t folds) {
  double sum = 0, weights = 0;
  for (size_t fold = 0; fold < folds; ++fold) {
    // A later fold has the more training, and so is the more like the winner's own fit.
    const auto weight = static_cast<double>(fold + 1);
    sum += weight * log_error(candidate.errors[fold]);
    weights += weight;
  }
  return sum / weights + price_of_doubling * std::log2(candidate.cost);
}

/// Infinite if it has diverged, or has had no trial.
double lag(const Candidate& candidate, const Candidate* champion) {
  if (candidate.errors.empty() || candidate.diverged()) return HUGE_VAL;
  const size_t folds = std::min(candidate.errors.size(), champion->errors.size());
  return handicap(candidate, folds) - handicap(*champion, folds);
}

/// The indices of the finite values, the least first.
std::vector<size_t> least_first(std::vector<double> values) {
  for (double& value : values) value = -value;
  std::vector<size_t> order = evolve::ranking(values);
  std::erase_if(order, [&](size_t index) { return !std::isfinite(values[index]); });
  return order;
}

std::vector<size_t> first_of(std::vector<size_t> order, size_t count) {
  order.resize(std::min(count, order.size()));
  return order;
}

}  // namespace

size_t Standings::add(Genome genome, double cost) {
  genomes_.insert(genome);
  candidates_.push_back({std::move(genome), cost});
  return candidates_.size() - 1;
}

const Candidate* Standings::still_gaining() const {
  constexpr double share_left = 0.7;
  const auto last_error = [&](const Candidate& one) {
    return one.errors.size() == folds_ && !one.diverged() ? one.errors.back() : HUGE_VAL;
  };
  const auto best = std::ranges::min_element(candidates_, {}, last_error);
  if (folds_ < 2 || best == candidates_.end() || std::isinf(last_error(*best))) return nullptr;
  const std::vector<double>& errors = best->errors;
  const bool falls = std::ranges::adjacent_find(errors, std::less_equal()) == errors.end();
  return falls && errors.back() <= std::pow(share_left, folds_ - 1) * errors.front() ? &*best : nullptr;
}

std::vector<size_t> Standings::ranked_on(size_t folds) const {
  std::vector<double> handicaps;
  for (const Candidate& one : candidates_)
    handicaps.push_back(one.errors.size() < folds || one.diverged() ? HUGE_VAL : handicap(one, folds));
  return least_first(std::move(handicaps));
}

const Candidate* Standings::champion() const {
  const Candidate* best = nullptr;
  for (size_t folds = folds_; folds > 0; --folds) {
    const std::vector<size_t> order = ranked_on(folds);
    // A small lead in short training often does not last.
    if (!order.empty() && (best == nullptr || lag(candidates_[order.front()], best) <= -far_behind))
      best = &candidates_[order.front()];
  }
  return best;
}

std::vector<size_t> Standings::promotions() const {
  const Candidate* best = champion();
  std::vector<size_t> promoted;
  for (size_t passed = folds_ - 1; passed > 0; --passed) {
    const size_t rivals =
        std::ranges::count_if(candidates_, [&](const Candidate& one) { return one.errors.size() >= passed; });
    for (const size_t index : first_of(ranked_on(passed), (rivals + reduction - 1) / reduction))
      if (candidates_[index].errors.size() == passed && lag(candidates_[index], best) < far_behind)
        promoted.push_back(index);
  }
  return promoted;
}

std::vector<size_t> Standings::leaders(size_t count) const {
  const Candidate* best = champion();
  std::vector<double> lags;
  for (const Candidate& one : candidates_)
    lags.push_back(&one == best ? std::numeric_limits<double>::lowest() : lag(one, best));
  return first_of(least_first(std::move(lags)), count);
}

std::vector<size_t> Standings::contenders(size_t count) const {
  const Candidate* best = champion();
  std::vector<size_t> order = leaders(count);
  std::erase_if(order, [&](size_t index) { return lag(candidates_[index], best) >= far_behind; });
  return order;
}

std::vector<size_t> Standings::finishers(size_t count) const { return first_of(ranked_on(folds_), count); }

}  // namespace eofcast::search
