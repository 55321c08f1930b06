#include "io/inspect.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/join/catalogue.hpp"
#include "io/join/grid_choice.hpp"
#include "io/join/scan.hpp"
#include "io/snapshots/snapshots.hpp"
#include "io/table/tables.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Running totals over every level.
struct ValueTally {
  /// For each location, one past the last row with a value; 0 if it has none.
  std::vector<size_t> ends;
  double sum = 0, count = 0;
  float least = std::numeric_limits<float>::infinity(), most = -std::numeric_limits<float>::infinity();
  Coverage coverage;

  void add(const Line& line) {
    double line_sum = 0, line_count = 0;
    float low = least, high = most;
    line.for_each([&](size_t i, size_t location) {
      ends[location] = std::max(ends[location], line.row + 1);
      line_sum += line.values[i];
      ++line_count;
      low = std::min(low, line.values[i]);
      high = std::max(high, line.values[i]);
    });
    std::tie(sum, count, least, most) = std::tuple(sum + line_sum, count + line_count, low, high);
  }

  void add(const Coverage& more) {
    if (coverage.filled.empty()) coverage = more;
    for (size_t row = 0; row < more.filled.size(); ++row) {
      if (more.filled[row]) coverage.filled[row] = true;
      if (more.repeated[row]) coverage.repeated[row] = true;
    }
    add_notes(coverage.notes, more.notes);
  }
};

ValueTally tally_values(ReadingPlan& plan, Monitor& monitor) {
  std::vector<std::optional<double>> levels;
  if (!plan.level) std::ranges::copy(levels_of(plan.parts), std::back_inserter(levels));
  if (levels.empty()) levels = {plan.level};
  ValueTally tally{std::vector<size_t>(plan.places.space.size())};
  for (const auto& level : levels) {
    plan.level = level;
    tally.add(scan(
        plan, {0, plan.timeline.axis.size()}, [&](const Line& line) { tally.add(line); }, monitor));
  }
  return tally;
}

/// Times too uneven to forecast from are still described. Returns whether the variable has any.
bool lay_out_time(ReadingPlan& plan, const Source& source, VariableSummary& summary) {
  if (std::ranges::all_of(plan.parts, [](const Part& part) { return part.times.stamps.empty(); })) {
    summary.problems.emplace_back("It has no time steps, so it can serve as a mask but cannot be forecast.");
    plan.timeline = {TimeAxis::regular({}, {}, 1), std::vector<std::vector<size_t>>(plan.parts.size()), {true}};
    if (plan.parts.front().timeless) plan.timeline.rows.front() = {0};
    return false;
  }
  try {
    plan.timeline = make_timeline(plan.parts, {source.from, source.until});
    summary.time_step = describe(plan.timeline.axis.step);
  } catch (const DataError& error) {
    summary.problems.emplace_back(error.what());
    plan.timeline = make_timeline(plan.parts, {source.from, source.until, true});
    summary.time_step = "uneven";
  }
  summary.calendar = calendar_name(plan.timeline.axis.calendar);
  return true;
}

std::string label_of(const TimeAxis& axis, size_t row) {
  const std::string text = axis.label(row);
  return axis.step.seconds % seconds_per_day != 0 ? text : text.substr(0, text.find('T'));
}

void describe_time(const Timeline& timeline, const Coverage& coverage, VariableSummary& summary) {
  const IndexRange rows = coverage.span();
  summary.first = label_of(timeline.axis, rows.first);
  summary.last = label_of(timeline.axis, rows.end - 1);
  for (size_t row = rows.first; row < rows.end; ++row) ++(timeline.held[row] ? summary.steps : summary.gaps);
  coverage.report(timeline, rows, summary.notes);
  if (const size_t padding = timeline.axis.size() - rows.size())
    summary.notes.push_back(fmt::format("Not counted: {} with no data at the start or end.", counted(padding, "step")));
}

void describe_stopped_stations(const ReadingPlan& plan, const ValueTally& tally, VariableSummary& summary) {
  if (plan.places.space.is_grid()) return;
  const size_t end = std::ranges::max(tally.ends);
  std::vector<std::string> stopped;
  for (size_t station = 0; station < tally.ends.size(); ++station)
    if (const size_t own = tally.ends[station]; own > 0 && own < end)
      stopped.push_back(fmt::format("{} ({})", plan.places.space.names[station], plan.timeline.axis.label(own - 1)));
  if (!stopped.empty()) summary.notes.push_back(fmt::format("These stations end early: {}.", listed(stopped)));
}

/// With `average` or `coarsen`, the record as a run would have it.
void describe_series(const Series& series, VariableSummary& summary) {
  ValueTally tally;
  for (const float value : series.values.flat()) {
    if (std::isnan(value)) continue;
    std::tie(tally.sum, tally.count) = std::pair(tally.sum + value, tally.count + 1);
    std::tie(tally.least, tally.most) = std::pair(std::min(tally.least, value), std::max(tally.most, value));
  }
  std::tie(summary.mean, summary.least, summary.most) = std::tuple(tally.sum / tally.count, tally.least, tally.most);
  summary.steps = 0;
  for (size_t row = 0; row < series.time.size(); ++row) summary.steps += has_value(series.values.row(row));
  summary.gaps = series.time.size() - summary.steps;
  summary.first = label_of(series.time, 0);
  summary.last = label_of(series.time, series.time.size() - 1);
  summary.time_step = describe(series.time.step);
  summary.grid = describe(series.space);
  summary.locations = series.space.size();
}

/// Empty for a key that is not given.
std::string toml_value(double number) { return fmt::format("{}", number); }
std::string toml_value(const std::string& text) { return text.empty() ? "" : toml_string(text); }
template <class T>
std::string toml_value(const std::optional<T>& value) {
  return value ? toml_value(*value) : "";
}
template <class T>
std::string toml_value(const std::vector<T>& values) {
  std::string text;
  for (const T& value : values) text += (text.empty() ? "" : ", ") + toml_value(value);
  return values.size() > 1 ? "[" + text + "]" : text;
}

/// The keys that are set, but for `files`: a URL may hold a password.
std::vector<std::string> recipe_lines(Source source) {
  source.files.clear();
  std::vector<std::string> lines;
  for (const Key& key : source.keys()) {
    const std::string value = std::visit([](const auto* slot) { return toml_value(*slot); }, key.slot);
    if (!value.empty()) lines.push_back(key.name + " = " + value);
  }
  return lines;
}

/// `keys` are those that read just this variable.
VariableSummary summarise(std::vector<Part> parts, const Source& keys, const ReadOptions& options, Monitor& monitor) {
  Source source = keys;
  if (source.level) keep_level(parts, source.level);
  source.coarsen.reset();
  ReadingPlan plan = make_plan(std::move(parts), source, options, monitor);
  VariableSummary summary{plan.variable.name, plan.variable.units, plan.variable.long_name};
  summary.grid = describe(plan.places.space);
  summary.levels = describe_levels(plan.parts);
  summary.notes = plan.notes;
  summary.recipe = recipe_lines(keys);
  if (summary.units.empty()) summary.notes.emplace_back("No units are given; the key `units` can label them.");
  if (plan.parts.front().several_level_axes)
    summary.problems.emplace_back(
        "It has more axes than time, place and one level, so it cannot be forecast. If it holds a model's forecasts, "
        "give it as [[guidance]].");
  const bool timed = lay_out_time(plan, source, summary);
  const ValueTally tally = tally_values(plan, monitor);
  if (tally.count == 0) {
    summary.problems.emplace_back("All its values are missing.");
    return summary;
  }
  summary.locations = tally.ends.size() - static_cast<size_t>(std::ranges::count(tally.ends, 0));
  std::tie(summary.mean, summary.least, summary.most) = std::tuple(tally.sum / tally.count, tally.least, tally.most);
  if (timed) describe_time(plan.timeline, tally.coverage, summary);
  if (timed) describe_stopped_stations(plan, tally, summary);
  if ((!keys.average.empty() || keys.coarsen) && summary.problems.empty())
    describe_series(read_series(keys, options, monitor), summary);
  if (tally.least == tally.most) summary.notes.emplace_back("All its values are equal.");
  return summary;
}

/// Opens each file once, for all its variables.
std::vector<Catalogue> catalogue_all(const std::vector<std::string>& files, const Source& source, Monitor& monitor) {
  std::vector<std::string> names = source.variable;
  std::vector<Catalogue> catalogues;
  catalogues.reserve(names.size());
  for (const std::string& name : names) catalogues.emplace_back(source, name);
  for_each_dataset(files, source, monitor, [&](const Dataset& dataset, const std::string& path) {
    const std::vector<Offer> offers = dataset.offers();
    for (const Offer& offer : offers) {
      if (!source.variable.empty() || std::ranges::count(names, offer.variable.name) > 0) continue;
      names.push_back(offer.variable.name);
      catalogues.emplace_back(source, names.back());
    }
    for (Catalogue& catalogue : catalogues) catalogue.add_or_remember(dataset, offers, path);
  });
  if (catalogues.empty())
    throw DataError("{}: the file has no variable that varies in time or on a grid", files.front());
  return catalogues;
}

}  // namespace

std::vector<VariableSummary> inspect(const Source& source, const ReadOptions& options, Monitor& monitor) {
  const std::vector<std::string> files = data_files(source, options, monitor);
  if (file_kind(files.front()) == FileKind::snapshots)
    return {summary_of_snapshots(read_snapshots(files, source, monitor))};
  Source keys = source;
  if (file_kind(files.front()) == FileKind::table) {
    ReadOptions finding = options;
    finding.found = &keys;
    std::vector summaries = {summarise({read_tables(files, source, finding, monitor)}, source, options, monitor)};
    summaries[0].recipe = recipe_lines(keys);
    return summaries;
  }

  // One unreadable variable does not hide the others.
  std::vector<VariableSummary> summaries;
  size_t failures = 0;
  for (const Catalogue& catalogue : catalogue_all(files, source, monitor)) {
    try {
      keys.variable = {catalogue.name()};
      summaries.push_back(summarise(catalogue.parts(), keys, options, monitor));
    } catch (const DataError& error) {
      summaries.push_back({.name = catalogue.name(), .problems = {error.what()}});
      ++failures;
    }
  }
  if (failures == summaries.size()) throw DataError("{}", summaries.front().problems.front());
  return summaries;
}

}  // namespace eofcast::io
