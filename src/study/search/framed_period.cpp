#include "study/search/framed_period.hpp"

#include <algorithm>

#include "learn/modal_shifts.hpp"
#include "study/plan.hpp"

namespace eofcast::search {

FramedPeriod::FramedPeriod(const Task& task, const Settings& settings, size_t rows, Monitor& monitor)
    : task_(task),
      settings_(settings),
      rows_(rows),
      task_shape_(shape_of(task, settings)),
      frame_(Frame::fit(task, {rows}, settings.transform)),
      framing_(fit_framing(monitor)) {}

Framing FramedPeriod::fit_framing(Monitor& monitor) const {
  return Framing::fit(learner(settings_.model), training(monitor));
}

TrainingSet FramedPeriod::training(Monitor& monitor, size_t repeat) const {
  return {frame_,
          task_,
          {{rows_}, task_shape_.leads, Random(settings_.seed).fork("trial").fork(rows_).fork(repeat)},
          monitor};
}

Learner FramedPeriod::learner(const ModelSettings& model) const { return portfolio(model, {}, task_shape_).front(); }

bool FramedPeriod::has_own_modes(const ModelSettings& model) const {
  const ModalBasis* basis = framing_.design().basis();
  if (basis == nullptr || model.modes == settings_.model.modes) return false;
  // If the recipe's own limit was not reached, a higher one changes nothing.
  const auto kept = static_cast<int>(basis->size());
  return *model.modes < kept || kept == settings_.model.modes;
}

Framing FramedPeriod::framing_for(const Learner& learner, const TrainingSet& training) const {
  return Framing::fit(learner, training, has_own_modes(learner.settings) ? nullptr : framing_.design().basis());
}

ExampleShape FramedPeriod::shape_for(const ModelSettings& model) const {
  ExampleShape layout = shape();
  layout.window = *model.window;
  layout.leads = model.strategy == "recursive" ? 1 : task_shape_.leads;
  if (has_own_modes(model)) {
    const size_t modes = std::min({static_cast<size_t>(*model.modes), frame_.places(), rows_});
    layout.inputs = layout.inputs - layout.outputs_per_lead + modes;
    layout.outputs_per_lead = modes;
  }
  return layout;
}

double FramedPeriod::work(const ModelSettings& model, double passes) const {
  // Cutting an example from the record takes about as long as this many operations of a network.
  constexpr double work_per_example = 30'000;
  return passes * (architecture(model).training_flops() + work_per_example);
}

double FramedPeriod::work_to_frame(const ModelSettings& model) const {
  // The POD takes about this many passes over the field. The regression solves its equations this often for each lead.
  constexpr double passes_for_modes = 1000, solutions = 50, most_regressed = 60'000;
  const auto values = static_cast<double>(rows_ * frame_.places());
  double work =
      has_own_modes(model) ? values * std::min(passes_for_modes, 4 * static_cast<double>(frame_.places())) : 0;
  if (!model.after_regression.value_or(false)) return work;
  const ExampleShape layout = shape_for(model);
  const auto inputs = static_cast<double>(layout.input_size());
  const double regressed =
      std::min(most_regressed, static_cast<double>(rows_ * (model.space == "cells" ? frame_.places() : 1)));
  work += 2 * regressed * inputs * (inputs + static_cast<double>(layout.output_size()));
  return work + solutions * static_cast<double>(layout.leads) * inputs * inputs * inputs;
}

size_t FramedPeriod::examples(const ModelSettings& model, size_t rows) const {
  if (model.space == "cells") return rows * frame_.places();
  return rows * (model.periodic.value_or(false) ? std::min(frame_.places(), most_shifts) : 1);
}

double FramedPeriod::speed() const {
  constexpr double probe_work = 4e9, fewest_steps = 4, most_steps = 400;
  const ModelSettings& model = settings_.model;
  Monitor silent;
  const TrainingSet period = training(silent);
  const std::unique_ptr<Examples> examples = framing_.examples(period);
  const double steps = std::clamp(std::ceil(probe_work / work(model, *model.batch)), fewest_steps, most_steps);
  const nn::TrainOptions options{.batch = static_cast<size_t>(*model.batch),
                                 .epochs = 1,
                                 .samples_per_epoch = static_cast<size_t>(steps) * *model.batch};
  nn::train(nn::Network::initial(architecture(model), period.random),
            ExampleSamples(*examples, rows_of(*examples), {.shifted = true}), nullptr, options, period.random, silent);
  return work(model, steps * *model.batch) / silent.training_seconds();
}

}  // namespace eofcast::search
