#include "learn/network_setup.hpp"

#include <algorithm>
#include <initializer_list>

namespace eofcast {
namespace {

/// The names are in the order of the enumeration.
template <class Enum>
Enum named(const std::string& name, std::initializer_list<std::string_view> names) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

}  // namespace

nn::Architecture architecture_of(const ModelSettings& settings, const ExampleShape& shape) {
  nn::Architecture architecture{
      .kind = named<nn::Kind>(settings.kind, {"lstm", "rnn", "tcn", "mlp"}),
      .window = shape.window,
      .inputs = shape.inputs,
      .statics = shape.statics,
      .outputs = shape.output_size(),
      .widths = {settings.widths.begin(), settings.widths.end()},
      .block = static_cast<nn::Block>(settings.block_type),
      .activation = named<nn::Activation>(settings.activation, {"tanh", "relu", "leaky-relu", "smooth-relu"}),
      .initialiser = named<nn::Initialiser>(settings.initialiser, {"uniform", "glorot-normal", "normal"})};
  if (architecture.widths.empty()) {
    const int count = settings.block_type == 0 ? settings.layers.value() : settings.blocks.value() + 2;
    architecture.widths.assign(count, settings.units.value());
  }
  return architecture;
}

nn::TrainOptions train_options_of(const ModelSettings& settings) {
  return {.optimiser = named<nn::Optimiser>(settings.optimiser, {"adam", "rmsprop", "sgd", "adadelta", "adamax"}),
          .learning_rate = settings.learning_rate.value(),
          .anneal = settings.anneal.value(),
          .weight_decay = settings.weight_decay.value(),
          .clip = settings.clip.value(),
          .batch = static_cast<size_t>(settings.batch.value()),
          .epochs = static_cast<size_t>(settings.epochs.value()),
          .samples_per_epoch = static_cast<size_t>(settings.epoch_cases.value()),
          .patience = static_cast<size_t>(settings.patience.value()),
          .dropout = settings.dropout.value_or(0)};
}

Archive save_train_options(const nn::TrainOptions& options) {
  Archive archive;
  archive.put_count("optimiser", static_cast<size_t>(options.optimiser));
  archive.put("learning_rate", options.learning_rate);
  archive.put_flag("anneal", options.anneal);
  archive.put("weight_decay", options.weight_decay);
  archive.put("clip", options.clip);
  archive.put_count("batch", options.batch);
  archive.put_count("epochs", options.epochs);
  archive.put_count("samples_per_epoch", options.samples_per_epoch);
  archive.put_count("patience", options.patience);
  archive.put("dropout", options.dropout);
  return archive;
}

nn::TrainOptions load_train_options(const Archive& archive) {
  return {.optimiser = static_cast<nn::Optimiser>(archive.count("optimiser")),
          .learning_rate = archive.get<double>("learning_rate"),
          .anneal = archive.flag("anneal"),
          .weight_decay = archive.get<double>("weight_decay"),
          .clip = archive.get<double>("clip"),
          .batch = archive.count("batch"),
          .epochs = archive.count("epochs"),
          .samples_per_epoch = archive.count("samples_per_epoch"),
          .patience = archive.count("patience"),
          .dropout = archive.has("dropout") ? archive.get<double>("dropout") : 0};
}

ExampleSamples::ExampleSamples(const Examples& examples, std::vector<size_t> rows, const Options& options)
    : examples_(examples),
      rows_(std::move(rows)),
      sites_(examples.sites * (options.shifted ? examples.shifts : 1)),
      size_(std::min(options.most, rows_.size() * sites_)),
      steps_(options.rollout),
      regression_(options.regression) {}

float ExampleSamples::fill(size_t index, std::span<float> input, std::span<float> target) const {
  size_t row = index / sites_, site = index % sites_;
  if (size_ < rows_.size() * sites_) {
    row = index * rows_.size() / size_;
    site = Random(index).below(sites_);
  }
  const float weight = examples_.fill(rows_[row], site, input, target);
  const size_t inputs = input.size() / steps_, outputs = target.size() / steps_;
  for (size_t step = 0; regression_ != nullptr && step < steps_; ++step)
    add_prediction(*regression_, input.subspan(step * inputs, inputs), -1, target.subspan(step * outputs, outputs));
  return weight;
}

}  // namespace eofcast
