#include "io/snapshots/snapshots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/limits.hpp"
#include "io/snapshots/npy_file.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

void refuse_keys_for_dates(Source source, const std::string& path) {
  Source blank;
  const Keys given = source.keys(), usual = blank.keys();
  for (size_t i = 0; i < given.size(); ++i) {
    if (is_one_of(given[i].name, {"files", "variable", "from", "until", "missing", "units", "file_units", "unpack"}))
      continue;
    const auto differs = [&]<class T>(T* value) { return *value != *std::get<T*>(usual[i].slot); };
    if (std::visit(differs, given[i].slot))
      throw UsageError("`{}` has no effect on snapshots such as {}; remove it", given[i].name, path);
  }
  if (source.variable.size() > 1)
    throw UsageError("`variable`: expected one name for the snapshots in {}, found {}", path, listed(source.variable));
}

size_t step_number(const std::string& text, const char* key) {
  if (const auto period = parse_period(text, Calendar::none)) return period->start;
  throw UsageError("`{}`: expected a step number from 0, since snapshots have no calendar; found '{}'", key, text);
}

[[noreturn]] void refuse_empty_range(const Source& source, size_t steps, const std::string& path) {
  throw DataError("{} has no step from {} until {}; its steps run from 0 to {}", path,
                  source.from.empty() ? "0" : source.from, source.until.empty() ? "the end" : source.until, steps - 1);
}

}  // namespace

Series read_snapshots(const std::vector<std::string>& files, const Source& source, Monitor& monitor) {
  refuse_keys_for_dates(source, files.back());
  std::vector<size_t> shape, lengths;
  std::vector<float> values;
  size_t skipped = 0;
  for (const std::string& path : files) {
    monitor.check();
    if (file_kind(path) != FileKind::snapshots)
      throw DataError("{} is not a .npy file, as {} is; give files of one kind", path, files.back());
    NpyArray array = read_npy(path);
    const size_t steps = array.values.rows(), points = array.values.columns();
    const std::vector<size_t> own =
        array.shape.size() > 1 ? std::vector(array.shape.begin() + 1, array.shape.end()) : std::vector<size_t>{1};
    if (!lengths.empty() && own != shape)
      throw DataError(
          "{}: expected snapshots of the shape {}, as in {}, found {}; each file is a trajectory of one system, and "
          "`unpack` chooses among the arrays of an archive",
          path, shape_text(shape), files.front(), shape_text(own));
    shape = own;
    size_t end = steps;
    if (&path == &files.back()) {
      if (!source.from.empty()) skipped = step_number(source.from, "from");
      if (!source.until.empty()) end = std::min(steps, step_number(source.until, "until") + 1);
      if (skipped >= end) refuse_empty_range(source, steps, path);
    }
    lengths.push_back(end - skipped);
    require_memory(2.0 * sizeof(float) * static_cast<double>(values.size()), path);
    values.insert(values.end(), array.values.data() + skipped * points, array.values.data() + end * points);
  }
  for (const double code : source.missing) std::ranges::replace(values, static_cast<float>(code), missing_value);
  if (!has_value(values)) throw DataError("{} has only missing values", files.back());
  require_at_most(std::accumulate(lengths.begin(), lengths.end(), 0.0), most_steps, "steps", files.back());

  Series series{{source.variable.empty() ? "value" : source.variable.front(),
                 source.file_units.empty() ? source.units : source.file_units},
                TimeAxis::of_trajectories(lengths, static_cast<Instant>(skipped)),
                Space::of_points(shape)};
  series.values = {series.time.size(), series.space.size(), std::move(values)};
  if (!source.units.empty() && source.units != series.variable.units && !convert_units(series, source.units))
    throw UsageError("`units`: values in {} cannot be converted to {}", source.file_units, source.units);
  if (files.size() > 1)
    series.notes.push_back(
        fmt::format("The {} files are separate trajectories. Step numbers count within the last, {}.", files.size(),
                    files.back().substr(files.back().rfind('/') + 1)));
  return series;
}

VariableSummary summary_of_snapshots(const Series& series) {
  const TimeAxis& time = series.time;
  VariableSummary summary{.name = series.variable.name,
                          .units = series.variable.units,
                          .steps = time.size(),
                          .first = time.label(time.trajectory_start(time.size() - 1)),
                          .last = time.label(time.size() - 1),
                          .time_step = "snapshots",
                          .calendar = "no",
                          .grid = "points of the shape " + shape_text(series.space.shape),
                          .notes = series.notes};
  std::vector<bool> seen(series.space.size());
  double sum = 0, count = 0;
  for (size_t i = 0; const double value : series.values.flat()) {
    const size_t point = i++ % seen.size();
    if (std::isnan(value)) continue;
    seen[point] = true;
    sum += value;
    ++count;
    summary.least = std::fmin(summary.least, value);
    summary.most = std::fmax(summary.most, value);
  }
  summary.mean = sum / count;
  summary.locations = std::count(seen.begin(), seen.end(), true);
  return summary;
}

}  // namespace eofcast::io
