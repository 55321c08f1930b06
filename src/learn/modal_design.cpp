#include <algorithm>
#include <numbers>

#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "learn/damping.hpp"
#include "learn/design.hpp"
#include "learn/kinds.hpp"
#include "learn/modal_shifts.hpp"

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
  /// The axes along which examples are also shifted.
  std::vector<size_t> periodic;
  /// No departure is forecast to be larger.
  float limit = HUGE_VALF;
  /// The coefficients of the mean that a recursive network was trained around, where no baseline stands in for it. An
  /// update moves the frame's mean, which must not move the laws that it has learnt.
  std::vector<float> origin;

  /// Makes the origin the baseline, as row x mode.
  void move_to_origin(const Frame& frame, View<float> baselines) const {
    if (origin.empty()) return;
    const std::vector<float> mean = modes.encode(frame.climate.climatology.mean());
    for (size_t row = 0; row < baselines.rows(); ++row)
      for (size_t mode = 0; mode < mean.size(); ++mode) baselines(row, mode) = origin[mode] - mean[mode];
  }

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
    std::vector<float> baseline = modes.encode(history.baseline);
    move_to_origin(frame, {baseline.data(), 1, baseline.size()});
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
          departures(done + lead, mode) =
              std::clamp(output(0, lead * modes.size() + mode) + given(state, lead, mode), -limit, limit);
          path(window + done + lead, mode) = departures(done + lead, mode) + baseline[mode];
        }
      }
    }
    return modes.field(history, origin.empty() ? departures.view() : path.view().row_range(window, leads));
  }

  size_t lookback() const override { return window; }
  const ModalBasis* basis() const override { return &modes; }
  std::span<const float> kept_shares() const override { return recursive ? kept.flat() : std::span<const float>(); }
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
    if (!periodic.empty()) archive.put_counts("periodic_axes", periodic);
    if (!origin.empty()) archive.put("origin", origin);
    if (std::isfinite(limit)) archive.put("limit", double{limit});
    return archive;
  }
};

class ModalExamples final : public Examples {
 public:
  ModalExamples(const ModalDesign& design, const TrainingSet& training)
      : design_(design),
        training_(training),
        track_(design.modes.track(training)),
        baseline_(trailing_means(track_, training.frame.baseline_span())),
        shifts_(design.modes, training.frame, design.periodic),
        shape_(design.shape(training.frame)) {
    shifts = shifts_.size();
    design.move_to_origin(training.frame, baseline_);
    for (const PredictorTransform& predictor : training.frame.predictors)
      known_ahead_.insert(known_ahead_.end(), predictor.indices(), predictor.known_ahead);
    first_row = training.first_issue(design.window);
    end_row = training.rows() - design.kept.rows();
    for (size_t k = 0; k < design.trailing_inputs(training.frame); ++k)
      trailing_.push_back(trailing_means(track_, training.frame.spans[k]));
    const std::vector<size_t> places = spread_over(0, training.frame.places(), 64);
    for (size_t row = 0; row < training.rows(); ++row)
      seen_.push_back(
          std::ranges::any_of(places, [&](size_t place) { return training.anomalies.observed(row, place); }));
  }

  /// The steps of a rollout are posed as a forecast poses them: all that it does not forecast stays as at the issue.
  float fill(size_t row, size_t shift, std::span<float> input, std::span<float> target) const override {
    const size_t window = shape_.window, leads = shape_.leads, modes = track_.columns(), first = row + 1 - window;
    const size_t wanted = modes == 0 ? 1 : target.size() / shape_.output_size(),
                 steps = std::min(wanted, end_row - row);
    View<const float> path = track_.view().row_range(first, window + steps * leads);
    View<const float> predictors = training_.predictors.indices.view().row_range(first, window + steps - 1);
    Matrix<float> shifted, held;
    if (shift > 0) shifted = shifts_.apply(shift, path);
    if (steps > 1 && !known_ahead_.empty()) held = held_from_issue(predictors);
    if (!shifted.empty()) path = shifted.view();
    if (!held.empty()) predictors = held.view();

    ModalState state{.baseline = baseline_.row(row)};
    for (const Matrix<float>& means : trailing_) state.trailing.push_back(means.row(row));
    for (size_t step = 0; step < steps; ++step) {
      state.window = path.row_range(step, window);
      state.predictors = predictors.row_range(step, window);
      state.ahead = training_.ahead.indices.view().row_range(row + step + 1, leads);
      state.phase = training_.phases[row + step];
      design_.write_input(training_.frame, state, input.subspan(step * shape_.input_size()));
      for (size_t lead = 0, ahead = step; lead < leads; ++lead, ++ahead) {
        const bool seen = seen_[row + ahead + 1];
        for (size_t mode = 0; mode < modes; ++mode) {
          const float departure = path(window + ahead, mode) - state.baseline[mode];
          target[ahead * modes + mode] = seen ? departure - design_.given(state, lead, mode) : missing_value;
        }
      }
    }
    std::ranges::fill(input.subspan(steps * shape_.input_size()), 0.0F);
    std::ranges::fill(target.subspan(steps * shape_.output_size()), missing_value);
    const TimeAxis& time = training_.task.target.series.time;
    if (!time.restarts.empty()) forget_other_trajectories(time, row, window, modes, target);
    return 1;
  }

 private:
  /// After the first window, the predictors that are not known ahead keep their last values.
  Matrix<float> held_from_issue(View<const float> predictors) const {
    Matrix<float> held = Matrix<float>::copy_of(predictors);
    for (size_t step = shape_.window; step < held.rows(); ++step)
      for (size_t index = 0; index < held.columns(); ++index)
        if (!known_ahead_[index]) held(step, index) = held(step - 1, index);
    return held;
  }

  const ModalDesign& design_;
  const TrainingSet& training_;
  Matrix<float> track_, baseline_;
  ModalShifts shifts_;
  ExampleShape shape_;
  std::vector<bool> known_ahead_;
  std::vector<Matrix<float>> trailing_;
  /// False for a step that is filled in throughout.
  std::vector<bool> seen_;
};

std::unique_ptr<Examples> ModalDesign::examples(const TrainingSet& training) const {
  return std::make_unique<ModalExamples>(*this, training);
}

}  // namespace

DesignPointer fit_modal_design(const Learner& learner, const TrainingSet& training, const ModalBasis* basis) {
  const ModelSettings& settings = learner.settings;
  auto design = std::make_shared<ModalDesign>();
  design->modes = basis != nullptr ? *basis : ModalBasis::fit(learner, training);
  design->window = settings.window.value();
  design->recursive = settings.strategy == "recursive";
  design->extra = ExtraInputs::of(settings, training.frame);
  design->kept = Matrix<float>(design->recursive ? 1 : training.leads, design->modes.size());
  if (design->modes.size() == 0) return design;
  const bool is_network = learner.kind->is(ModelKind::network), may_run_away = is_network && design->recursive;
  if (is_network && settings.periodic.value_or(false)) {
    design->periodic = periodic_axes(training);
    if (design->periodic.empty()) design->periodic.push_back(training.frame.space.shape.size() - 1);
  }
  if (may_run_away && !training.frame.has_baseline)
    design->origin = design->modes.encode(training.frame.climate.climatology.mean());
  if (!settings.predict_change.value() && !may_run_away) return design;
  const Matrix<float> track = design->modes.track(training);
  if (settings.predict_change.value())
    fit_damping(training.task.target.series.time, track, training.frame.baseline_span(), design->kept);
  // A network that strays from all that it has seen may grow without bound. It is held to this many times the record.
  constexpr float widest_swing = 4;
  if (may_run_away)
    design->limit = widest_swing * std::max(std::ranges::max(track.flat()), -std::ranges::min(track.flat()));
  return design;
}

DesignPointer load_modal_design(const Archive& archive) {
  auto design = std::make_shared<ModalDesign>();
  design->modes = ModalBasis::load(archive.child("basis"));
  design->window = archive.count("window");
  design->recursive = archive.flag("recursive");
  design->extra = ExtraInputs::load(archive.child("extra_inputs"));
  design->kept = archive.get<Matrix<float>>("kept");
  if (archive.has("periodic_axes")) design->periodic = archive.counts("periodic_axes");
  if (archive.has("origin")) design->origin = archive.get<std::vector<float>>("origin");
  if (archive.has("limit")) design->limit = static_cast<float>(archive.get<double>("limit"));
  return design;
}

}  // namespace eofcast
