#include "learn/reference_model.hpp"

#include "learn/damping.hpp"

namespace eofcast {
namespace {

class ReferenceModel final : public Model {
 public:
  ReferenceModel(std::string kind, bool follows_baseline, Matrix<float> slopes)
      : kind_(std::move(kind)), follows_baseline_(follows_baseline), slopes_(std::move(slopes)) {}

  static ModelPointer fit(const std::string& kind, bool follows_baseline, const Training& training) {
    Matrix<float> slopes;
    if (kind == "damped-persistence")
      slopes = fit_damping(training, follows_baseline ? training.frame.baseline_span() : 0);
    return std::make_shared<ReferenceModel>(kind, follows_baseline, std::move(slopes));
  }

  Matrix<float> forecast(const Frame& frame, const History& history) const override {
    Matrix<float> result(history.leads(), frame.places());
    if (kind_ == "climatology") return result;
    const std::span<const float> now = follows_baseline_ || !slopes_.empty() ? history.now() : history.last_observed;
    for (size_t lead = 0; lead < result.rows(); ++lead) {
      for (size_t place = 0; place < result.columns(); ++place) {
        const float level = follows_baseline_ ? history.baseline[place] : 0;
        result(lead, place) = slopes_.empty() ? now[place] : level + slopes_(lead, place) * (now[place] - level);
      }
    }
    return result;
  }

  std::string description() const override {
    if (kind_ == "climatology") return "the normal for the time of year";
    return slopes_.empty() ? "the last anomaly, carried forward" : "the last anomaly, damped for each place and lead";
  }

  ModelPointer updated(const Training& training) const override { return fit(kind_, follows_baseline_, training); }

  Archive save() const override {
    Archive archive;
    archive.put("type", std::string("reference"));
    archive.put("kind", kind_);
    archive.put_count("follows_baseline", follows_baseline_ ? 1 : 0);
    archive.put("slopes", slopes_);
    return archive;
  }

 private:
  std::string kind_;
  bool follows_baseline_;
  Matrix<float> slopes_;
};

}  // namespace

ModelPointer fit_reference_model(const Learner& learner, const Training& training) {
  return ReferenceModel::fit(learner.settings.kind, learner.follows_baseline, training);
}

ModelPointer load_reference_model(const Archive& archive) {
  return std::make_shared<ReferenceModel>(archive.get<std::string>("kind"), archive.count("follows_baseline") != 0,
                                          archive.get<Matrix<float>>("slopes"));
}

}  // namespace eofcast
