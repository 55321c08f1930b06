#include "learn/pretrained/cross_training.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "learn/network_setup.hpp"
#include "learn/pretrained/fold_regression.hpp"
#include "transform/pod.hpp"

namespace eofcast::pretrained {
namespace {

/// Each batch is from one run.
void for_each_batch(std::span<const Example> examples, Monitor& monitor,
                    const std::function<void(size_t first, std::span<const Example>)>& work) {
  constexpr size_t largest = 4096;
  for (size_t first = 0, end = 0; first < examples.size(); first = end) {
    monitor.check();
    while (end < std::min(examples.size(), first + largest) && examples[end].track == examples[first].track) ++end;
    work(first, examples.subspan(first, end - first));
  }
}

Matrix<float> leading_directions(const InputLayout& layout, const std::vector<std::vector<Example>>& folds,
                                 double error) {
  // Beyond these, what a network could add is lost in the noise.
  constexpr size_t most_directions = 32, sampled_in_fold = 400;
  std::vector<Example> sample;
  for (const std::vector<Example>& fold : folds)
    for (const size_t pick : spread_over(0, fold.size(), sampled_in_fold)) sample.push_back(fold[pick]);
  const Matrix<float> outcomes = layout.outcomes(sample);
  Matrix<float> directions =
      Pod::fit(outcomes, std::vector(outcomes.columns(), 1.0), {.modes = most_directions}).modes();
  for (float& value : directions.flat())
    value *= static_cast<float>(std::sqrt(error / static_cast<double>(directions.rows())));
  return directions;
}

nn::Architecture architecture_for(const Dynamics& dynamics, const ModelSettings& settings) {
  const InputLayout& layout = dynamics.layout;
  const size_t all = layout.amounts() + layout.conditions();
  const ExampleShape shape =
      layout.window == 0 ? ExampleShape{1, all, 0, 1, dynamics.directions.rows()}
                         : ExampleShape{layout.spells(), layout.channels(), all - layout.spells() * layout.channels(),
                                        1, dynamics.directions.rows()};
  return architecture_of(settings, shape);
}

/// What the regression leaves of one run's examples, less what adapting to that run would mend. A network would
/// otherwise spend itself on telling the climate models apart, which is of no use in the real world.
Matrix<float> left_for_networks(const Dynamics& dynamics, const Matrix<float>& slopes,
                                std::span<const Example> examples) {
  // Near what the held-out runs choose for adapting.
  constexpr double penalty = 1500;
  const Matrix<float> inputs = dynamics.layout.inputs(examples);
  Matrix<float> left = dynamics.along_directions(dynamics.layout.outcomes(examples));
  linalg::multiply_into(left, dynamics.terms(inputs), slopes, {.scale = -1, .keep = 1});
  const View<const float> amounts = inputs.view().column_range(0, dynamics.layout.amounts());
  const auto precise = [](const Matrix<float>& sums) { return Matrix<double>::copy_of(sums.view()); };
  const Matrix<double> own = ridge_slopes(precise(linalg::gram(amounts)),
                                          precise(linalg::multiply(amounts, left, {.transpose_a = true})), penalty);
  linalg::multiply_into(left, amounts, Matrix<float>::copy_of(own.view()), {.scale = -1, .keep = 1});
  return left;
}

/// A network for what the regression of `dynamics` leaves.
nn::Network train_member(const Dynamics& dynamics, const std::vector<std::vector<Example>>& folds, size_t held_out,
                         float input_noise, const ModelSettings& settings, Random random, Monitor& monitor) {
  // An epoch goes through few examples several times, and through many once at most.
  constexpr size_t repeats = 8, short_epoch = 20'000, longest_epoch = 200'000;
  const InputLayout& layout = dynamics.layout;
  std::vector<Example> examples;
  for (size_t turn = 1; turn <= folds.size(); ++turn)
    std::ranges::copy(folds[(held_out + turn) % folds.size()], std::back_inserter(examples));
  const size_t learnt = examples.size() - folds[held_out].size();
  const Matrix<float> slopes = dynamics.along_directions(dynamics.slopes);
  Matrix<float> targets(examples.size(), slopes.columns());
  for_each_batch(examples, monitor, [&](size_t first, std::span<const Example> batch) {
    std::ranges::copy(left_for_networks(dynamics, slopes, batch).flat(), targets.row(first).begin());
  });
  const NoisyExamples training(layout, std::span(examples).first(learnt), targets, input_noise);
  const NoisyExamples watched(layout, std::span(examples).subspan(learnt),
                              targets.view().row_range(learnt, examples.size() - learnt), 0);
  nn::TrainOptions options = train_options_of(settings);
  if (options.samples_per_epoch == 0)
    options.samples_per_epoch = std::clamp(learnt, std::min(repeats * learnt, short_epoch), longest_epoch);
  options.after_epoch = [&] { monitor.advance(1 / static_cast<double>(options.epochs)); };
  const nn::Network start = nn::Network::initial(architecture_for(dynamics, settings), random.fork("weights"), true);
  return nn::train(start, training, &watched, options, random, monitor).network;
}

}  // namespace

CrossTrained cross_train(const InputLayout& layout, const std::vector<std::vector<Example>>& folds,
                         const ModelSettings& settings, Random random, Monitor& monitor) {
  CrossTrained result{{.layout = layout, .network_share = std::vector<float>(layout.leads, 1)}};
  Dynamics& whole = result.whole;
  std::vector<Products> products(folds.size());
  parallel_for(folds.size(), [&](size_t fold) {
    for_each_batch(folds[fold], monitor, [&](size_t /*first*/, std::span<const Example> batch) {
      products[fold].add(whole.terms(layout.inputs(batch)), layout.outcomes(batch));
    });
  });
  const FoldRegression regression(layout, std::move(products), monitor);
  whole.slopes = regression.slopes();
  monitor.advance(1);

  const double error = regression.error();
  if (settings.members && error > 0) whole.directions = leading_directions(layout, folds, error);
  const size_t members = whole.directions.empty() ? 0 : settings.members.value_or(0);
  result.without.assign(members == 0 ? folds.size() : std::min(members, folds.size()), whole);
  for (size_t fold = 0; fold < result.without.size(); ++fold) result.without[fold].slopes = regression.slopes(fold);
  // In units of the leading input's deviation. Where little is left to forecast, the details are what counts.
  constexpr double most_noise = 0.25;
  const auto input_noise = static_cast<float>(most_noise * std::sqrt(error / regression.variance()));
  whole.networks.resize(members);
  parallel_for(members, [&](size_t member) {
    const size_t fold = member % folds.size();
    whole.networks[member] =
        train_member(result.without[fold], folds, fold, input_noise, settings, random.fork(member), monitor);
  });
  for (size_t member = 0; member < members; ++member)
    result.without[member % folds.size()].networks.push_back(whole.networks[member]);
  return result;
}

}  // namespace eofcast::pretrained
