#include "learn/drift_model.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/error.hpp"

namespace eofcast {
namespace {

constexpr std::array descriptions{
    "the recent change in the seasonal cycle, at the time forecast",
    "the same at the issue time, which the other parts mistake for a passing anomaly",
    "each place's baseline, on a grid less the area mean",
    "the area mean of the baseline, which lags behind a trend",
};

float shared_level(const Frame& frame, const History& history) {
  if (!frame.space.is_grid()) return 0;
  const double sum = std::inner_product(frame.weight.begin(), frame.weight.end(), history.baseline.begin(), 0.0);
  return static_cast<float>(sum / static_cast<double>(frame.places()));
}

class DriftModel final : public Model {
 public:
  explicit DriftModel(Drift drift) : drift_(drift) {}

  Matrix<float> forecast(const Frame& frame, const History& history) const override {
    Matrix<float> result(history.leads(), frame.places());
    const float shared = shared_level(frame, history);
    for (size_t lead = 0; lead < result.rows(); ++lead) {
      const std::span<float> out = result.row(lead);
      if (drift_ == Drift::shared_level) {
        std::ranges::fill(out, shared);
      } else if (drift_ == Drift::local_level) {
        std::ranges::transform(history.baseline, out.begin(), [&](float level) { return level - shared; });
      } else {
        std::ranges::copy(history.cycle_drift.row(drift_ == Drift::cycle_ahead ? lead + 1 : 0), out.begin());
      }
    }
    return result;
  }

  bool reads_cycle_drift() const override { return drift_ == Drift::cycle_ahead || drift_ == Drift::cycle_now; }
  std::string description() const override { return descriptions[static_cast<size_t>(drift_)]; }
  Archive save() const override {
    Archive archive;
    archive.put_count("drift", static_cast<size_t>(drift_));
    return archive;
  }

 private:
  Drift drift_;
};

}  // namespace

ModelPointer fit_drift_model(const Learner& learner, const TrainingSet& /*training*/) {
  return std::make_shared<DriftModel>(learner.drift.value());
}

ModelPointer load_drift_model(const Archive& archive) {
  const size_t drift = archive.count("drift");
  if (drift >= descriptions.size())
    throw DataError("the stored model has an unknown correction; upgrade eofcast or run its recipe again");
  return std::make_shared<DriftModel>(static_cast<Drift>(drift));
}

}  // namespace eofcast
