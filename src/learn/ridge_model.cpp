#include "learn/ridge_model.hpp"

#include <algorithm>

#include "learn/regression.hpp"

namespace eofcast {
namespace {

class RidgeModel final : public Model {
 public:
  RidgeModel(Framing framing, Weights weights, bool local)
      : framing_(std::move(framing)), weights_(std::move(weights)), local_(local) {}

  static ModelPointer fit(Framing framing, const Training& training) {
    const Shape shape = framing.design().shape(training.frame);
    const auto cases = framing.cases(training);
    Weights shared = fit_shared_regression(*cases, shape, training.random.fork("regression"));
    Weights local = fit_local_regressions(*cases, shape, shared, training.monitor);
    const bool is_local = !local.empty();
    return std::make_shared<RidgeModel>(std::move(framing), std::move(is_local ? local : shared), is_local);
  }

  Matrix<float> forecast(const Frame& frame, const History& history) const override {
    return framing_.forecast(frame, history, [&](size_t first_site, View<float> inputs, View<float> outputs) {
      for (size_t i = 0; i < inputs.rows(); ++i) {
        const size_t first = local_ ? (first_site + i) * outputs.columns() : 0;
        std::ranges::fill(outputs.row(i), 0);
        add_prediction(weights_.view().row_range(first, outputs.columns()), inputs.row(i), 1, outputs.row(i));
      }
    });
  }

  size_t lookback() const override { return framing_.design().lookback(); }
  const ModalBasis* basis() const override { return framing_.design().basis(); }

  std::string description() const override {
    return local_ ? "a ridge regression for each place" : "one ridge regression in " + framing_.design().description();
  }

  ModelPointer updated(const Training& training) const override { return fit(framing_, training); }

  Archive save() const override {
    Archive archive;
    archive.put("type", std::string("ridge"));
    archive.put_child("framing", framing_.save());
    archive.put("weights", weights_);
    archive.put_count("local", local_ ? 1 : 0);
    return archive;
  }

 private:
  Framing framing_;
  Weights weights_;
  bool local_;
};

}  // namespace

ModelPointer fit_ridge_model(const Learner& learner, const Training& training) {
  return RidgeModel::fit(Framing::fit(learner, training), training);
}

ModelPointer load_ridge_model(const Archive& archive) {
  return std::make_shared<RidgeModel>(Framing::load(archive.child("framing")), archive.get<Weights>("weights"),
                                      archive.count("local") != 0);
}

}  // namespace eofcast
