#include "io/source.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/join/catalogue.hpp"
#include "io/join/gather.hpp"
#include "io/join/newest.hpp"
#include "io/snapshots/snapshots.hpp"
#include "io/table/tables.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// The last `count` rows with data. Empty steps at the end do not count, so the window moves back past them.
Series gather_last(const ReadingPlan& plan, const Bins& bins, size_t count, Monitor& monitor) {
  for (size_t end = bins.axis.size(); end > 0;) {
    const size_t first = end - std::min(end, count);
    Series series = gather(plan, bins, {first, end}, monitor);
    const size_t filled_end = series.values.empty() ? first : bins.axis.rows_before(series.time.stamps.back()) + 1;
    if (filled_end == end || first == 0) {
      if (!series.values.empty() && filled_end < bins.axis.size())
        series.notes.push_back(fmt::format("The data have no value after {}, though their steps go on to {}.",
                                           bins.axis.label(filled_end - 1), bins.axis.label(bins.axis.size() - 1)));
      return series;
    }
    end = filled_end;
  }
  return {};
}

std::string extent_in_time(const std::vector<Part>& parts) {
  const TimeAxis axis = make_timeline(parts, {.as_stamped = true}).axis;
  if (axis.size() == 0) return "the time axis is empty or absent";
  return fmt::format("the record runs from {} to {}", axis.label(0), axis.label(axis.size() - 1));
}

/// With `partial`, more files are to be had, so a record without rows is returned rather than refused.
Series read_parts(std::vector<Part> parts, const Source& source, const ReadOptions& options, bool partial,
                  Monitor& monitor) {
  keep_level(parts, source.level);
  ReadingPlan plan = make_plan(std::move(parts), source, options, monitor);
  plan.timeline = make_timeline(plan.parts, {source.from, source.until});
  const Bins bins = make_bins(plan.timeline.axis, source.average);
  Series series = gather_last(plan, bins, std::max<size_t>(1, options.last_rows.value_or(none)), monitor);
  if (partial || !series.values.empty()) return series;

  const std::string subject = plan.subject() + ": " + plan.variable.name;
  if (plan.timeline.axis.size() == 0)
    throw DataError("{} has no time step{}; {}", subject,
                    source.from.empty() && source.until.empty() ? "" : " within `from` and `until`",
                    extent_in_time(plan.parts));
  if (bins.axis.size() == 0)
    throw DataError("{} covers no whole {} to average; {}", subject, source.average, extent_in_time(plan.parts));
  throw DataError("{} has only missing values{}", subject,
                  source.latitude.empty() && source.longitude.empty() && source.mask.empty()
                      ? ""
                      : "; the box or mask may hold only land");
}

/// Opens files from the last name backward, for as long as names and contents agree on the order of time.
std::optional<Series> read_newest(std::span<const std::string>& paths, size_t year_at, Catalogue& catalogue,
                                  const Source& source, const ReadOptions& options, Monitor& monitor) {
  for (size_t batch = 16; paths.size() > 2 * batch; batch *= 3) {
    catalogue.add(paths.last(batch), monitor);
    paths = paths.first(paths.size() - batch);
    if (!named_by_date(catalogue.found(), year_at)) break;
    catalogue.refuse_renamed();
    Series series = read_parts(catalogue.parts(), source, options, true, monitor);
    if (series.time.size() >= options.last_rows.value_or(none) && series.time.step != Step{}) return series;
  }
  return std::nullopt;
}

void refuse_table_keys(const Source& source, const std::string& path) {
  const std::pair<std::string_view, bool> keys[] = {{"time_columns", !source.time_columns.empty()},
                                                    {"station_column", !source.station_column.empty()},
                                                    {"value_columns", !source.value_columns.empty()},
                                                    {"skip_rows", source.skip_rows > 0},
                                                    {"skip_last_rows", source.skip_last_rows > 0},
                                                    {"missing_words", !source.missing_words.empty()},
                                                    {"recode", !source.recode.empty()},
                                                    {"each_file", !source.each_file.empty()},
                                                    {"date_order", !source.date_order.empty()},
                                                    {"decimal", !source.decimal.empty()}};
  for (const auto& [key, given] : keys)
    if (given) throw UsageError("`{}` is for tables, and {} is none; remove the key", key, path);
}

Series read_files(const std::vector<std::string>& files, const Source& source, const ReadOptions& options,
                  Monitor& monitor) {
  if (file_kind(files.back()) == FileKind::table)
    return read_parts({read_tables(files, source, options, monitor)}, source, options, false, monitor);

  if (options.decided) refuse_table_keys(source, files.front());
  if (source.variable.size() > 1)
    throw UsageError("`variable`: expected one name for {}, found {}; give the others as predictors", files.front(),
                     listed(source.variable));
  Catalogue catalogue(source, source.variable.empty() ? "" : source.variable.front());
  std::span<const std::string> unopened = files;
  if (const size_t year_at = year_position(files); options.last_rows && year_at != none)
    if (auto series = read_newest(unopened, year_at, catalogue, source, options, monitor)) return std::move(*series);
  catalogue.add(unopened, monitor);
  catalogue.refuse_renamed();
  return read_parts(catalogue.parts(), source, options, false, monitor);
}

}  // namespace

Series read_series(const Source& source, const ReadOptions& options, Monitor& monitor) {
  const std::vector<std::string> files = data_files(source, options, monitor);
  if (options.decided) *options.decided = source;
  if (file_kind(files.back()) == FileKind::snapshots) return read_snapshots(files, source, monitor);
  return read_past_damage(files, source, options, monitor, [&](const std::vector<std::string>& some) {
    return read_files(some, source, options, monitor);
  });
}

}  // namespace eofcast::io
