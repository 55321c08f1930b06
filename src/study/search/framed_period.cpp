#include "study/search/framed_period.hpp"

#include <algorithm>

#include "learn/network_setup.hpp"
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

TrainingSet FramedPeriod::training(Monitor& monitor) const {
  return {frame_, task_, {{rows_}, task_shape_.leads, Random(settings_.seed).fork("trial").fork(rows_)}, monitor};
}

Learner FramedPeriod::learner(const ModelSettings& model) const { return portfolio(model, {}, task_shape_).front(); }

nn::Architecture FramedPeriod::architecture(const ModelSettings& model) const {
  ExampleShape layout = shape();
  layout.window = *model.window;
  if (model.modes != settings_.model.modes) {
    const size_t modes = std::min({static_cast<size_t>(*model.modes), frame_.places(), rows_});
    layout.inputs = layout.inputs - layout.outputs_per_lead + modes;
    layout.outputs_per_lead = modes;
  }
  return architecture_of(model, layout);
}

double FramedPeriod::work(const ModelSettings& model, double steps) const {
  return steps * *model.batch * architecture(model).training_flops();
}

double FramedPeriod::steps_per_epoch(const ModelSettings& model, size_t rows) const {
  size_t examples = rows * (model.space == "cells" ? frame_.places() : 1);
  if (*model.epoch_cases > 0) examples = std::min<size_t>(examples, *model.epoch_cases);
  return std::ceil(static_cast<double>(examples) / *model.batch);
}

double FramedPeriod::speed(ModelSettings model) const {
  constexpr double probe_work = 1e9, fewest_steps = 4, most_steps = 100;
  model.window = settings_.model.window;
  model.modes = settings_.model.modes;
  Monitor silent;
  const TrainingSet period = training(silent);
  const std::unique_ptr<Examples> examples = framing_.examples(period);
  const double steps = std::clamp(std::ceil(probe_work / work(model, 1)), fewest_steps, most_steps);
  const nn::TrainOptions options{.batch = static_cast<size_t>(*model.batch),
                                 .epochs = 1,
                                 .samples_per_epoch = static_cast<size_t>(steps) * *model.batch};
  nn::train(nn::Network::initial(architecture(model), period.random), ExampleSamples(*examples, rows_of(*examples), {}),
            nullptr, options, period.random, silent);
  return work(model, steps) / silent.training_seconds();
}

}  // namespace eofcast::search
