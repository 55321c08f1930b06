#include "io/join/newest.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/join/catalogue.hpp"
#include "io/table/tables.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// With their paths and times alone.
void add_parts(const std::string& path, const Source& source, Monitor& monitor, std::vector<Part>& parts) {
  if (file_kind(path) == FileKind::table) {
    parts.push_back({.path = path, .times = read_tables({path}, source, {}, monitor).times});
    return;
  }
  Catalogue catalogue(source, source.variable.empty() ? "" : source.variable.front());
  catalogue.add({&path, 1}, monitor);
  for (const Part& part : catalogue.found()) parts.push_back({.path = path, .times = part.times});
}

std::vector<std::string> newer_than_damaged(const std::vector<std::string>& paths, const Source& source,
                                            Monitor& monitor) {
  const size_t year_at = year_position(paths);
  std::vector<Part> parts;
  for (auto path = paths.rbegin(); year_at != none && path != paths.rend(); ++path) {
    try {
      add_parts(*path, source, monitor, parts);
    } catch (const DataError&) {
      return {named_by_date(std::move(parts), year_at) ? path.base() : paths.end(), paths.end()};
    }
  }
  return {};
}

}  // namespace

size_t year_position(std::span<const std::string> paths) {
  const std::string& first = paths.front();
  auto at = static_cast<size_t>(std::ranges::mismatch(first, paths.back()).in1 - first.begin());
  const auto dated = [&](const std::string& path) { return path.size() > at + 4 && to_count(path.substr(at, 4)); };
  // In 2024-01-31 or 2024/01/31 the month and the day stand apart from the year.
  for (int field = 0; field < 3; ++field, --at) {
    while (at > 0 && is_digit(first[at - 1])) --at;
    if (std::ranges::all_of(paths, dated)) return at;
    if (at < 2 || !is_digit(first[at - 2])) break;
  }
  return none;
}

bool named_by_date(std::vector<Part> parts, size_t year_position) {
  std::ranges::sort(parts, {}, &Part::path);
  Instant before = Times::unknown;
  for (const Part& part : parts) {
    if (part.times.stamps.empty() || part.times.stamps[0] == Times::unknown || part.times.stamps[0] < before)
      return false;
    before = part.times.stamps[0];
    if (to_count(part.path.substr(year_position, 4)) != to_date(before, part.times.calendar).year) return false;
  }
  return !parts.empty();
}

Series read_past_damage(const std::vector<std::string>& paths, const Source& source, const ReadOptions& options,
                        Monitor& monitor, const std::function<Series(const std::vector<std::string>&)>& read) {
  try {
    return read(paths);
  } catch (const DataError&) {
    if (!options.last_rows) throw;
    const std::vector<std::string> newer = newer_than_damaged(paths, source, monitor);
    Series series;
    try {
      if (!newer.empty()) series = read(newer);
    } catch (const DataError&) {
      series = {};
    }
    if (series.time.size() < std::max<size_t>(1, *options.last_rows) || series.time.step == Step{}) throw;
    series.notes.push_back(fmt::format("Passed over {}, which cannot be read and is too old to be needed.",
                                       paths[paths.size() - newer.size() - 1]));
    return series;
  }
}

}  // namespace eofcast::io
