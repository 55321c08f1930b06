#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "learn/design.hpp"
#include "learn/surroundings.hpp"

namespace eofcast {
namespace {

struct YearAngle {
  explicit YearAngle(double phase)
      : sine(static_cast<float>(std::sin(2 * std::numbers::pi * phase))),
        cosine(static_cast<float>(std::cos(2 * std::numbers::pi * phase))) {}
  float sine, cosine;
};

/// An issue time of the training period. `IssueSource` answers the same questions from a history.
struct TrainingSource {
  const TrainingSet& training;
  const Timelines& timelines;
  /// For each mesh: node x row.
  const std::vector<Matrix<float>>& area_means;
  size_t row;
  YearAngle angle;

  float value(size_t place, size_t lag) const { return timelines.of(place)[row - lag]; }
  float trailing(size_t place, size_t k) const { return timelines.trailing_mean(place, row, training.frame.spans[k]); }
  std::span<const float> indices(size_t lag) const { return training.predictors.indices.row(row - lag); }
  const std::vector<Matrix<float>>& local_predictors() const { return training.predictors.local; }
  /// With the step of the first lead.
  std::pair<const PredictorValues&, size_t> ahead() const { return {training.ahead, row + 1}; }
};

struct IssueSource {
  const History& history;
  /// Place x step.
  View<const float> recent;
  const std::vector<Matrix<float>>& area_means;
  size_t row;
  YearAngle angle;

  float value(size_t place, size_t lag) const { return recent(place, row - lag); }
  float trailing(size_t place, size_t k) const { return history.trailing(k, place); }
  std::span<const float> indices(size_t lag) const { return history.predictors.indices.row(row - lag); }
  const std::vector<Matrix<float>>& local_predictors() const { return history.predictors.local; }
  std::pair<const PredictorValues&, size_t> ahead() const { return {history.ahead, 0}; }
};

/// One example for each place. Inputs are differences, so that a model learnt in a cool past holds in a warm present.
struct CellDesign final : Design {
  size_t window = 1, leads = 1;
  /// How many steps of each neighbour are seen.
  size_t neighbour_steps = 1;
  bool predict_change = true;
  ExtraInputs extra;
  Surroundings around;

  size_t trailing_inputs(const Frame& frame) const {
    return extra.trailing_means ? frame.spans.size() - (frame.has_baseline ? 1 : 0) : 0;
  }
  size_t own_inputs() const { return predict_change ? 2 : 1; }
  bool offers_level(const Frame& frame) const { return predict_change && frame.has_steady_mean; }

  ExampleShape shape(const Frame& frame) const override {
    return {.window = window,
            .inputs = own_inputs() + around.areas.size() + frame.predictor_indices() + frame.local_predictors(),
            .statics = (offers_level(frame) ? 1 : 0) + trailing_inputs(frame) + (extra.season ? 6 : 0) +
                       around.neighbour_count() * neighbour_steps + around.position.columns() +
                       leads * (frame.predictor_indices(true) + frame.local_predictors(true)),
            .leads = leads};
  }

  template <class Source>
  static float baseline(const Frame& frame, const Source& source, size_t place) {
    return frame.has_baseline ? source.trailing(place, frame.spans.size() - 1) : 0;
  }

  /// Returns the anomaly from which the targets are measured.
  template <class Source>
  float write_input(const Frame& frame, const Source& source, size_t place, float* out) const {
    const size_t step_inputs =
        own_inputs() + around.areas.size() + source.indices(0).size() + source.local_predictors().size();
    const float gain = 1 / around.scale[place], now = source.value(place, 0), level = baseline(frame, source, place);
    const float origin = predict_change ? now : level;
    float window_sum = 0;
    write_areas(source, place, out + own_inputs(), step_inputs);
    for (size_t lag = window; lag-- > 0;) {
      const float value = source.value(place, lag);
      window_sum += value - level;
      *out++ = (value - origin) * gain;
      if (predict_change) *out++ = (value - source.value(place, lag + 1)) * gain;
      out += around.areas.size();
      for (const float index : source.indices(lag)) *out++ = index;
      for (const Matrix<float>& field : source.local_predictors()) *out++ = field(source.row - lag, place);
    }
    if (offers_level(frame)) *out++ = (now - level) * gain;
    for (size_t k = 0; k < trailing_inputs(frame); ++k) *out++ = (source.trailing(place, k) - origin) * gain;
    if (extra.season) {
      // How long an anomaly lasts depends on the local season, which is reversed in the south.
      const float side =
          frame.space.is_grid() ? std::clamp(static_cast<float>(frame.space.latitude[place]) / 20, -1.0F, 1.0F) : 1;
      for (const float factor : {1.0F, (now - level) * gain, window_sum / static_cast<float>(window) * gain}) {
        *out++ = side * factor * source.angle.sine;
        *out++ = side * factor * source.angle.cosine;
      }
    }
    out = frame.space.is_grid() ? write_cells(frame, source, place, out) : write_stations(frame, source, place, out);
    out = std::ranges::copy(around.position.row(place), out).out;
    const auto [ahead, first] = source.ahead();
    for (size_t step = first; !ahead.indices.empty() && step < first + leads; ++step) {
      out = std::ranges::copy(ahead.indices.row(step), out).out;
      for (const Matrix<float>& field : ahead.local) *out++ = field(step, place);
    }
    return origin;
  }

  /// The latest changes of the means of ever wider areas, one step of the window in every `stride` inputs.
  template <class Source>
  void write_areas(const Source& source, size_t place, float* out, size_t stride) const {
    for (size_t area = 0; area < around.areas.size(); ++area) {
      const auto& [a, b, c, d] = around.areas[area].shares[place];
      const auto past = [&](size_t node) { return &source.area_means[area](node, source.row - window); };
      const float *at_a = past(a.node), *at_b = past(b.node), *at_c = past(c.node), *at_d = past(d.node);
      float before = 0;
      for (size_t step = 0; step <= window; ++step) {
        const float mean = a.share * at_a[step] + b.share * at_b[step] + c.share * at_c[step] + d.share * at_d[step];
        if (step > 0) out[(step - 1) * stride + area] = mean - before;
        before = mean;
      }
    }
  }

  std::vector<Matrix<float>> area_means(View<const float> series) const {
    std::vector<Matrix<float>> means(around.areas.size());
    parallel_for(means.size(), [&](size_t area) { means[area] = around.areas[area].pool(series); });
    return means;
  }

  /// Each neighbour's difference from the cell, how that is changing, how the change is changing, and so on.
  template <class Source>
  float* write_cells(const Frame& frame, const Source& source, size_t place, float* out) const {
    const std::span<const float> mean = frame.climate.climatology.mean();
    for (const size_t other : around.neighbours_of(place)) {
      for (size_t lag = 0; lag < neighbour_steps; ++lag) out[lag] = source.value(other, lag) - source.value(place, lag);
      for (size_t order = 1; order < neighbour_steps; ++order)
        for (size_t lag = neighbour_steps - 1; lag >= order; --lag) out[lag] = out[lag - 1] - out[lag];
      // The mean of a short record is no climate: put it back, and show the slope of the field itself.
      if (!frame.has_steady_mean) out[0] += mean[other] - mean[place];
      out += neighbour_steps;
    }
    return out;
  }

  /// Each station's departure from its baseline, and its latest changes.
  template <class Source>
  float* write_stations(const Frame& frame, const Source& source, size_t place, float* out) const {
    for (const size_t other : around.neighbours_of(place)) {
      const float gain = 1 / around.scale[other];
      *out++ = (source.value(other, 0) - baseline(frame, source, other)) * gain;
      for (size_t lag = 1; lag < neighbour_steps; ++lag)
        *out++ = (source.value(other, lag - 1) - source.value(other, lag)) * gain;
    }
    return out;
  }

  std::unique_ptr<Examples> examples(const TrainingSet& training) const override;

  Matrix<float> forecast(const Frame& frame, const History& history, const Map& map) const override {
    Matrix<float> recent(frame.places(), history.recent.rows());
    for (size_t place = 0; place < recent.rows(); ++place)
      for (size_t step = 0; step < recent.columns(); ++step) recent(place, step) = history.recent(step, place);
    const std::vector<Matrix<float>> means = area_means(recent);
    const IssueSource source{history, recent, means, history.recent.rows() - 1, YearAngle(history.phases[0])};
    const size_t input_size = shape(frame).input_size();
    Matrix<float> result(leads, frame.places());
    parallel_blocks(frame.places(), location_block, [&](size_t first, size_t count) {
      Matrix<float> inputs(count, input_size), outputs(count, leads);
      std::vector<float> origins(count);
      for (size_t i = 0; i < count; ++i) origins[i] = write_input(frame, source, first + i, inputs.row(i).data());
      map(first, inputs, outputs);
      for (size_t lead = 0; lead < leads; ++lead)
        for (size_t i = 0; i < count; ++i)
          result(lead, first + i) = origins[i] + outputs(i, lead) * around.scale[first + i];
    });
    return result;
  }

  size_t lookback() const override { return window + (predict_change || !around.areas.empty() ? 1 : 0); }
  std::string description() const override { return "cell space"; }

  Archive save() const override {
    Archive archive;
    archive.put("space", std::string("cells"));
    archive.put_count("window", window);
    archive.put_count("leads", leads);
    archive.put_count("neighbour_steps", neighbour_steps);
    archive.put_flag("predict_change", predict_change);
    archive.put_child("extra_inputs", extra.save());
    archive.put_child("surroundings", around.save());
    return archive;
  }
};

class CellExamples final : public Examples {
 public:
  CellExamples(const CellDesign& design, const TrainingSet& training)
      : design_(design),
        training_(training),
        timelines_(training.timelines()),
        area_means_(design.area_means(timelines_.all())) {
    first_row = training.first_issue(design.lookback());
    end_row = training.rows() - design.leads;
    sites = training.frame.places();
    for (const double phase : training.phases) angles_.emplace_back(phase);
    // Undoing each place's unit in the weight makes the loss the physical one.
    for (size_t place = 0; place < sites; ++place)
      weight_.push_back(training.frame.weight[place] * design.around.scale[place] * design.around.scale[place]);
    const double mean = std::accumulate(weight_.begin(), weight_.end(), 0.0) / static_cast<double>(sites);
    for (double& weight : weight_) weight /= mean;
  }

  float fill(size_t row, size_t site, std::span<float> input, std::span<float> target) const override {
    // A random example is spread over the whole field. Asking for all its pieces at once lets their waits overlap.
    __builtin_prefetch(timelines_.of(site) + row);
    for (const size_t other : design_.around.neighbours_of(site)) __builtin_prefetch(timelines_.of(other) + row);
    for (size_t area = 0; area < area_means_.size(); ++area)
      for (const auto& corner : design_.around.areas[area].shares[site])
        __builtin_prefetch(&area_means_[area](corner.node, row));
    const TrainingSource source{training_, timelines_, area_means_, row, angles_[row]};
    const float origin = design_.write_input(training_.frame, source, site, input.data());
    for (size_t lead = 0; lead < design_.leads; ++lead) {
      const size_t valid = row + lead + 1;
      target[lead] =
          observed(valid, site) ? (timelines_.of(site)[valid] - origin) / design_.around.scale[site] : missing_value;
    }
    const TimeAxis& time = training_.task.target.series.time;
    if (!time.restarts.empty()) forget_other_trajectories(time, row, design_.lookback(), 1, target);
    return static_cast<float>(weight_[site]);
  }

 private:
  /// Spares most examples a look at the raw field, which is far away in memory.
  bool observed(size_t row, size_t place) const {
    return timelines_.is_complete(place) || training_.anomalies.observed(row, place);
  }

  const CellDesign& design_;
  const TrainingSet& training_;
  const Timelines& timelines_;
  std::vector<Matrix<float>> area_means_;
  std::vector<YearAngle> angles_;
  std::vector<double> weight_;
};

std::unique_ptr<Examples> CellDesign::examples(const TrainingSet& training) const {
  return std::make_unique<CellExamples>(*this, training);
}

}  // namespace

DesignPointer fit_cell_design(const Learner& learner, const TrainingSet& training) {
  const Frame& frame = training.frame;
  auto design = std::make_shared<CellDesign>();
  design->window = learner.settings.window.value();
  design->leads = training.leads;
  design->predict_change = learner.settings.predict_change.value();
  design->extra = ExtraInputs::of(learner.settings, frame);
  design->around = Surroundings::of(frame, design->extra.neighbours, design->extra.position);
  // With a long record each cell may get a regression of its own, which can afford fewer inputs than a shared one.
  design->neighbour_steps =
      std::min<size_t>(design->lookback(), frame.space.is_grid() && frame.has_steady_mean ? 2 : 3);
  return design;
}

DesignPointer load_cell_design(const Archive& archive) {
  auto design = std::make_shared<CellDesign>();
  design->window = archive.count("window");
  design->leads = archive.count("leads");
  design->neighbour_steps = archive.count("neighbour_steps");
  design->predict_change = archive.flag("predict_change");
  design->extra = ExtraInputs::load(archive.child("extra_inputs"));
  design->around = Surroundings::load(archive.child("surroundings"));
  return design;
}

}  // namespace eofcast
