#include "verify/scorer.hpp"

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "verify/box_series.hpp"
#include "verify/case_scorer.hpp"
#include "verify/correlations.hpp"
#include "verify/ledger.hpp"
#include "verify/thin.hpp"
#include "verify/verdict.hpp"

namespace eofcast {
namespace {

using namespace verify;

constexpr size_t block_size = 4096;
/// Leads x locations of the maps, which come to about 45 MB of sums.
constexpr size_t most_map_cells = 105'000;
constexpr size_t most_station_tracks = 16;

void check_shapes(const Outcome& issue, size_t leads, size_t locations, size_t boxes) {
  const auto require = [&](const char* part, View<const float> matrix, size_t columns) {
    if (matrix.rows() != leads || matrix.columns() != columns)
      throw Error("cannot score the {}: expected {} leads x {} places, found {} x {}", part, leads, columns,
                  matrix.rows(), matrix.columns());
  };
  const auto allow = [&](const char* part, View<const float> matrix, size_t columns) {
    if (!matrix.empty()) require(part, matrix, columns);
  };
  const Forecast& forecast = issue.forecast;
  require("forecast", forecast.field.mean, locations);
  require("observations", issue.observed, locations);
  require("climatology", issue.reference.climatology, locations);
  allow("persistence", issue.reference.persistence, locations);
  allow("error in modes", issue.error_in_modes, locations);
  for (const auto* bound : {&forecast.field.lower, &forecast.field.upper}) allow("interval", *bound, locations);
  for (const auto* bound : {&forecast.indices.lower, &forecast.indices.upper}) allow("index interval", *bound, boxes);
  for (const auto* bound : {&issue.reference.lower_tercile, &issue.reference.upper_tercile})
    allow("tercile bounds", *bound, locations);
  for (const auto* fields : {&forecast.terciles, &forecast.quantiles, &forecast.members})
    for (const auto& field : *fields) require("distribution", field, locations);
  if (!forecast.terciles.empty() && forecast.terciles.size() != 3)
    throw Error("cannot score the terciles: expected 3 categories, found {}", forecast.terciles.size());
}

TrackRecorder::Entry area_mean(const Tally& tally) {
  const auto mean = [&](double departure) {
    return static_cast<float>((tally.sums[normal] + departure) / tally.sums[cases]);
  };
  return {mean(tally.sums[term_of(model, anomaly)]), missing_value, missing_value, mean(tally.sums[observed_anomaly]),
          mean(0)};
}

}  // namespace

Keys VerifySettings::keys() { return {{.name = "tolerance", .slot = &tolerance, .least = 0}}; }

struct Scorer::State {
  /// Without its space, of which only the weights are needed.
  ScorerSetup setup;
  std::vector<double> weight;
  Rules rules;
  Thinned mapped;
  Matrix<CellTally> cells;  ///< lead x mapped location
  /// The whole domain, then each box.
  std::vector<Ledger> ledgers;
  /// Each box, then the first stations or the area mean.
  std::vector<TrackRecorder> tracks;
  YearCorrelations correlations;
  bool is_grid = false;
  std::vector<Instant> valid_time;
  size_t issues = 0, rank_bins = 10;

  Tally tally_block(const Outcome& issue, size_t lead, size_t first);
  void add_domain(const Outcome& issue, int month);
  void add_box(const Outcome& issue, int month, size_t index);
  std::vector<const Metric*> applicable_metrics() const;
  std::vector<ScoreMap> draw_maps(const std::vector<const Metric*>& chosen) const;
};

Tally Scorer::State::tally_block(const Outcome& issue, size_t lead, size_t first) {
  CaseScorer judge(issue, lead, rules);
  Tally tally(rank_bins);
  const std::vector<size_t>& kept = mapped.locations;
  size_t cell = std::ranges::lower_bound(kept, first) - kept.begin();
  const size_t end = std::min(first + block_size, weight.size());
  std::array<Judgement, 32> batch;
  for (size_t start = first; start < end; start += batch.size()) {
    const std::span judged(batch.data(), std::min(batch.size(), end - start));
    judge(start, judged);
    tally.add(judged, std::span(weight).subspan(start));
    for (; cell < kept.size() && kept[cell] < start + judged.size(); ++cell)
      cells(lead, cell).add(judged[kept[cell] - start]);
  }
  return tally;
}

void Scorer::State::add_domain(const Outcome& issue, int month) {
  const size_t blocks = (weight.size() + block_size - 1) / block_size;
  std::vector<Tally> parts(setup.leads * blocks, Tally(0));
  parallel_for(parts.size(),
               [&](size_t job) { parts[job] = tally_block(issue, job / blocks, job % blocks * block_size); });
  for (size_t lead = 0; lead < setup.leads; ++lead) {
    Tally& whole = parts[lead * blocks];
    for (size_t block = 1; block < blocks; ++block) whole.add(parts[lead * blocks + block]);
    ledgers[0].add(month, lead, whole);
    if (is_grid) tracks.back().add(area_mean(whole));
  }
  if (!is_grid)
    for (size_t track = setup.indices.size(); track < tracks.size(); ++track)
      tracks[track].add(issue, track - setup.indices.size());
}

void Scorer::State::add_box(const Outcome& issue, int month, size_t index) {
  const Region& box = setup.indices[index];
  const BoxOutcome series = box_means(issue, weight, box, index);
  tracks[index].add(series.view(), 0);
  for (size_t lead = 0; lead < setup.leads; ++lead) {
    // Terciles are issued for cells and not for their mean, so a box's category scores pool its cells.
    CaseScorer judge(issue, lead, rules);
    Tally pooled(rank_bins), tally(rank_bins);
    for (const size_t location : box.locations) pooled.add(judge(location), weight[location]);
    tally.add(CaseScorer(series.view(), lead, rules)(0), 1);
    if (pooled.sums[cases] > 0) tally.add_categories(pooled, 1 / pooled.sums[cases]);
    ledgers[index + 1].add(month, lead, tally);
  }
}

std::vector<const Metric*> Scorer::State::applicable_metrics() const {
  // A table of seasonal rainfall often names only its stations, so any amount that is never negative counts.
  const bool amounts = is_rainfall(setup.variable) || (setup.seasonal && ledgers[0].total(negative_cases) == 0);
  std::vector<const Metric*> chosen;
  for (const Metric& metric : metrics()) {
    if (metric.name == "mean_relative_error" && !amounts) continue;
    if (metric.name == "within_tolerance" && !setup.settings.tolerance) continue;
    chosen.push_back(&metric);
  }
  return chosen;
}

std::vector<ScoreMap> Scorer::State::draw_maps(const std::vector<const Metric*>& chosen) const {
  std::vector<ScoreMap> maps;
  maps.reserve(chosen.size());
  for (const Metric* metric : chosen)
    maps.push_back({std::string(metric->name), Matrix<float>(cells.rows(), cells.columns(), missing_value)});
  parallel_blocks(cells.flat().size(), block_size, [&](size_t first, size_t count) {
    for (size_t cell = first; cell < first + count; ++cell) {
      const Totals totals = cells.flat()[cell].totals();
      for (size_t map = 0; map < maps.size(); ++map)
        if (const auto value = static_cast<float>(chosen[map]->value(totals, model)); std::isfinite(value))
          maps[map].values.flat()[cell] = value;
    }
  });
  std::erase_if(maps, [](const ScoreMap& map) { return !has_value(map.values.flat()); });
  return maps;
}

Scorer::Scorer(ScorerSetup setup) : state_(std::make_unique<State>()) {
  Space space = std::exchange(setup.space, {});
  if (setup.leads == 0 || space.size() == 0) throw Error("cannot score a forecast with no leads or no locations");
  State& state = *state_;
  state.rules = {.tolerance = static_cast<float>(setup.settings.tolerance.value_or(0)),
                 .may_be_dry = setup.seasonal || is_rainfall(setup.variable)};
  state.mapped = thin(space, most_map_cells / setup.leads);
  state.cells = Matrix<CellTally>(setup.leads, state.mapped.locations.size());
  state.is_grid = space.is_grid();
  state.ledgers.emplace_back("all", setup.leads);
  for (const Region& box : setup.indices) {
    state.ledgers.emplace_back(box.name, setup.leads);
    state.tracks.emplace_back(box.name);
  }
  if (state.is_grid) state.tracks.emplace_back("Area mean");
  for (size_t station = 0; station < std::min(space.names.size(), most_station_tracks); ++station)
    state.tracks.emplace_back(space.names[station]);
  state.weight = std::move(space.weight);
  state.setup = std::move(setup);
}

Scorer::~Scorer() = default;

void Scorer::add(const Outcome& issue) {
  State& state = *state_;
  const ScorerSetup& setup = state.setup;
  check_shapes(issue, setup.leads, state.weight.size(), setup.indices.size());
  if (state.issues++ == 0 && issue.forecast.members.size() > 1) state.rank_bins = issue.forecast.members.size() + 1;
  const std::vector<Instant>& valid = issue.forecast.valid_time;
  for (size_t lead = 0; lead < setup.leads; ++lead)
    state.valid_time.push_back(lead < valid.size() ? valid[lead] : issue.forecast.init);
  if (setup.seasonal && setup.leads == 1) state.correlations.add(issue, state.mapped);
  const int month = to_date(issue.forecast.init, setup.calendar).month;
  parallel_for(state.ledgers.size(), [&](size_t region) {
    if (region == 0)
      state.add_domain(issue, month);
    else
      state.add_box(issue, month, region - 1);
  });
}

Verification Scorer::finish() const {
  const State& state = *state_;
  const ScorerSetup& setup = state.setup;
  Verification result{.model = setup.model, .issues = state.issues, .leads = setup.leads};
  if (state.issues > 0) {
    const Reckoning reckoning{.metrics = state.applicable_metrics(), .every = std::max<size_t>(setup.every, 1)};
    for (const Ledger& ledger : state.ledgers) ledger.report(reckoning, result);
    result.map_space = state.mapped.space;
    result.maps = state.draw_maps(reckoning.metrics);
    for (const TrackRecorder& track : state.tracks) result.tracks.push_back(track.finish(setup.leads));
    result.valid_time = Matrix<Instant>(state.issues, setup.leads, state.valid_time);
    if (setup.seasonal && setup.leads == 1) state.correlations.report(setup.indices.size(), result);
  }
  const Ledger& domain = state.ledgers[0];
  const double unforecast = domain.total(unforecast_cases), unreferenced = domain.total(unreferenced_cases);
  const double observed = domain.total(cases) + unforecast + unreferenced;
  pass_verdict(result, {.no_forecast = unforecast / observed, .no_climatology = unreferenced / observed});
  return result;
}

}  // namespace eofcast
