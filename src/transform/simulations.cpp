#include "transform/simulations.hpp"

#include <algorithm>
#include <cmath>

#include "core/linalg.hpp"
#include "core/random.hpp"
#include "core/vector_math.hpp"
#include "transform/anomalies.hpp"
#include "transform/pod.hpp"
#include "transform/season.hpp"

namespace eofcast {
namespace {

/// Enough for the basin-wide patterns that models share, at about 4 degrees on the globe.
constexpr size_t most_nodes = 2500;
/// Twice the modes that are shared, so that each run's part in those is nearly whole.
constexpr size_t own_modes = 96, sampled_rows = 4 * own_modes;
constexpr size_t sampled_sites = 24;

std::vector<size_t> thinned(const Space& space, const std::vector<size_t>& locations, size_t stride) {
  const size_t columns = space.grid.columns(), origin = space.cells[locations[locations.size() / 2]];
  std::vector<size_t> kept;
  std::ranges::copy_if(locations, std::back_inserter(kept), [&](size_t location) {
    const size_t cell = space.cells[location];
    return cell / columns % stride == origin / columns % stride && cell % columns % stride == origin % columns % stride;
  });
  return kept;
}

/// A predictor that names no season gives the last row that is known when the target's begins.
Season season_of(const Task& task, const Input& input) {
  if (input.season) return *input.season;
  const TimeAxis& time = input.series.time;
  const Season target = *task.target.season;
  if (time.step.months == 0) return {(target.first_month + 10) % 12 + 1, 1};
  const Period season = season_period(target, closing_year(time.periods.front(), time.calendar) + 3, time.calendar);
  const Period row = time.period_after(0, input.known_about(season, season.start, time.calendar).end - 1);
  // Some files bound a season by the middles of its months.
  const Instant margin = std::min(14 * seconds_per_day, (row.end - row.start) / 2);
  const int first = to_date(row.start + margin, time.calendar).month;
  return {first, (to_date(row.end - margin, time.calendar).month - first + 12) % 12 + 1};
}

/// The modes of a sample of the rows, bettered by one step of power iteration on them all.
Pod leading_modes(View<const float> anomalies, std::span<const double> weight) {
  const size_t gap = (anomalies.rows() + sampled_rows - 1) / sampled_rows;
  const View<const float> sample(anomalies.data(), anomalies.rows() / gap, anomalies.columns(),
                                 gap * anomalies.stride());
  Pod rough = Pod::fit(sample, weight, {.modes = own_modes});
  if (gap == 1 || rough.size() == 0) return rough;
  Matrix<float> coefficients = rough.encode(anomalies);
  for (size_t row = 0; row < coefficients.rows(); ++row)
    for (size_t mode = 0; mode < rough.size(); ++mode)
      coefficients(row, mode) /= static_cast<float>(rough.singular_values()[mode]);
  return Pod::fit(linalg::multiply(coefficients, anomalies, {.transpose_a = true}), weight, {.modes = own_modes});
}

void sample_sites(View<const float> anomalies, const Climate& climate, const std::vector<Stencil>& stencils,
                  Random random, ReducedRecord& record) {
  std::vector<size_t> sites;
  for (size_t place = 0; place < climate.size(); ++place)
    if (climate.varies(place)) sites.push_back(place);
  random.shuffle(sites);
  sites.resize(std::min(sites.size(), sampled_sites));
  record.sites = Matrix<float>(anomalies.rows(), sites.size() * std::tuple_size_v<Stencil>);
  for (size_t column = 0; const size_t site : sites) {
    record.persistence.push_back(climate.persistence[site]);
    const float unit = 1 / std::sqrt(climate.variance[site]);
    for (const size_t place : stencils[site]) {
      for (size_t row = 0; row < anomalies.rows(); ++row) record.sites(row, column) = unit * anomalies(row, place);
      ++column;
    }
  }
}

/// The changes of a series' anomalies from each row to the next; 0 at a gap.
Matrix<float> anomaly_changes(const Series& series) {
  if (!has_value(series.values.flat())) return {series.time.size(), series.space.size()};
  const Past past(series);
  const Climate climate = Climate::fit(past, true);
  Matrix<float> anomalies(past.rows(), climate.size());
  Anomalies(past, climate).read_observed(0, 0, anomalies);
  Matrix<float> changes = climate.climatology.on_locations(std::move(anomalies), series.space.size());
  for (size_t row = changes.rows(); row-- > 0;) {
    for (size_t i = 0; i < changes.columns(); ++i) {
      const float change = row == 0 ? 0 : changes(row, i) - changes(row - 1, i);
      changes(row, i) = std::isnan(change) ? 0 : change;
    }
  }
  return changes;
}

}  // namespace

std::string known_quantity(const Variable& variable) {
  return is_sea_surface_temperature(variable) ? "sea surface temperature" : is_rainfall(variable) ? "rain" : "";
}

Counterpart Counterpart::of(const Task& task, const Input& input, const std::vector<size_t>& trained) {
  const Space& space = input.series.space;
  Counterpart result{.locations = trained};
  while (space.is_grid() && result.locations.size() > most_nodes)
    result.locations = thinned(space, trained, ++result.stride);
  if (result.locations.size() > most_nodes) {
    result.locations = spread_over(0, trained.size(), most_nodes);
    for (size_t& location : result.locations) location = trained[location];
  }
  result.nodes = space.subset(result.locations);
  if (!input.boxes.empty()) {
    std::vector<std::string> names;
    for (const NamedBox& box : input.boxes) names.push_back(box.name);
    result = {.nodes = Space::of_stations(std::move(names))};
  }
  result.standardised = !result.nodes.is_grid() || is_rainfall(input.series.variable);
  result.quantity = known_quantity(input.series.variable);
  if (task.seasonal()) result.season = season_of(task, input);
  result.timing =
      result.season ? "the season " + describe(*result.season) : "steps of " + describe(input.series.time.step);
  return result;
}

std::vector<Stencil> stencils_of(const Space& space, size_t stride) {
  std::vector<Stencil> stencils(space.size());
  for (size_t place = 0; place < stencils.size(); ++place) stencils[place].fill(place);
  if (!space.is_grid()) return stencils;
  const Neighbours grid(space);
  const int far = static_cast<int>(stride);
  for (size_t place = 0; place < stencils.size(); ++place) {
    for (size_t point = 1; const auto& [rows, columns] : {std::pair(-far, 0), {far, 0}, {0, -far}, {0, far}}) {
      if (const size_t other = grid.at(place, rows, columns); other != Neighbours::none) stencils[place][point] = other;
      ++point;
    }
  }
  return stencils;
}

ReducedRecord ReducedRecord::of(const Series& series, const Counterpart& counterpart, const Options& options) {
  const Past past(series);
  const Climate climate = counterpart.season ? Climate::of_seasons(past) : Climate::fit(past, options.cycle);
  ReducedRecord record{.time = series.time, .weight = std::vector<double>(series.space.size())};
  if (climate.size() == 0) return record;
  for (size_t row = 0; row < past.rows(); ++row) record.present.push_back(has_value(series.values.row(row)));
  Matrix<float> anomalies(past.rows(), climate.size());
  Anomalies(past, climate).read(0, 0, anomalies);
  const std::vector<size_t>& nodes = climate.climatology.locations();
  const Space space = series.space.subset(nodes);
  if (options.with_sites)
    sample_sites(anomalies, climate, stencils_of(space, counterpart.stride), Random(options.number), record);

  std::vector<float> unit(climate.size());
  for (size_t place = 0; place < unit.size(); ++place)
    if (climate.varies(place)) unit[place] = counterpart.standardised ? 1 / std::sqrt(climate.variance[place]) : 1;
  for (size_t row = 0; row < past.rows(); ++row)
    for (size_t place = 0; place < unit.size(); ++place) anomalies(row, place) *= unit[place];
  const Pod pod = leading_modes(anomalies, space.weight);
  record.coefficients = pod.encode(anomalies);
  record.patterns = Matrix<float>(pod.size(), series.space.size());
  for (size_t place = 0; place < nodes.size(); ++place) {
    record.weight[nodes[place]] = space.weight[place];
    for (size_t mode = 0; mode < pod.size(); ++mode) record.patterns(mode, nodes[place]) = pod.modes()(mode, place);
  }
  return record;
}

// Changes from step to step are nearly independent, so that a free run never matches this many of them by chance.
bool follows_observations(const Series& run, const Series& observed, const Counterpart& counterpart) {
  constexpr size_t fewest_rows = 24, sampled_nodes = 32;
  constexpr double telling_correlation = 0.9;
  if (run.time.step != observed.time.step || counterpart.locations.empty()) return false;
  std::vector<std::pair<size_t, size_t>> rows;
  for (size_t row = 0; row < observed.time.size(); ++row) {
    const Instant middle =
        convert_calendar(observed.time.periods[row].middle(), observed.time.calendar, run.time.calendar);
    if (const size_t own = run.time.rows_known_at(middle);
        own < run.time.size() && run.time.periods[own].start <= middle)
      rows.emplace_back(own, row);
  }
  if (rows.size() < fewest_rows) return false;
  const std::vector<size_t> nodes = spread_over(0, run.space.size(), sampled_nodes);
  const auto changes_at_nodes = [&](const Series& series, const auto& location_of) {
    Series sample{{}, series.time, run.space.subset(nodes), {series.time.size(), nodes.size()}};
    for (size_t row = 0; row < series.time.size(); ++row)
      for (size_t i = 0; i < nodes.size(); ++i) sample.values(row, i) = series.values(row, location_of(nodes[i]));
    return anomaly_changes(sample);
  };
  const Matrix<float> simulated = changes_at_nodes(run, [](size_t node) { return node; });
  const Matrix<float> real = changes_at_nodes(observed, [&](size_t node) { return counterpart.locations[node]; });
  size_t varying = 0, matching = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    double product = 0, own_squares = 0, real_squares = 0;
    for (const auto& [own, row] : rows) {
      product += double{simulated(own, i)} * real(row, i);
      own_squares += double{simulated(own, i)} * simulated(own, i);
      real_squares += double{real(row, i)} * real(row, i);
    }
    if (own_squares * real_squares == 0) continue;
    ++varying;
    if (product > telling_correlation * std::sqrt(own_squares * real_squares)) ++matching;
  }
  return 2 * matching > varying;
}

}  // namespace eofcast
