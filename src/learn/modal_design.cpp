#include <algorithm>
#include <numbers>

#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "learn/damping.hpp"
#include "learn/design.hpp"
#include "learn/modal_basis.hpp"

namespace eofcast {
namespace {

/// What is known at one issue time, as coefficients of anomalies.
struct ModalState {
  /// `ahead` has the predictors that are known ahead, at each lead that the design predicts.
  View<const float> window, predictors, ahead;
  std::span<const float> baseline;
  /// One for each span, the baseline's included.
  std::vector<std::span<const float>> trailing;
  double phase = 0;
};

/// Inputs and targets are departures from the baseline at the issue time.
struct ModalDesign final : Design {
  ModalBasis modes;
  size_t window = 1;
  /// A recursive design predicts one step, and is run on its own output.
  bool recursive = false;
  ExtraInputs extra;
  /// Lead x mode: the share of today's departure that is taken as given, so that the learner predicts the change.
  Matrix<float> kept;

  size_t trailing_inputs(const Frame& frame) const {
    return extra.trailing_means ? frame.spans.size() - (frame.has_baseline ? 1 : 0) : 0;
  }

  ExampleShape shape(const Frame& frame) const override {
    return {.window = window,
            .inputs = modes.size() + frame.predictor_indices(),
            .statics = trailing_inputs(frame) * modes.size() + (extra.season ? 2 : 0) +
                       kept.rows() * frame.predictor_indices(true),
            .leads = kept.rows(),
            .outputs_per_lead = modes.size()};
  }

  void write_input(const Frame& frame, const ModalState& state, std::span<float> input) const {
    float* out = input.data();
    const auto write_departure = [&](std::span<const float> coefficients) {
      for (size_t mode = 0; mode < modes.size(); ++mode) *out++ = coefficients[mode] - state.baseline[mode];
    };
    for (size_t step = 0; step < window; ++step) {
      write_departure(state.window.row(step));
      out = std::ranges::copy(state.predictors.row(step), out).out;
    }
    for (size_t k = 0; k < trailing_inputs(frame); ++k) write_departure(state.trailing[k]);
    for (size_t lead = 0; lead < state.ahead.rows(); ++lead) out = std::ranges::copy(state.ahead.row(lead), out).out;
    if (!extra.season) return;
    *out++ = static_cast<float>(std::sin(2 * std::numbers::pi * state.phase));
    *out = static_cast<float>(std::cos(2 * std::numbers::pi * state.phase));
  }

  float given(const ModalState& state, size_t lead, size_t mode) const {
    return kept(lead, mode) * (state.window(window - 1, mode) - state.baseline[mode]);
  }

  std::unique_ptr<Examples> examples(const TrainingSet& training) const override;

  Matrix<float> forecast(const Frame& frame, const History& history, const Map& map) const override {
    // The known window, followed by the steps to come, through which the predictors keep their last values, unless
    // they are known ahead.
    const size_t leads = history.leads(), first = history.recent.rows() - window;
    Matrix<float> path(window + leads, modes.size()), predictors(window + leads, frame.predictor_indices());
    std::ranges::copy(modes.pod().encode(history.recent.view().row_range(first, window)).flat(), path.data());
    for (size_t step = 0; step < predictors.rows(); ++step)
      std::ranges::copy(history.predictors.indices.row(first + std::min(step, window - 1)),
                        predictors.row(step).begin());
    for (size_t lead = 0; lead < leads; ++lead) history.put_known_ahead(frame, lead, predictors.row(window + lead));
    const std::vector<float> baseline = modes.encode(history.baseline);
    const Matrix<float> trailing = modes.pod().encode(history.trailing.view().row_range(0, trailing_inputs(frame)));
    ModalState state{.baseline = baseline};
    for (size_t k = 0; k < trailing.rows(); ++k) state.trailing.push_back(trailing.row(k));

    const ExampleShape layout = shape(frame);
    Matrix<float> input(1, layout.input_size()), output(1, layout.output_size()), departures(leads, modes.size());
    for (size_t done = 0; done < leads; done += layout.leads) {
      state.window = path.view().row_range(done, window);
      state.predictors = predictors.view().row_range(done, window);
      state.ahead = history.ahead.indices.view().row_range(done, layout.leads);
      state.phase = history.phases[done];
      write_input(frame, state, input.flat());
      map(0, input, output);
      for (size_t lead = 0; lead < std::min(layout.leads, leads - done); ++lead) {
        for (size_t mode = 0; mode < modes.size(); ++mode) {
          departures(done + lead, mode) = output(0, lead * modes.size() + mode) + given(state, lead, mode);
          path(window + done + lead, mode) = departures(done + lead, mode) + baseline[mode];
        }
      }
    }
    return modes.field(history, departures);
  }

  size_t lookback() const override { return window; }
  const ModalBasis* basis() const override { return &modes; }
  std::string description() const override {
    return counted(modes.size(), "mode") + (recursive ? ", run on its own output" : "");
  }

  Archive save() const override {
    Archive archive;
    archive.put("space", std::string("modes"));
    archive.put_child("basis", modes.save());
    archive.put_count("window", window);
    archive.put_flag("recursive", recursive);
    archive.put_child("extra_inputs", extra.save());
    archive.put("kept", kept);
    return archive;
  }
};

class ModalExamples final : public Examples {
 public:
  ModalExamples(const ModalDesign& design, const TrainingSet& training)
      : design_(design),
        training_(training),
        track_(design.modes.track(training)),
        baseline_(trailing_means(track_, training.frame.baseline_span())) {
    first_row = training.first_issue(design.window);
    end_row = training.rows() - design.kept.rows();
    for (size_t k = 0; k < design.trailing_inputs(training.frame); ++k)
      trailing_.push_back(trailing_means(track_, training.frame.spans[k]));
    const std::vector<size_t> places = spread_over(0, training.frame.places(), 64);
    for (size_t row = 0; row < training.rows(); ++row)
      seen_.push_back(
          std::ranges::any_of(places, [&](size_t place) { return training.anomalies.observed(row, place); }));
  }

  float fill(size_t row, size_t /*site*/, std::span<float> input, std::span<float> target) const override {
    const size_t first = row + 1 - design_.window, modes = track_.columns();
    ModalState state{.window = track_.view().row_range(first, design_.window),
                     .predictors = training_.predictors.indices.view().row_range(first, design_.window),
                     .ahead = training_.ahead.indices.view().row_range(row + 1, design_.kept.rows()),
                     .baseline = baseline_.row(row),
                     .phase = training_.phases[row]};
    for (const Matrix<float>& means : trailing_) state.trailing.push_back(means.row(row));
    design_.write_input(training_.frame, state, input);
    for (size_t lead = 0; lead < design_.kept.rows(); ++lead) {
      for (size_t mode = 0; mode < modes; ++mode) {
        const float departure = track_(row + lead + 1, mode) - state.baseline[mode];
        target[lead * modes + mode] =
            seen_[row + lead + 1] ? departure - design_.given(state, lead, mode) : missing_value;
      }
    }
    return 1;
  }

 private:
  const ModalDesign& design_;
  const TrainingSet& training_;
  Matrix<float> track_, baseline_;
  std::vector<Matrix<float>> trailing_;
  /// False for a step that is filled in throughout.
  std::vector<bool> seen_;
};

std::unique_ptr<Examples> ModalDesign::examples(const TrainingSet& training) const {
  return std::make_unique<ModalExamples>(*this, training);
}

}  // namespace

DesignPointer fit_modal_design(const Learner& learner, const TrainingSet& training) {
  const ModelSettings& settings = learner.settings;
  auto design = std::make_shared<ModalDesign>();
  design->modes = ModalBasis::fit(learner, training);
  design->window = settings.window.value();
  design->recursive = settings.strategy == "recursive";
  design->extra = ExtraInputs::of(settings, training.frame);
  design->kept = Matrix<float>(design->recursive ? 1 : training.leads, design->modes.size());
  if (settings.predict_change.value() && design->modes.size() > 0)
    fit_damping(design->modes.track(training), training.frame.baseline_span(), design->kept);
  return design;
}

DesignPointer load_modal_design(const Archive& archive) {
  auto design = std::make_shared<ModalDesign>();
  design->modes = ModalBasis::load(archive.child("basis"));
  design->window = archive.count("window");
  design->recursive = archive.flag("recursive");
  design->extra = ExtraInputs::load(archive.child("extra_inputs"));
  design->kept = archive.get<Matrix<float>>("kept");
  return design;
}

}  // namespace eofcast
