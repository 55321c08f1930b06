// The kinds that regress each component of the target on a few screened predictors.
#include <algorithm>

#include "core/archive_list.hpp"
#include "core/parallel.hpp"
#include "learn/seasonal/features.hpp"
#include "learn/seasonal/regressor.hpp"
#include "learn/seasonal/year_model.hpp"

namespace eofcast::seasonal {
namespace {

constexpr size_t most_components_shown = 4;

/// The forecast of one component. It has no members if screening found nothing.
struct Equation {
  size_t first = 0;
  std::vector<double> pattern;
  std::vector<Feature> features;
  std::vector<RegressorPointer> members;

  double value(const History& history) const {
    std::vector<double> inputs;
    for (const Feature& feature : features) {
      require_intact(feature.predictor < history.predictor_fields.size() &&
                     feature.columns.back() < history.predictor_fields[feature.predictor].size());
      inputs.push_back(feature.value(history.predictor_fields[feature.predictor]));
    }
    double mean = 0;
    for (const auto& member : members) mean += member->predict(inputs) / members.size();
    return mean;
  }

  Archive save() const {
    Archive archive;
    archive.put_count("first", first);
    archive.put("pattern", pattern);
    put_list(archive, "features", features, &Feature::save);
    put_list(archive, "members", members, &Regressor::save);
    return archive;
  }
};

class ScreenedRegression final : public YearModel {
 public:
  explicit ScreenedRegression(std::vector<Equation> equations) : equations_(std::move(equations)) {}

  std::vector<double> predict(const Frame& frame, const History& history) const override {
    std::vector<double> anomalies(frame.places());
    for (const Equation& equation : equations_) {
      require_intact(equation.first + equation.pattern.size() <= anomalies.size());
      const double value = equation.value(history);
      for (size_t i = 0; i < equation.pattern.size(); ++i) anomalies[equation.first + i] += value * equation.pattern[i];
    }
    return anomalies;
  }

  std::string description() const override { return "a fit to a few screened predictors"; }

  Archive save() const override {
    Archive archive;
    put_list(archive, "equations", equations_, &Equation::save);
    return archive;
  }

 private:
  std::vector<Equation> equations_;
};

Sample sample_of(const Component& component, const std::vector<Screened>& chosen) {
  Sample sample{component.name, Matrix<double>(component.observed.size(), chosen.size())};
  for (const size_t year : component.observed) {
    for (size_t i = 0; i < chosen.size(); ++i) sample.inputs(sample.years(), i) = chosen[i].series[year];
    sample.outputs.push_back(component.series[year]);
  }
  return sample;
}

Equation fit_equation(FitRegressor fit, const TrainingSet& training, const Component& component,
                      const FitContext& context) {
  const std::vector<Screened> chosen = screen(training, component.series, context.seasonal);
  if (context.exhibits) *context.exhibits = screening_exhibits(training, component, chosen);
  Equation equation{component.first, component.pattern};
  if (chosen.empty()) return equation;
  for (const Screened& each : chosen) equation.features.push_back(each.feature);
  const Sample sample = sample_of(component, chosen);
  const int members = fit == fit_stepwise ? 1 : context.model.members.value_or(1);
  for (int member = 0; member < members; ++member) {
    equation.members.push_back(fit(sample, {context.model, context.seasonal, context.random.fork(member),
                                            context.monitor, member == 0 ? context.exhibits : nullptr}));
  }
  return equation;
}

}  // namespace

ModelPointer fit_screened_with(FitRegressor fit, const Learner& learner, const TrainingSet& training) {
  const std::vector<Component> components = components_of(training, learner.settings);
  std::vector<Equation> equations(components.size());
  std::vector<std::vector<Exhibit>> shown(learner.exhibits ? std::min(components.size(), most_components_shown) : 0);
  parallel_for(components.size(), [&](size_t i) {
    training.monitor.check();
    equations[i] = fit_equation(fit, training, components[i],
                                {learner.settings, learner.seasonal, training.random.fork(i), training.monitor,
                                 i < shown.size() ? &shown[i] : nullptr});
  });
  for (auto& exhibits : shown) std::ranges::move(exhibits, std::back_inserter(*learner.exhibits));
  return std::make_shared<ScreenedRegression>(std::move(equations));
}

ModelPointer load_screened_with(LoadRegressor load, const Archive& archive) {
  const auto load_equation = [&](const Archive& each) {
    return Equation{each.count("first"), each.get<std::vector<double>>("pattern"),
                    load_list(each, "features", Feature::load), load_list(each, "members", load)};
  };
  return std::make_shared<ScreenedRegression>(load_list(archive, "equations", load_equation));
}

}  // namespace eofcast::seasonal
