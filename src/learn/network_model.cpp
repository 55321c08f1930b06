#include "learn/network_model.hpp"

#include <algorithm>
#include <array>

#include "core/archive_list.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "learn/network_setup.hpp"

namespace eofcast {
namespace {

/// Early stopping compares one network with itself on the same examples, so this many tell which is the better.
constexpr size_t watched_examples = 6000;

/// Trains networks on the examples of one training period.
class Trainer {
 public:
  Trainer(const Framing& framing, const TrainingSet& training, nn::TrainOptions options)
      : training_(training),
        shape_(framing.design().shape(training.frame)),
        examples_(framing.examples(training)),
        options_(std::move(options)) {
    options_.share_batches = examples_->sites > 1;
  }

  Weights fit_regression() const {
    return fit_shared_regression(*examples_, shape_, training_.random.fork("regression"));
  }

  nn::Network train(nn::Network network, const Weights& regression, std::optional<int> watched, Random random) const {
    const std::vector<size_t> rows = rows_of(*examples_);
    const size_t held = watched ? std::min<size_t>(*watched, rows.size() / 2) : rows.size() / 6;
    const size_t gap = std::min(shape_.leads, rows.size() / 6);
    if (options_.patience == 0 || held < 2)
      return run(std::move(network), samples(rows, regression), nullptr, options_, random).network;

    const ExampleSamples early = samples({rows.data(), rows.data() + rows.size() - held - gap}, regression);
    const ExampleSamples late =
        samples({rows.data() + rows.size() - held, rows.data() + rows.size()}, regression, watched_examples);
    nn::Trained trained = run(std::move(network), early, &late, options_, random);
    if (trained.best_epoch == 0) return std::move(trained.network);
    return settle(std::move(trained.network), regression, (trained.best_epoch + 4) / 5, random);
  }

  /// Gentle training on every example, which keeps what the network knows.
  nn::Network settle(nn::Network network, const Weights& regression, size_t epochs, Random random) const {
    nn::TrainOptions gentle = options_;
    gentle.learning_rate /= 4;
    gentle.anneal = true;
    gentle.epochs = epochs;
    gentle.patience = 0;
    return run(std::move(network), samples(rows_of(*examples_), regression), nullptr, gentle, random.fork("settle"))
        .network;
  }

 private:
  ExampleSamples samples(std::vector<size_t> rows, const Weights& regression,
                         size_t most = static_cast<size_t>(-1)) const {
    return {*examples_, std::move(rows), {most, regression.empty() ? nullptr : &regression}};
  }

  nn::Trained run(nn::Network network, const ExampleSamples& examples, const ExampleSamples* validation,
                  nn::TrainOptions options, Random random) const {
    if (options.samples_per_epoch >= examples.size()) options.samples_per_epoch = 0;
    nn::Trained trained = nn::train(std::move(network), examples, validation, options, random, training_.monitor);
    if (trained.diverged && validation == nullptr)
      throw Diverged("training diverged at a learning rate of {}; lower model.learning_rate", options_.learning_rate);
    return trained;
  }

  const TrainingSet& training_;
  ExampleShape shape_;
  std::unique_ptr<Examples> examples_;
  nn::TrainOptions options_;
};

struct NetworkModel final : Model {
  explicit NetworkModel(Framing fitted) : framing(std::move(fitted)) {}

  Framing framing;
  nn::TrainOptions options;
  /// What the networks add to; empty for none.
  Weights regression;
  /// None if the data never vary, and so have no modes.
  std::vector<nn::Network> members;

  Matrix<float> forecast(const Frame& frame, const History& history) const override {
    return framing.forecast(frame, history, [&](size_t /*first_site*/, View<float> inputs, View<float> outputs) {
      for (size_t i = 0; i < inputs.rows(); ++i) {
        std::ranges::fill(outputs.row(i), 0);
        if (!regression.empty()) add_prediction(regression, inputs.row(i), 1, outputs.row(i));
      }
      Matrix<float> one(outputs.rows(), outputs.columns());
      for (const nn::Network& member : members) {
        member.predict(inputs, one);
        for (size_t i = 0; i < one.rows(); ++i)
          add_scaled(outputs.row(i), 1 / static_cast<float>(members.size()), one.row(i));
      }
    });
  }

  size_t lookback() const override { return framing.design().lookback(); }
  const ModalBasis* basis() const override { return framing.design().basis(); }

  std::string description() const override {
    if (members.empty()) return "no network, as the data do not vary";
    constexpr std::array names{"LSTM", "RNN", "TCN", "MLP"};
    const nn::Architecture& architecture = members.front().architecture;
    return fmt::format("{} of {} in {}{}", counted(members.size(), names[static_cast<size_t>(architecture.kind)]),
                       counted(architecture.parameter_count(), "parameter"), framing.design().description(),
                       regression.empty() ? "" : ", on top of a linear regression");
  }

  bool trains_on() const override { return true; }

  ModelPointer trained_on(const TrainingSet& training) const override {
    auto model = std::make_shared<NetworkModel>(*this);
    const Trainer trainer(framing, training, options);
    const size_t epochs = std::clamp<size_t>(options.epochs / 20, 2, 20);
    parallel_for(members.size(), [&](size_t i) {
      model->members[i] = trainer.settle(members[i], regression, epochs, training.random.fork("update").fork(i));
    });
    return model;
  }

  Archive save() const override {
    Archive archive;
    archive.put_child("framing", framing.save());
    archive.put_child("training", save_train_options(options));
    archive.put("regression", regression);
    put_list(archive, "members", members, &nn::Network::save);
    return archive;
  }
};

}  // namespace

ModelPointer fit_network_model(const Learner& learner, const TrainingSet& training) {
  return fit_framed_network(learner, training, Framing::fit(learner, training));
}

ModelPointer fit_framed_network(const Learner& learner, const TrainingSet& training, Framing framing) {
  const ModelSettings& settings = learner.settings;
  auto model = std::make_shared<NetworkModel>(std::move(framing));
  model->options = train_options_of(settings);
  const ExampleShape shape = model->framing.design().shape(training.frame);
  if (shape.output_size() == 0) return model;

  nn::TrainOptions options = model->options;
  // The last spell adds up to a fifth to the epochs.
  const double share = 1 / (1.25 * static_cast<double>(options.epochs + 1) * settings.members.value());
  if (learner.on_progress) options.after_epoch = [&] { learner.on_progress(share); };
  const Trainer trainer(model->framing, training, options);
  if (learner.after_regression) model->regression = trainer.fit_regression();
  model->members.resize(settings.members.value());
  parallel_for(model->members.size(), [&](size_t i) {
    const Random random = training.random.fork(learner.name).fork(i);
    // A network that predicts a change starts from "no change", which early stopping can then fall back on.
    nn::Network start =
        nn::Network::initial(architecture_of(settings, shape), random.fork("weights"), settings.predict_change.value());
    model->members[i] = trainer.train(std::move(start), model->regression, settings.validation_steps, random);
  });
  return model;
}

ModelPointer load_network_model(const Archive& archive) {
  auto model = std::make_shared<NetworkModel>(Framing::load(archive.child("framing")));
  model->options = load_train_options(archive.child("training"));
  model->regression = archive.get<Weights>("regression");
  model->members = load_list(archive, "members", nn::Network::load);
  return model;
}

}  // namespace eofcast
