#include "study/migration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/archive_list.hpp"
#include "study/combination.hpp"
#include "study/distribution.hpp"
#include "study/error_state.hpp"
#include "study/spread.hpp"
#include "transform/normals.hpp"
#include "transform/season.hpp"

namespace eofcast {
namespace {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;

/// What a place of a seasonal target needed, of values and of errors.
constexpr size_t least_years = 4;

Floats narrowed(const Doubles& values) { return {values.begin(), values.end()}; }

/// Changes a child in place.
template <class Change>
void edit(Archive& archive, const std::string& name, const Change& change) {
  Archive child = archive.take(name);
  change(child);
  archive.put_child(name, std::move(child));
}

template <class Change>
void edit_each(Archive& archive, const std::string& name, const Change& change) {
  edit(archive, name, [&](Archive& list) {
    for (size_t i = 0, count = list.children().size(); i < count; ++i)
      edit(list, std::to_string(i), [&](Archive& item) { change(i, item); });
  });
}

/// Format 1 knew only the bound of an amount, which nothing disproved.
Bounds bounds_of(bool is_amount, Floats dry_share) {
  const Floats any(dry_share.size());
  Bounds bounds{any, any, any, is_amount, std::move(dry_share)};
  bounds.overrule(is_amount ? 0 : -HUGE_VALF, HUGE_VALF);
  return bounds;
}

Matrix<float> exponents_of(size_t leads, StateTerm term, float exponent) {
  Matrix<float> exponents(leads, state_terms);
  for (size_t lead = 0; lead < leads; ++lead) exponents(lead, term) = exponent;
  return exponents;
}

void add_momentum(Archive& climate) { climate.put("momentum", Floats(climate.get<Floats>("variance").size())); }

std::string migrate_step_model(Archive& model, size_t places) {
  std::string type = model.get<std::string>("type");
  if (type == "ridge") {
    std::vector<size_t> groups(model.flag("local") ? places : 0);
    std::iota(groups.begin(), groups.end(), 0);
    model.put_counts("groups", groups);
  }
  if (type != "reference") return type == "network" ? "lstm" : type;
  model.put_flag("carried", model.get<std::string>("kind") != "climatology");
  return model.get<std::string>("kind");
}

Archive of_steps(Archive pipeline, const TimeAxis& last) {
  const Archive climate = pipeline.child("frame").child("climate");
  const size_t places = climate.get<Floats>("variance").size();
  const Bounds bounds = bounds_of(climate.flag("is_amount"), Floats(places));
  edit(pipeline, "frame", [](Archive& frame) {
    edit(frame, "climate", add_momentum);
    frame.put("years", Doubles());
    frame.put("gain", Floats());
    frame.put("year_anomalies", Matrix<float>());
    frame.put_child("predictors", frame.take("drivers"));
    edit_each(frame, "predictors", [](size_t /*i*/, Archive& predictor) {
      edit(predictor, "climate", add_momentum);
      predictor.put("limit", 0.0);
      predictor.put_flag("known_ahead", false);
      predictor.put("years", Matrix<float>());
    });
  });
  Archive::Texts kinds;
  edit_each(pipeline, "models",
            [&](size_t /*i*/, Archive& model) { kinds.push_back(migrate_step_model(model, places)); });
  pipeline.put("kinds", kinds);
  edit(pipeline, "spread", [&](Archive& spread) {
    const size_t leads = spread.get<Matrix<float>>("size").rows();
    spread.put("unexplained", Matrix<float>(leads, places));
    spread.put("exponents",
               bounds.is_amount ? exponents_of(leads, normal_term, 0.5) : exponents_of(leads, season_term, 1));
  });
  Archive percentiles = pipeline.take("percentiles");
  percentiles.put("spacing", Floats(places));
  percentiles.put("origin", Floats(places));
  const Normals normals{.climatology = Climatology::load(climate.child("climatology")),
                        .bounds = bounds,
                        .percentiles = Percentiles::load(percentiles)};
  pipeline.put_child("normals", normals.save());
  pipeline.put_child("bounds", bounds.save());
  pipeline.put("least_share", 0.001);
  pipeline.put("last_stamp", last.stamps.back());
  pipeline.put("ready_year", std::int64_t{0});
  return pipeline;
}

Climate climate_of(const Archive& anomalies, const Floats& mean, Floats coverage) {
  Archive climatology;
  climatology.put_count("annual_harmonics", 0);
  climatology.put_count("daily_harmonics", 0);
  climatology.put_counts("locations", anomalies.counts("locations"));
  climatology.put("coverage", std::move(coverage));
  climatology.put("coefficients", Matrix<float>(1, mean.size(), mean));
  const Floats none(mean.size());
  return {Climatology::load(climatology), none, none, none};
}

/// One series' held-out errors in units of a normal year's, and the size of an error to come, if they are enough.
std::pair<Floats, float> errors_of(const Floats& observed, const Floats& held_out, bool is_amount) {
  double sum = 0, seen = 0, squares = 0, count = 0;
  for (const float value : observed)
    std::tie(sum, seen) = std::isnan(value) ? std::pair(sum, seen) : std::pair(sum + value, seen + 1);
  Floats errors(observed.size());
  for (size_t year = 0; year < errors.size(); ++year) {
    if (std::isnan(observed[year] - held_out[year])) continue;
    errors[year] = (observed[year] - held_out[year]) /
                   std::sqrt(is_amount ? relative_level(held_out[year], static_cast<float>(sum / seen)) : 1);
    squares += double{errors[year]} * errors[year];
    count += 1;
  }
  // Format 1 took this for the widening of Student's t.
  return {errors,
          count < least_years ? missing_value : static_cast<float>(std::sqrt(squares / count) * (1 + 0.66 / count))};
}

Archive spread_of_seasons(const Archive& old, const Space& space, const std::vector<size_t>& locations,
                          const std::vector<Region>& indices) {
  const auto &observed = old.get<Matrix<float>>("observed"), &held_out = old.get<Matrix<float>>("held_out");
  const bool is_amount = old.flag("rainfall");
  const auto errors_in = [&](const Region& region) {
    Floats truth, forecast;
    for (size_t year = 0; year < observed.rows(); ++year) {
      truth.push_back(region_mean(observed.row(year), space, region));
      forecast.push_back(region_mean(held_out.row(year), space, region));
    }
    return errors_of(truth, forecast, is_amount);
  };
  Spread spread{{1, locations.size()},
                {1, indices.size()},
                // Climatology gave equal chances, and every other kind read them at the sample's terciles.
                {1, locations.size(), old.get<Archive::Texts>("kinds").at(0) == "climatology" ? 1.0F : 0.0F},
                exponents_of(1, level_term, 0.5),
                {ErrorShape()},
                {observed.rows(), locations.size()}};
  for (size_t place = 0; place < locations.size(); ++place) {
    const auto [errors, size] = errors_in({"", {locations[place]}});
    spread.size(0, place) = size;
    for (size_t year = 0; year < errors.size(); ++year) spread.fields(year, place) = errors[year];
  }
  for (size_t index = 0; index < indices.size(); ++index)
    spread.index_size(0, index) = errors_in(indices[index]).second;
  return spread.save();
}

Archive migrate_seasonal_model(const std::string& kind, Archive model) {
  Archive migrated;
  if (model.has("shares") && !model.has("modes")) {
    const Floats shares = narrowed(model.get<Doubles>("shares"));
    migrated.put_flag("carried", kind != "climatology");
    migrated.put_flag("follows_baseline", false);
    migrated.put("slopes", Matrix<float>(1, shares.size(), shares));
    return migrated;
  }
  if (kind == "pcr" || kind == "cca") return model;
  const char* list = model.has("kind") ? "equations" : "terms";
  migrated.put_child(list, std::move(model));
  return migrated;
}

Archive of_seasons(Archive old, const Input& target, const std::vector<Region>& indices, const Settings& settings) {
  const Space& space = target.series.space;
  const Archive &fold = old.child("fold"), &anomalies = fold.child("target");
  const std::vector<size_t> locations = anomalies.counts("locations");
  const auto& observed = old.get<Matrix<float>>("observed");
  require_intact(observed.columns() == space.size() && !locations.empty() && locations.back() < space.size());
  Archive pipeline;
  pipeline.put_child("spread", spread_of_seasons(old, space, locations, indices));

  // A place with too few errors had no forecast.
  Floats mean = narrowed(anomalies.get<Doubles>("mean"));
  const Floats coverage = narrowed(fold.get<Doubles>("coverage"));
  for (size_t place = 0; place < mean.size(); ++place)
    mean[place] += 0 * pipeline.child("spread").get<Matrix<float>>("size")(0, place);
  Frame frame{.climate = climate_of(anomalies, mean, coverage), .space = space.subset(locations)};
  frame.predictors = load_list(fold, "predictors", [](const Archive& each) {
    const Floats means = narrowed(each.get<Doubles>("mean"));
    return PredictorTransform{.climate = climate_of(each, means, Floats(means.size(), 1)),
                              .gain = narrowed(each.get<Doubles>("scale")),
                              .limit = static_cast<float>(each.get<double>("limit")),
                              .years = each.get<Matrix<float>>("values")};
  });
  frame.years = fold.get<Doubles>("years");
  frame.gain = narrowed(anomalies.get<Doubles>("scale"));
  frame.year_anomalies = anomalies.get<Matrix<float>>("values");
  pipeline.put_child("frame", frame.save());

  std::vector<size_t> rows(observed.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const Series years = chosen_rows({season_variable(target.series.variable, target.statistic),
                                    TimeAxis::regular({}, {.months = 12}, rows.size()), space, observed},
                                   rows, 0, least_years);
  const Normals normals = Normals::fit(Past(years), Climate::of_seasons(Past(years)),
                                       {settings.forecast.percentiles, settings.seasonal.dry, old.flag("rainfall")});
  pipeline.put_child("normals", normals.save());
  pipeline.put_child("bounds", bounds_of(old.flag("rainfall"), normals.bounds.dry_share).save());

  // Climatology took what the weights lacked of 1, and departs from normal by nothing, so it needs no place among them.
  const auto kinds = old.get<Archive::Texts>("kinds");
  edit_each(old, "models",
            [&](size_t i, Archive& model) { model = migrate_seasonal_model(kinds.at(i), std::move(model)); });
  pipeline.put("kinds", kinds);
  pipeline.put_child("models", old.take("models"));
  Archive blend;
  Matrix<float> weights(kinds.size(), locations.size());
  for (size_t part = 0; part < kinds.size(); ++part)
    std::ranges::fill(weights.row(part), old.get<Doubles>("weights").at(part));
  blend.put_count("parts", kinds.size());
  blend.put("weights", std::move(weights));
  pipeline.put_child("blend", std::move(blend));

  pipeline.put("least_share", kinds.at(0) == "persistence" ? 0 : 0.05);
  pipeline.put("first_stamp", Instant{0});
  pipeline.put("last_stamp", Instant{0});
  pipeline.put("share_with_data", 0.0);
  pipeline.put("ready_year", old.get<std::int64_t>("newest_year") - 1);
  return pipeline;
}

}  // namespace

Archive pipeline_of_format_1(Archive old, const Input& target, const std::vector<Region>& indices,
                             const Settings& settings) {
  const bool by_steps = old.has("task");
  Archive pipeline =
      by_steps ? of_steps(std::move(old), target.series.time) : of_seasons(std::move(old), target, indices, settings);
  // Its errors were not sized to a mean square of 1, so no track record corrects them.
  pipeline.put("fitted_until", std::numeric_limits<Instant>::max());
  pipeline.put_child("combination", Combination().save());
  return pipeline;
}

}  // namespace eofcast
