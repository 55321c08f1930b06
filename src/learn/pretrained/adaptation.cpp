#include "learn/pretrained/adaptation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast::pretrained {
namespace {

constexpr size_t adapting_folds = 5;
/// The first forbids any change. An example's leading input has a variance of 1, so a penalty is the number of examples
/// that it takes to move a slope halfway.
constexpr std::array penalties{1e12, 1e5, 3e4, 1e4, 3e3, 1e3, 300.0, 100.0, 30.0, 10.0, 1.0, 0.1};

Matrix<double> amounts_of(const InputLayout& layout, const Matrix<float>& inputs) {
  return Matrix<double>::copy_of(inputs.view().column_range(0, layout.amounts()));
}

/// The record's errors together with the held-out runs', each in units of its own least error.
AdaptationErrors::Choice choose(const AdaptationErrors& own, const AdaptationErrors& held_out, size_t lead,
                                double cases) {
  const AdaptationErrors::Choice advised = held_out.best(lead), found = own.best(lead);
  if (!(found.error > 0) || !(advised.error > 0)) return found.error > 0 ? found : advised;
  const double excess = own.at(advised.penalty, lead, advised.share) / found.error - 1;
  AdaptationErrors both = own;
  both.add(held_out, worth_of_held_out(std::sqrt(std::max(0.0, cases * excess))) / cases * found.error / advised.error);
  return both.best(lead);
}

/// Gentle training toward what the forecast still leaves, for as long as the latest quarter of the record gains.
void tune_networks(Dynamics& dynamics, const std::vector<Example>& examples, const Matrix<float>& inputs,
                   const AdaptOptions& options, Monitor& monitor) {
  constexpr size_t fewest_watched = 30;
  const InputLayout& layout = dynamics.layout;
  const size_t watched = examples.size() / 4, late = examples.size() - watched;
  if (dynamics.networks.empty() || watched < fewest_watched) return;
  const size_t early = std::ranges::count_if(
      examples, [&](const Example& example) { return example.row + layout.leads <= examples[late].row; });
  if (early < watched) return;
  Matrix<float> left = layout.outcomes(examples);
  add_scaled(left.flat(), -1, dynamics.forecast(inputs).flat());
  left = dynamics.along_directions(left);
  nn::TrainOptions gentle = options.training;
  gentle.learning_rate /= 10;
  gentle.anneal = false;
  gentle.batch = std::min<size_t>(gentle.batch, 64);
  gentle.samples_per_epoch = 0;
  gentle.epochs = 4 * options.training.epochs;
  gentle.patience = 3;
  parallel_for(dynamics.networks.size(), [&](size_t member) {
    nn::Network& network = dynamics.networks[member];
    Matrix<float> targets = dynamics.output_of(network, inputs);
    add_scaled(targets.flat(), 1, left.flat());
    const NoisyExamples learnt(layout, std::span(examples).first(early), targets, 0);
    const NoisyExamples judged(layout, std::span(examples).last(watched), targets.view().row_range(late, watched), 0);
    network = nn::train(network, learnt, &judged, gentle, options.random.fork(member), monitor).network;
  });
}

}  // namespace

AdaptationErrors AdaptationErrors::of(const InputLayout& layout, std::span<const Example> examples,
                                      const Matrix<float>& forecasts) {
  const size_t count = examples.size(), width = forecasts.columns();
  const Matrix<double> inputs = amounts_of(layout, layout.inputs(examples));
  // A ridge regression is linear in its targets, so one on the outcomes and one on the forecasts serve every share.
  const Matrix<float> outcomes = layout.outcomes(examples);
  Matrix<double> targets(count, 2 * width);
  for (size_t i = 0; i < count; ++i)
    std::ranges::copy(forecasts.row(i), std::ranges::copy(outcomes.row(i), targets.row(i).begin()).out);
  const Matrix<double> none(penalties.size(), layout.leads);
  AdaptationErrors errors{none, none, none};
  for (size_t fold = 0; fold < adapting_folds; ++fold) {
    const size_t first = fold * count / adapting_folds, size = (fold + 1) * count / adapting_folds - first;
    if (size == 0) continue;
    Matrix<double> others = inputs;
    for (size_t i = 0; i < count; ++i)
      if (examples[i].row + layout.leads > examples[first].row &&
          examples[i].row < examples[first + size - 1].row + layout.leads)
        std::ranges::fill(others.row(i), 0);
    const Matrix<double> gram = linalg::gram(others), cross = linalg::multiply(others, targets, {.transpose_a = true});
    const Matrix<double> held = linalg::transposed(inputs.view().row_range(first, size));
    parallel_for(penalties.size(), [&](size_t penalty) {
      auto left = Matrix<double>::copy_of(targets.view().row_range(first, size));
      linalg::multiply_into(left, ridge_slopes(gram, held, penalties[penalty]), cross,
                            {.transpose_a = true, .scale = -1, .keep = 1});
      for (size_t i = 0; i < size; ++i) {
        for (size_t column = 0; column < width; ++column) {
          const size_t lead = column / layout.outputs();
          errors.alone(penalty, lead) += left(i, column) * left(i, column);
          errors.cross(penalty, lead) += left(i, column) * left(i, width + column);
          errors.given(penalty, lead) += left(i, width + column) * left(i, width + column);
        }
      }
    });
  }
  return errors;
}

void AdaptationErrors::add(const AdaptationErrors& other, double weight) {
  for (const auto sums : {&AdaptationErrors::alone, &AdaptationErrors::cross, &AdaptationErrors::given}) {
    if ((this->*sums).empty()) this->*sums = Matrix<double>(other.alone.rows(), other.alone.columns());
    for (size_t i = 0; i < other.alone.flat().size(); ++i) (this->*sums).data()[i] += weight * (other.*sums).data()[i];
  }
}

double AdaptationErrors::at(size_t penalty, size_t lead, double share) const {
  return alone(penalty, lead) - 2 * share * cross(penalty, lead) + share * share * given(penalty, lead);
}

AdaptationErrors::Choice AdaptationErrors::best(size_t lead) const {
  Choice best{.error = HUGE_VAL};
  for (size_t penalty = 0; penalty < alone.rows(); ++penalty) {
    const double share =
        given(penalty, lead) > 0 ? std::clamp(cross(penalty, lead) / given(penalty, lead), 0.0, 1.0) : 0;
    if (const double error = at(penalty, lead, share); error < best.error) best = {penalty, share, error};
  }
  return best;
}

double AdaptationErrors::least_alone(size_t lead) const {
  double least = HUGE_VAL;
  for (size_t penalty = 0; penalty < alone.rows(); ++penalty) least = std::min(least, alone(penalty, lead));
  return least;
}

Archive AdaptationErrors::save() const {
  Archive archive;
  archive.put("alone", alone);
  archive.put("cross", cross);
  archive.put("given", given);
  return archive;
}

AdaptationErrors AdaptationErrors::load(const Archive& archive) {
  const auto sums = [&](const char* name) {
    const auto& values = archive.get<Matrix<double>>(name);
    require_intact(values.rows() == penalties.size() &&
                   values.columns() == archive.get<Matrix<double>>("alone").columns());
    return values;
  };
  return {sums("alone"), sums("cross"), sums("given")};
}

double worth_of_held_out(double standard_errors) {
  // Climate models differ from one another by about as much as this many cases can tell. Half of that worth is gone at
  // 2.4 standard errors, and nearly all at 5.
  constexpr double worth = 100, tolerance = 2;
  return worth * std::exp(-std::pow(standard_errors / tolerance, 2) / 2);
}

Adapted adapt(Dynamics dynamics, const Track& record, const AdaptOptions& options, Monitor& monitor) {
  const InputLayout& layout = dynamics.layout;
  const std::vector<Example> examples = examples_of(record, most_adapting_examples);
  std::vector<double> kept(layout.leads, 1);
  if (examples.size() < adapting_folds) return {std::move(dynamics), kept};
  const Matrix<float> inputs = layout.inputs(examples), forecasts = dynamics.forecast(inputs);
  const AdaptationErrors errors = AdaptationErrors::of(layout, examples, forecasts);
  const Matrix<double> amounts = amounts_of(layout, inputs), gram = linalg::gram(amounts);
  const Matrix<float> outcomes = layout.outcomes(examples);
  for (size_t lead = 0, width = layout.outputs(); lead < layout.leads; ++lead) {
    monitor.check();
    const double cases = options.series * static_cast<double>(record.issues.size()) / static_cast<double>(lead + 1);
    const AdaptationErrors::Choice choice = choose(errors, options.held_out, lead, cases);
    auto left = Matrix<double>::copy_of(outcomes.view().column_range(lead * width, width));
    for (size_t i = 0; i < left.rows(); ++i)
      for (size_t j = 0; j < width; ++j) left(i, j) -= choice.share * forecasts(i, lead * width + j);
    const Matrix<double> change =
        ridge_slopes(gram, linalg::multiply(amounts, left, {.transpose_a = true}), penalties[choice.penalty]);
    for (size_t term = 0; term < dynamics.slopes.rows(); ++term) {
      for (size_t j = 0; j < width; ++j) {
        float& slope = dynamics.slopes(term, lead * width + j);
        slope = static_cast<float>(choice.share * slope + (term < change.rows() ? change(term, j) : 0));
      }
    }
    dynamics.network_share[lead] *= static_cast<float>(choice.share);
    kept[lead] = choice.share;
  }
  tune_networks(dynamics, examples, inputs, options, monitor);
  return {std::move(dynamics), kept};
}

}  // namespace eofcast::pretrained
