#include "learn/reference_model.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "learn/damping.hpp"

namespace eofcast {
namespace {

class ReferenceModel final : public Model {
 public:
  /// `slopes` is lead x place, or empty for a slope of `carried` everywhere.
  ReferenceModel(bool carried, bool follows_baseline, Matrix<float> slopes)
      : carried_(carried), follows_baseline_(follows_baseline), slopes_(std::move(slopes)) {}

  Matrix<float> forecast(const Frame& frame, const History& history) const override {
    Matrix<float> result(history.leads(), frame.places());
    if (!carried_) return result;
    require_intact(slopes_.empty() || slopes_.flat().size() == result.flat().size());
    const std::span<const float> now = follows_baseline_ || !slopes_.empty() ? history.now() : history.last_observed;
    for (size_t lead = 0; lead < result.rows(); ++lead) {
      std::ranges::copy(now, result.row(lead).begin());
      for (size_t place = 0; !slopes_.empty() && place < result.columns(); ++place) {
        const float level = follows_baseline_ ? history.baseline[place] : 0;
        result(lead, place) = level + slopes_(lead, place) * (now[place] - level);
      }
    }
    return result;
  }

  std::string description() const override {
    if (!carried_) return "the normal for the time of year";
    return slopes_.empty() ? "the last anomaly, carried forward" : "the last anomaly, damped for each place and lead";
  }

  Archive save() const override {
    Archive archive;
    archive.put_flag("carried", carried_);
    archive.put_flag("follows_baseline", follows_baseline_);
    archive.put("slopes", slopes_);
    return archive;
  }

 private:
  bool carried_, follows_baseline_;
  Matrix<float> slopes_;
};

/// Each place's correlation from one year to the next. A few dozen years tell it poorly, so it is averaged with that
/// of the whole target.
Matrix<float> pooled_damping(const Frame& frame) {
  const Matrix<float>& values = frame.year_anomalies;
  std::vector<double> products(frame.places()), squares(frame.places());
  for (size_t year = 0; year < values.rows(); ++year) {
    const bool follows = year > 0 && frame.years[year] == frame.years[year - 1] + 1;
    for (size_t i = 0; i < values.columns(); ++i) {
      squares[i] += double{values(year, i)} * values(year, i);
      if (follows) products[i] += double{values(year, i)} * values(year - 1, i);
    }
  }
  const double overall = std::accumulate(products.begin(), products.end(), 0.0) / static_cast<double>(values.rows());
  Matrix<float> slopes(1, frame.places());
  for (size_t i = 0; i < products.size(); ++i)
    if (squares[i] > 0)
      slopes(0, i) = static_cast<float>(std::clamp((products[i] / squares[i] + overall) / 2, 0.0, 1.0));
  return slopes;
}

}  // namespace

ModelPointer fit_climatology(const Learner& /*learner*/, const TrainingSet& /*training*/) {
  return std::make_shared<ReferenceModel>(false, false, Matrix<float>());
}

ModelPointer fit_persistence(const Learner& learner, const TrainingSet& /*training*/) {
  return std::make_shared<ReferenceModel>(true, learner.follows_baseline, Matrix<float>());
}

ModelPointer fit_damped_persistence(const Learner& learner, const TrainingSet& training) {
  const Frame& frame = training.frame;
  return std::make_shared<ReferenceModel>(
      true, learner.follows_baseline,
      frame.years.empty() ? fit_damping(training, learner.follows_baseline ? frame.baseline_span() : 0)
                          : pooled_damping(frame));
}

ModelPointer load_reference_model(const Archive& archive) {
  return std::make_shared<ReferenceModel>(archive.flag("carried"), archive.flag("follows_baseline"),
                                          archive.get<Matrix<float>>("slopes"));
}

}  // namespace eofcast
