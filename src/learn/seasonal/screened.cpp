// The kinds that regress each component of the target on a few screened predictors.
#include <algorithm>

#include "core/parallel.hpp"
#include "learn/seasonal/features.hpp"
#include "learn/seasonal/regressor.hpp"

namespace eofcast::seasonal {
namespace {

constexpr size_t most_components_shown = 4;

struct Method {
  RegressorPointer (*fit)(const Sample&, const Lesson&);
  RegressorPointer (*load)(const Archive&);
};

Method method_of(const std::string& kind) {
  if (kind == "stepwise") return {fit_stepwise, load_stepwise};
  if (kind == "ga-mlp") return {fit_evolved_network, load_evolved_network};
  return {fit_plain_network, load_plain_network};
}

/// The forecast of one component. It has no members if screening found nothing.
struct Equation {
  size_t first = 0;
  std::vector<double> pattern;
  std::vector<Feature> features;
  std::vector<RegressorPointer> members;

  double value(const Query& query) const {
    std::vector<double> inputs;
    for (const Feature& feature : features) {
      require_intact(feature.predictor < query.predictors.size() &&
                     feature.columns.back() < query.predictors[feature.predictor].size());
      inputs.push_back(feature.value(query.predictors[feature.predictor]));
    }
    double mean = 0;
    for (const auto& member : members) mean += member->predict(inputs) / members.size();
    return mean;
  }

  Archive save() const {
    Archive archive;
    archive.put_count("first", first);
    archive.put("pattern", pattern);
    archive.put_child("features", save_each(features, &Feature::save));
    archive.put_child("members", save_each(members, &Regressor::save));
    return archive;
  }
};

class ScreenedRegression final : public Model {
 public:
  ScreenedRegression(std::string kind, std::vector<Equation> equations)
      : kind_(std::move(kind)), equations_(std::move(equations)) {}

  std::vector<double> predict(const Fold& fold, const Query& query) const override {
    std::vector<double> anomalies(fold.coverage.size());
    for (const Equation& equation : equations_) {
      require_intact(equation.first + equation.pattern.size() <= anomalies.size());
      const double value = equation.value(query);
      for (size_t i = 0; i < equation.pattern.size(); ++i) anomalies[equation.first + i] += value * equation.pattern[i];
    }
    return anomalies;
  }

  Archive save() const override {
    Archive archive = save_each(equations_, &Equation::save);
    archive.put("kind", kind_);
    return archive;
  }

 private:
  std::string kind_;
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

Equation fit_equation(const std::string& kind, const Training& training, const Component& component,
                      const Lesson& lesson) {
  const std::vector<Screened> chosen = screen(training, component.series, lesson.seasonal);
  if (lesson.exhibits) *lesson.exhibits = screening_exhibits(training, component, chosen);
  Equation equation{component.first, component.pattern};
  if (chosen.empty()) return equation;
  for (const Screened& each : chosen) equation.features.push_back(each.feature);
  const Sample sample = sample_of(component, chosen);
  const int members = kind == "stepwise" ? 1 : lesson.model.members.value_or(1);
  for (int member = 0; member < members; ++member) {
    equation.members.push_back(method_of(kind).fit(sample, {lesson.model, lesson.seasonal, lesson.random.fork(member),
                                                            lesson.monitor, member == 0 ? lesson.exhibits : nullptr}));
  }
  return equation;
}

}  // namespace

ModelPointer fit_screened(const std::string& kind, const Training& training, const Lesson& lesson) {
  const std::vector<Component> components = components_of(training, lesson.model);
  std::vector<Equation> equations(components.size());
  std::vector<std::vector<Exhibit>> shown(lesson.exhibits ? std::min(components.size(), most_components_shown) : 0);
  parallel_for(components.size(), [&](size_t i) {
    lesson.monitor.check();
    equations[i] = fit_equation(
        kind, training, components[i],
        {lesson.model, lesson.seasonal, lesson.random.fork(i), lesson.monitor, i < shown.size() ? &shown[i] : nullptr});
  });
  for (auto& exhibits : shown) std::ranges::move(exhibits, std::back_inserter(*lesson.exhibits));
  return std::make_shared<ScreenedRegression>(kind, std::move(equations));
}

ModelPointer load_screened(const Archive& archive) {
  const auto& kind = archive.get<std::string>("kind");
  return std::make_shared<ScreenedRegression>(kind, load_each(archive, [&](const Archive& each) {
                                                return Equation{each.count("first"),
                                                                each.get<std::vector<double>>("pattern"),
                                                                load_each(each.child("features"), Feature::load),
                                                                load_each(each.child("members"), method_of(kind).load)};
                                              }));
}

}  // namespace eofcast::seasonal
