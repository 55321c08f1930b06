#include "study/seasonal/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "learn/seasonal/features.hpp"
#include "study/seasonal/blend.hpp"
#include "study/seasonal/climate.hpp"

namespace eofcast::seasonal {
namespace {

/// A regression can pass zero, but the mean of rainfall cannot reach it unless rain is impossible.
constexpr double least_share_of_normal = 0.05;

/// The forecasts for some training years from a fit to the others.
struct HeldOut {
  std::vector<size_t> years;
  /// Only what turns anomalies into values.
  Fold fold;
  /// For each of the years: part x kept location.
  std::vector<Matrix<double>> anomalies;
  Evidence evidence;
};

/// Each part's forecast, and a last row that is left at 0.
Matrix<double> predict_parts(const std::vector<ModelPointer>& models, const Fold& fold, const Outlook& outlook) {
  const Query query = fold.query(outlook);
  Matrix<double> anomalies(models.size() + 1, fold.coverage.size());
  for (size_t part = 0; part < models.size(); ++part)
    std::ranges::copy(models[part]->predict(fold, query), anomalies.row(part).begin());
  return anomalies;
}

/// Places that were not observed count for nothing. The sums are in the target's units, so that folds can be added.
Evidence evidence_of(Matrix<double> anomalies, const Anomalies& target, const Space& space,
                     std::span<const float> observed) {
  const size_t last = anomalies.rows() - 1;
  for (size_t c = 0; c < anomalies.columns(); ++c) {
    const size_t location = target.locations[c];
    const double root = std::isnan(observed[location]) ? 0 : std::sqrt(space.weight[location]);
    for (size_t part = 0; part < last; ++part) anomalies(part, c) *= root / target.scale[c];
    anomalies(last, c) = root > 0 ? root * (observed[location] - target.mean[c]) : 0;
  }
  return {linalg::gram(anomalies, true), 1};
}

std::vector<float> blended(const Pipeline& pipeline, const Fold& fold, const Matrix<double>& anomalies,
                           std::span<const double> weights) {
  std::vector<double> sum(anomalies.columns());
  for (size_t part = 0; part < weights.size(); ++part)
    for (size_t c = 0; c < sum.size(); ++c) sum[c] += weights[part] * anomalies(part, c);
  std::vector<float> values = fold.physical(sum, pipeline.observed.columns());
  // Persistence is a reference, and must repeat even a year without rain.
  const double share = pipeline.kinds[0] == "persistence" ? 0 : least_share_of_normal;
  for (size_t c = 0; pipeline.rainfall && c < sum.size(); ++c) {
    float& value = values[fold.target.locations[c]];
    value = std::max({value, static_cast<float>(share * fold.target.mean[c]), 0.0F});
  }
  return values;
}

std::vector<ModelPointer> fit_parts(const std::vector<std::string>& kinds, const Training& training,
                                    const Lesson& lesson) {
  std::vector<ModelPointer> models;
  models.reserve(kinds.size());
  for (const std::string& kind : kinds) models.push_back(fit_model(kind, training, lesson));
  return models;
}

/// Holds out every `count`th year from `first` on.
HeldOut hold_out(size_t first, size_t count, const Training& whole, const std::vector<std::string>& kinds,
                 const Lesson& lesson) {
  HeldOut result;
  std::vector<Example> kept;
  for (size_t year = 0; year < whole.examples.size(); ++year)
    year % count == first ? result.years.push_back(year) : kept.push_back(whole.examples[year]);
  Training training(whole.layout, kept);
  training.rainfall = whole.rainfall;
  const std::vector<ModelPointer> models = fit_parts(kinds, training, lesson);
  for (const size_t year : result.years) {
    const Example& example = whole.examples[year];
    result.anomalies.push_back(predict_parts(models, training.fold, example.outlook));
    result.evidence.add(
        evidence_of(result.anomalies.back(), training.fold.target, whole.layout.target.space, example.target));
  }
  result.fold.target = std::move(training.fold.target);
  result.fold.target.values = {};
  return result;
}

Evidence evidence_without(const std::vector<HeldOut>& folds, const HeldOut* skipped) {
  Evidence sum;
  for (const HeldOut& fold : folds)
    if (&fold != skipped) sum.add(fold.evidence);
  return sum;
}

/// To the nearest of so many parts of 1, and never a negative zero.
double rounded(double value, double parts) { return std::round(value * parts) / parts + 0.0; }

Exhibit blend_exhibit(const std::vector<Part>& parts, const std::vector<double>& weights, const Evidence& evidence,
                      double freedom) {
  const std::vector<double> none(parts.size());
  const auto percent = [&](std::span<const double> blend) {
    return evidence.error(none) > 0 ? 100 * std::sqrt(evidence.error(blend) / evidence.error(none)) : 100;
  };
  Table table{
      .header = {"Part", "Weight", "RMSE alone, % of climatology's", "What it takes off the blend's, in points"}};
  std::string networks;
  for (size_t part = 0; part < parts.size(); ++part) {
    std::vector<double> alone = none;
    alone[part] = 1;
    Evidence others = evidence;
    for (size_t i = 0; i <= parts.size(); ++i) others.products(part, i) = others.products(i, part) = 0;
    std::vector<Part> rest = parts;
    rest[part].prior = 0;
    std::vector<double> without = blend_weights(rest, others, freedom);
    without[part] = 0;
    const double gain = percent(without) - percent(weights);
    table.rows.push_back(
        {parts[part].kind, rounded(weights[part], 100), rounded(percent(alone), 10), rounded(gain, 100)});
    if (parts[part].kind == "ga-mlp")
      networks =
          gain >= 0.25 ? " The evolved network earned its place." : " The evolved network added next to nothing.";
  }
  const double remainder = std::max(0.0, 1 - std::accumulate(weights.begin(), weights.end(), 0.0));
  table.rows.push_back({"climatology", rounded(remainder, 100), 100.0, ""});
  return {
      "What was blended",
      fmt::format(
          "The weights come from forecasts of training years that were held out in turn, where the blend has {:.1f}% "
          "of climatology's RMSE. The hindcast is the independent test. \"kernel\" is a ridge regression that can "
          "bend and drift; \"trend\" is a mean that favours recent years.{}",
          percent(weights), networks),
      std::move(table)};
}

/// The kinds that screen show their own maps.
void show_correlations(const Training& training, const Settings& settings, std::vector<Exhibit>& exhibits) {
  const std::string& kind = settings.model.kind;
  if (kind != "auto" && kind != "pcr" && kind != "cca" && kind != "ridge") return;
  const std::vector<Component> components = components_of(training, {});
  if (components.empty()) return;
  const auto chosen =
      kind == "auto" ? screen(training, components[0].series, settings.seasonal) : std::vector<Screened>();
  std::ranges::move(screening_exhibits(training, components[0], chosen), std::back_inserter(exhibits));
}

void require_data(const Training& training) {
  if (training.fold.coverage.empty()) {
    throw DataError("{}: expected a place with several complete seasons in the training years {}-{}, found none",
                    training.layout.target.label, training.fold.years.front(), training.fold.years.back());
  }
}

}  // namespace

Pipeline Pipeline::fit(const Layout& layout, std::span<const Example> examples, const Settings& settings,
                       Monitor& monitor, std::vector<Exhibit>* exhibits) {
  Training training(layout, examples);
  require_data(training);
  Pipeline pipeline;
  const std::vector<Part> parts = parts_of(settings.model.kind, !layout.predictors.empty());
  for (const Part& part : parts) pipeline.kinds.push_back(part.kind);
  pipeline.observed = pipeline.held_out = Matrix<float>(examples.size(), layout.target.space.size());
  for (size_t year = 0; year < examples.size(); ++year)
    std::ranges::copy(examples[year].target, pipeline.observed.row(year).begin());
  pipeline.rainfall = training.rainfall =
      is_like_rainfall(layout.target.variable, pipeline.observed, settings.seasonal);

  std::vector<HeldOut> folds(std::min<size_t>(settings.seasonal.folds, examples.size()));
  const Random random = Random(settings.seed).fork("seasonal").fork(examples.size());
  parallel_for(folds.size() + 1, [&](size_t job) {
    Lesson lesson{settings.model, settings.seasonal, random.fork(job), monitor};
    if (job < folds.size()) {
      folds[job] = hold_out(job, folds.size(), training, pipeline.kinds, lesson);
    } else {
      if (parts.size() == 1) lesson.exhibits = exhibits;
      pipeline.models = fit_parts(pipeline.kinds, training, lesson);
    }
  });

  const Evidence evidence = evidence_without(folds, nullptr);
  pipeline.weights = blend_weights(parts, evidence, training.target_freedom);
  for (const HeldOut& fold : folds) {
    // A year's own error must not have shaped the weights that it judges.
    const auto weights = blend_weights(parts, evidence_without(folds, &fold), training.target_freedom);
    for (size_t i = 0; i < fold.years.size(); ++i)
      std::ranges::copy(blended(pipeline, fold.fold, fold.anomalies[i], weights),
                        pipeline.held_out.row(fold.years[i]).begin());
  }
  if (exhibits) {
    if (parts.size() > 1)
      exhibits->push_back(blend_exhibit(parts, pipeline.weights, evidence, training.target_freedom));
    show_correlations(training, settings, *exhibits);
  }
  pipeline.fold = std::move(training.fold);
  return pipeline;
}

std::vector<float> Pipeline::predict(const Outlook& outlook) const {
  return blended(*this, fold, predict_parts(models, fold, outlook), weights);
}

Archive Pipeline::save() const {
  Archive archive;
  archive.put_child("fold", fold.save());
  archive.put("kinds", kinds);
  archive.put_child("models", save_each(models, &Model::save));
  archive.put("weights", weights);
  archive.put_count("rainfall", rainfall ? 1 : 0);
  archive.put("observed", observed);
  archive.put("held_out", held_out);
  return archive;
}

Pipeline Pipeline::load(const Archive& archive, const Layout& layout) {
  Pipeline pipeline{.fold = Fold::load(archive.child("fold")),
                    .kinds = archive.get<Archive::Texts>("kinds"),
                    .weights = archive.get<std::vector<double>>("weights"),
                    .rainfall = archive.count("rainfall") != 0,
                    .observed = archive.get<Matrix<float>>("observed"),
                    .held_out = archive.get<Matrix<float>>("held_out")};
  for (size_t part = 0; part < pipeline.kinds.size(); ++part)
    pipeline.models.push_back(load_model(pipeline.kinds[part], archive.child("models").child(std::to_string(part))));
  const Fold& fold = pipeline.fold;
  const auto fits = [](const Anomalies& anomalies, const Source& source) {
    return std::ranges::all_of(anomalies.locations, [&](size_t location) { return location < source.space.size(); });
  };
  require_intact(!pipeline.kinds.empty() && pipeline.weights.size() == pipeline.kinds.size() && fold.size() > 0 &&
                 fits(fold.target, layout.target) && std::ranges::equal(fold.predictors, layout.predictors, fits));
  for (const Matrix<float>* values : {&pipeline.observed, &pipeline.held_out})
    require_intact(values->rows() == fold.size() && values->columns() == layout.target.space.size());
  return pipeline;
}

}  // namespace eofcast::seasonal
