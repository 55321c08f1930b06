// The evolved network's control: one of fixed shape, trained by back-propagation alone.
#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "learn/network_setup.hpp"
#include "learn/seasonal/regressor.hpp"
#include "nn/train.hpp"

namespace eofcast::seasonal {
namespace {

class PlainNetwork final : public Regressor {
 public:
  explicit PlainNetwork(nn::Network network) : network_(std::move(network)) {}

  double predict(std::span<const double> inputs) const override {
    require_intact(inputs.size() == network_.architecture.sample_size() && network_.architecture.outputs == 1);
    const std::vector<float> sample(inputs.begin(), inputs.end());
    float output = 0;
    network_.predict({sample.data(), 1, sample.size()}, {&output, 1, 1});
    return output;
  }

  Archive save() const override { return network_.save(); }

 private:
  nn::Network network_;
};

class Years final : public nn::Samples {
 public:
  Years(const Sample& sample, size_t first, size_t count) : sample_(sample), first_(first), count_(count) {}

  size_t size() const override { return count_; }
  float fill(size_t index, std::span<float> input, std::span<float> target) const override {
    std::ranges::copy(sample_.inputs.row(first_ + index), input.begin());
    target[0] = static_cast<float>(sample_.outputs[first_ + index]);
    return 1;
  }

 private:
  const Sample& sample_;
  size_t first_, count_;
};

/// One hidden layer as wide as the input, like the evolved networks that win.
ModelSettings with_defaults(ModelSettings settings, size_t inputs) {
  settings.block_type = 0;
  settings.layers = settings.layers.value_or(1);
  settings.units = settings.units.value_or(inputs);
  if (settings.activation.empty()) settings.activation = "tanh";
  if (settings.initialiser.empty()) settings.initialiser = "glorot-normal";
  if (settings.optimiser.empty()) settings.optimiser = "adam";
  settings.learning_rate = settings.learning_rate.value_or(0.01);
  settings.anneal = settings.anneal.value_or(false);
  settings.weight_decay = settings.weight_decay.value_or(0);
  settings.clip = settings.clip.value_or(1);
  settings.batch = settings.batch.value_or(16);
  settings.epochs = settings.epochs.value_or(300);
  settings.epoch_cases = settings.epoch_cases.value_or(0);
  settings.patience = settings.patience.value_or(30);
  return settings;
}

Curve loss_curve(std::string name, const std::vector<double>& loss) {
  Curve curve{std::move(name), std::vector<double>(loss.size()), loss};
  std::iota(curve.x.begin(), curve.x.end(), 1);
  return curve;
}

Exhibit training_exhibit(const nn::Trained& trained, const Sample& sample) {
  Chart chart{"Epoch", "Mean squared error", {loss_curve("years trained on", trained.training_loss)}};
  if (!trained.validation_loss.empty()) chart.curves.push_back(loss_curve("years stopped on", trained.validation_loss));
  return {"Network for " + sample.name,
          fmt::format("It has {} weights, those of epoch {}. Climatology's error is about 1.",
                      trained.network.parameters.size(), trained.best_epoch),
          std::move(chart)};
}

}  // namespace

RegressorPointer fit_plain_network(const Sample& sample, const FitContext& context) {
  const ModelSettings settings = with_defaults(context.model, sample.inputs.columns());
  const nn::Architecture architecture = architecture_of(settings, {.inputs = sample.inputs.columns()});
  const nn::TrainOptions options = train_options_of(settings);
  const size_t years =
      options.patience > 0 ? sample.years_before_latest(context.seasonal.choosing_share) : sample.years();
  const Years fitting(sample, 0, years), stopping(sample, years, sample.years() - years);
  nn::Trained trained =
      nn::train(nn::Network::initial(architecture, context.random.fork("weights"), true), fitting,
                options.patience > 0 ? &stopping : nullptr, options, context.random.fork("order"), context.monitor);
  if (context.exhibits) context.exhibits->push_back(training_exhibit(trained, sample));
  return std::make_shared<PlainNetwork>(std::move(trained.network));
}

RegressorPointer load_plain_network(const Archive& archive) {
  return std::make_shared<PlainNetwork>(nn::Network::load(archive));
}

}  // namespace eofcast::seasonal
