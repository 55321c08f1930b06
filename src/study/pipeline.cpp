#include "study/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "core/archive_list.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "learn/kinds.hpp"
#include "study/normals_fit.hpp"

namespace eofcast {
namespace {

/// A regression can pass zero, but the mean of an amount cannot reach it. A season, unlike a day, is never sure to be
/// dry.
constexpr double least_share_of_season = 0.05, least_share_of_step = 0.001;

bool have_one_shape(const Frame& a, const Frame& b) {
  const auto same_places = [](const Climate& x, const Climate& y) {
    return x.climatology.locations() == y.climatology.locations() &&
           x.climatology.has_seasons() == y.climatology.has_seasons();
  };
  return same_places(a.climate, b.climate) && a.spans == b.spans && a.has_baseline == b.has_baseline &&
         a.has_steady_mean == b.has_steady_mean &&
         std::ranges::equal(a.predictors, b.predictors, same_places, &PredictorTransform::climate,
                            &PredictorTransform::climate);
}

/// What was trained on simulations adapts afresh to a whole record.
bool is_warm_start(const ModelPointer& model) { return model->trains_on() && !model->pretraining(); }

/// The network of a learner's space among earlier parts, if there is one.
const Model* forerunner(const Learner& learner, const Parts& earlier) {
  for (const ModelPointer& model : earlier.models)
    if (learner.kind->is(ModelKind::network) && is_warm_start(model) &&
        (model->basis() != nullptr) == (learner.settings.space == "modes"))
      return model.get();
  return nullptr;
}

Parts fit_parts(const Task& record, const TrainingPeriod& period, const Pipeline::Options& options) {
  const Settings& settings = options.settings;
  Parts parts{Frame::fit(record, period, settings.transform)};
  const bool warm = options.start != nullptr && std::ranges::any_of(options.start->models, is_warm_start) &&
                    have_one_shape(parts.frame, options.start->frame);
  // A network knows a predictor by the modes that it was trained on.
  if (warm) parts.frame.predictors = options.start->frame.predictors;
  Random random = Random(settings.seed).fork(period.end);
  for (const size_t row : period.chosen) random = random.fork(row);
  const TrainingSet training(parts.frame, record, {period, static_cast<size_t>(*settings.forecast.leads), random},
                             options.monitor);
  for (Learner learner : options.learners) {
    options.monitor.check();
    std::atomic<double> left = 1;
    learner.on_progress = [&](double share) {
      left -= share;
      if (options.shows_progress) options.monitor.advance(share);
    };
    // Of a blend, one part shows what the predictors have to do with the target.
    if (options.learners.size() == 1 || learner.name == "pcr") learner.exhibits = options.exhibits;
    const Model* earlier = warm ? forerunner(learner, *options.start) : nullptr;
    parts.kinds.push_back(learner.kind);
    parts.models.push_back(earlier != nullptr ? earlier->trained_on(training) : learner.kind->fit(learner, training));
    learner.on_progress(left);
  }
  return parts;
}

void validate(const Task& record, const Round& round, Evidence& evidence, Pipeline::Options options) {
  options.exhibits = nullptr;
  options.start = nullptr;
  // Fits to seasons are small, and share the threads. A fit to steps uses them all, and much memory.
  const size_t at_once = record.seasonal() ? round.validation.size() : 1;
  for (size_t first = 0; first < round.validation.size(); first += at_once) {
    std::vector<Parts> fits(at_once);
    parallel_for(at_once,
                 [&](size_t i) { fits[i] = fit_parts(record, round.validation[first + i].training, options); });
    for (size_t i = 0; i < at_once; ++i) {
      HistoryStream stream = fits[i].histories(record);
      for (const Case issue : round.validation[first + i].cases) {
        options.monitor.check();
        const History& history = stream.at(issue.row, evidence.leads());
        evidence.add(fits[i].frame, issue, history, fits[i].forecast(history), round.fit.training.end);
      }
    }
  }
}

/// The blend's forecasts of the training cases at the sampled places: out of sample where the evidence has them. Starts
/// are too precious to pass over, so the issues that were the first to know one are added, from the final models.
std::vector<PastForecast> past_forecasts(const Task& record, const TrainingPeriod& period, const Evidence& evidence,
                                         const SampledPlaces& sampled, const Pipeline& pipeline) {
  constexpr size_t most_added = 400;
  const Frame& frame = pipeline.parts.frame;
  const size_t leads = evidence.leads();
  std::map<size_t, PastForecast> by_row;
  const auto add = [&](Case issue, const auto& forecast_at) {
    PastForecast& past = by_row[issue.row] = {
        issue, {leads, sampled.places.size(), missing_value}, {leads, sampled.places.size(), missing_value}};
    const Matrix<float> normal = frame.climate.climatology.ahead(issue.target().time, issue.row, leads);
    for (size_t lead = 0; lead < leads && issue.row + lead + 1 < period.end; ++lead) {
      for (size_t i = 0; const size_t place : sampled.places) {
        const float observed =
            issue.outcome(lead + 1)(lead, frame.climate.climatology.locations()[place]) - normal(lead, place);
        past.observed(lead, i) = observed;
        past.forecast(lead, i) = forecast_at(lead, i, observed);
        ++i;
      }
    }
  };
  for (const Evidence::Entry& entry : evidence.entries()) {
    add(entry.issue, [&](size_t lead, size_t i, float observed) {
      return observed + static_cast<float>(blended(pipeline.blend.weights_at(lead, sampled.places[i]),
                                                   entry.sampled_errors, lead, sampled.columns[i]));
    });
  }
  std::vector<Case> fresh;
  for (Case issue{&record, pipeline.parts.lookback()}; period.chosen.empty() && issue.row + 1 < period.end;
       ++issue.row) {
    const auto starts_here = [&](const Guidance& guidance) {
      const std::optional<GuidanceValues> values = guidance_at(guidance, issue, leads, frame, {});
      return values && values->age == 0;
    };
    if (!by_row.contains(issue.row) && std::ranges::any_of(record.guidance, starts_here)) fresh.push_back(issue);
  }
  HistoryStream stream = pipeline.parts.histories(record);
  for (const size_t pick : spread_over(0, fresh.size(), most_added)) {
    const Matrix<float> anomalies = pipeline.blend.apply(pipeline.parts.forecast(stream.at(fresh[pick].row, leads)));
    add(fresh[pick], [&](size_t lead, size_t i, float /*observed*/) { return anomalies(lead, sampled.places[i]); });
  }
  std::vector<PastForecast> past;
  past.reserve(by_row.size());
  for (auto& [row, each] : by_row) past.push_back(std::move(each));
  return past;
}

Bounds overruled(Bounds bounds, const Past& training, const Settings& settings) {
  const std::string& distribution = settings.seasonal.distribution;
  const bool by_key = !settings.forecast.bounds.empty();
  if (distribution != "auto") bounds.is_amount = distribution == "gamma";
  if (!by_key && distribution != "gamma") return bounds;
  const auto least = static_cast<float>(by_key ? settings.forecast.bounds[0] : 0);
  const auto most = static_cast<float>(by_key ? settings.forecast.bounds[1] : HUGE_VAL);
  const float slack = std::ranges::max(bounds.slack);
  for (size_t row = 0; row < training.rows(); ++row) {
    for (const float value : training.values().row(row)) {
      if (!(value < least - slack || value > most + slack)) continue;
      throw DataError(
          "{} expects values from {:g} to {:g}, but the target has {:g} at {}; {}",
          by_key ? "forecast.bounds" : "seasonal.distribution = \"gamma\"", least, most, value,
          training.time().label(row),
          by_key ? "widen them, or mark that value as missing" : "use \"normal\" for a target that can be negative");
    }
  }
  bounds.overrule(least, most);
  return bounds;
}

}  // namespace

size_t Parts::lookback() const {
  size_t rows = 1;
  for (const ModelPointer& model : models) rows = std::max(rows, model->lookback());
  return rows;
}

size_t Parts::longest_look() const {
  const bool reads_means = !frame.spans.empty() && (kinds.size() > 1 || !kinds.front()->is(ModelKind::reference));
  return std::max(lookback(), reads_means ? frame.spans.back() : 1);
}

Favourite Parts::favourite(size_t leads) const {
  const auto found =
      std::ranges::find_if(models, [](const ModelPointer& model) { return model->pretraining() != nullptr; });
  Favourite result{static_cast<size_t>(found - models.begin())};
  for (size_t lead = 0; found != models.end() && lead < leads; ++lead)
    result.weights.push_back((*found)->vouched_weight(lead));
  return result;
}

std::shared_ptr<const pretrained::Pretraining> Parts::pretraining() const {
  const size_t part = favourite(0).part;
  return part < models.size() ? models[part]->pretraining() : nullptr;
}

HistoryStream Parts::histories(const Task& record) const {
  return {frame, record, lookback(), std::ranges::any_of(models, &Model::reads_cycle_drift)};
}

std::vector<Matrix<float>> Parts::forecast(const History& history) const {
  std::vector<Matrix<float>> anomalies(models.size());
  parallel_blocks(models.size(), frame.is_small() ? models.size() : 1, [&](size_t first, size_t count) {
    for (size_t part = first; part < first + count; ++part) anomalies[part] = models[part]->forecast(frame, history);
  });
  return anomalies;
}

Pipeline Pipeline::fit(const Task& record, const Round& round, Evidence& evidence, const Options& options) {
  const Settings& settings = options.settings;
  const TrainingPeriod& period = round.fit.training;
  const Series& series = record.target.series;
  validate(record, round, evidence, options);
  Pipeline pipeline{.parts = fit_parts(record, period, options),
                    .fitted_until = series.time.periods[period.end - 1].middle()};
  const Frame& frame = pipeline.parts.frame;

  const Series seasons = record.seasonal() ? chosen_rows(series, period.chosen, 0, 0) : Series{};
  const Past training = record.seasonal() ? Past(seasons) : Past(series, period.end);
  pipeline.normals = fit_normals(record, round.fit, training, frame.climate, settings);
  pipeline.bounds = overruled(pipeline.normals.bounds, training, settings);
  const bool is_reference = options.learners.size() == 1 && options.learners.front().kind->is(ModelKind::reference);
  // A reference must be able to repeat a step without rain.
  if (!is_reference) pipeline.least_share = record.seasonal() ? least_share_of_season : least_share_of_step;
  pipeline.blend =
      Blend::fit(evidence, frame, options.learners, record.indices, pipeline.parts.favourite(evidence.leads()));
  pipeline.spread = Spread::fit(evidence, pipeline.blend, frame, pipeline.bounds, training);
  if (settings.seasonal.distribution == "normal") std::ranges::fill(pipeline.spread.shapes, ErrorShape());
  pipeline.combination = Combination::of_sources(record, period, frame, evidence.leads());
  if (!record.guidance.empty() && !is_reference) {
    const SampledPlaces sampled(evidence, frame);
    Exhibit exhibit = pipeline.combination.calibrate(past_forecasts(record, period, evidence, sampled, pipeline), frame,
                                                     sampled.places);
    if (options.exhibits != nullptr) options.exhibits->insert(options.exhibits->begin(), std::move(exhibit));
  }
  return pipeline;
}

Archive Pipeline::save() const {
  Archive archive;
  Archive::Texts kinds;
  for (const ModelKind* kind : parts.kinds) kinds.push_back(kind->name);
  archive.put_child("frame", parts.frame.save());
  archive.put("kinds", kinds);
  put_list(archive, "models", parts.models, &Model::save);
  archive.put_child("blend", blend.save());
  archive.put_child("spread", spread.save());
  archive.put_child("combination", combination.save());
  archive.put_child("normals", normals.save());
  archive.put_child("bounds", bounds.save());
  archive.put("least_share", least_share);
  archive.put("fitted_until", fitted_until);
  return archive;
}

Pipeline Pipeline::load(const Archive& archive, const Settings& settings) {
  Pipeline pipeline{{Frame::load(archive.child("frame"), settings.transform)},
                    Blend::load(archive.child("blend")),
                    Spread::load(archive.child("spread")),
                    Combination::load(archive.child("combination")),
                    Normals::load(archive.child("normals")),
                    Bounds::load(archive.child("bounds")),
                    archive.get<double>("least_share"),
                    archive.get<Instant>("fitted_until")};
  Parts& parts = pipeline.parts;
  for (const std::string& name : archive.get<Archive::Texts>("kinds")) {
    const ModelKind* kind = parts.kinds.emplace_back(find_kind(name, !parts.frame.years.empty()));
    if (kind == nullptr)
      throw DataError("the stored model has a part of the unknown kind '{}'; upgrade eofcast or run its recipe again",
                      name);
    parts.models.push_back(kind->load(archive.child("models").child(std::to_string(parts.models.size()))));
  }
  const size_t places = parts.frame.places();
  require_intact(!parts.models.empty() && pipeline.spread.size.columns() == places &&
                 pipeline.bounds.lower.size() == places && pipeline.normals.climatology.size() == places);
  return pipeline;
}

}  // namespace eofcast
