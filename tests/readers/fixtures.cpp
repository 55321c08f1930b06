#include "readers/fixtures.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace eofcast::testing {
namespace {

void check(int status) {
  if (status != NC_NOERR) throw Error("cannot write a test's file: {}", nc_strerror(status));
}

int define(int file, const Field& field, const std::map<std::string, int>& dimension_ids) {
  std::vector<int> dimensions;
  dimensions.reserve(field.dimensions.size());
  for (const std::string& name : field.dimensions) dimensions.push_back(dimension_ids.at(name));
  int id = 0;
  check(nc_def_var(file, field.name.c_str(), field.strings.empty() ? field.type : NC_STRING,
                   static_cast<int>(dimensions.size()), dimensions.data(), &id));
  if (!field.chunks.empty()) check(nc_def_var_chunking(file, id, NC_CHUNKED, field.chunks.data()));
  for (const auto& [name, text] : field.texts)
    check(nc_put_att_text(file, id, name.c_str(), text.size(), text.c_str()));
  for (const auto& [name, numbers] : field.numbers) {
    const bool own_type = name == "_FillValue" || (name.starts_with("valid") && numbers[0] == std::floor(numbers[0]));
    check(nc_put_att_double(file, id, name.c_str(), own_type ? field.type : NC_DOUBLE, numbers.size(), numbers.data()));
  }
  return id;
}

}  // namespace

Field& File::operator[](const std::string& name) { return *std::ranges::find(fields, name, &Field::name); }

std::string File::write(const std::string& path) const {
  std::map<std::string, size_t> lengths = dimensions;
  for (const Field& field : fields)
    if (field.dimensions == Names{field.name})
      lengths[field.name] = std::max(field.values.size(), field.strings.size());
  int file = 0;
  check(nc_create(path.c_str(), format, &file));
  std::map<std::string, int> ids;
  for (const auto& [name, length] : lengths)
    check(nc_def_dim(file, name.c_str(), name == unlimited ? NC_UNLIMITED : length, &ids[name]));
  for (const Field& field : fields) define(file, field, ids);
  for (const auto& [name, text] : texts)
    check(nc_put_att_text(file, NC_GLOBAL, name.c_str(), text.size(), text.c_str()));
  check(nc_enddef(file));
  for (int id = 0; id < static_cast<int>(fields.size()); ++id) {
    const Field& field = fields[id];
    std::vector<size_t> start(field.dimensions.size()), count;
    for (const std::string& name : field.dimensions) count.push_back(lengths[name]);
    std::vector<const char*> strings;
    for (const std::string& text : field.strings) strings.push_back(text.c_str());
    if (!strings.empty()) check(nc_put_var_string(file, id, strings.data()));
    if (!field.values.empty()) check(nc_put_vara_double(file, id, start.data(), count.data(), field.values.data()));
  }
  check(nc_close(file));
  return path;
}

Numbers counting(size_t count, double first, double step) {
  Numbers numbers;
  for (size_t i = 0; i < count; ++i) numbers.push_back(first + step * static_cast<double>(i));
  return numbers;
}

File daily_grid(size_t steps, Numbers latitudes, Numbers longitudes) {
  Numbers values;
  for (size_t step = 0; step < steps; ++step)
    for (size_t row = 0; row < latitudes.size(); ++row)
      for (size_t column = 0; column < longitudes.size(); ++column)
        values.push_back(static_cast<double>(100 * step + 10 * row + column));
  return {{{"time", {"time"}, counting(steps), {{"units", "days since 2000-01-01"}}},
           {"lat", {"lat"}, std::move(latitudes), {{"units", "degrees_north"}}},
           {"lon", {"lon"}, std::move(longitudes), {{"units", "degrees_east"}}},
           {"sst", {"time", "lat", "lon"}, values, {{"units", "degC"}}}}};
}

File time_only(const Numbers& times, const std::string& units, const std::string& calendar) {
  return {{{"time", {"time"}, times, {{"units", units}, {"calendar", calendar}}},
           {"v", {"time"}, counting(times.size(), 1)}}};
}

Series read(const io::Source& source, const io::ReadOptions& options) {
  Monitor monitor;
  return io::read_series(source, options, monitor);
}

Series read(const std::string& path, io::Source source, const io::ReadOptions& options) {
  source.files = {path};
  return read(source, options);
}

std::string shown(const Series& series) {
  std::string text;
  for (size_t row = 0; row < series.values.rows(); ++row) {
    if (row > 0) text += " |";
    for (const float value : series.values.row(row)) text += std::isnan(value) ? " -" : fmt::format(" {:.6g}", value);
  }
  return std::string(io::trim(text));
}

std::string stamps(const Series& series) {
  std::string text;
  for (size_t row = 0; row < series.time.size(); ++row) text += (row > 0 ? " " : "") + series.time.label(row);
  return text;
}

std::string period(const Series& series, size_t row) {
  const Period& own = series.time.periods.at(row);
  return format_instant(own.start, series.time.calendar) + " to " + format_instant(own.end, series.time.calendar);
}

::testing::AssertionResult noted(const std::vector<std::string>& notes, const std::string& fragment) {
  const std::string all = io::listed(notes, notes.size());
  if (all.find(fragment) != all.npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "no note has '" << fragment << "': " << all;
}

}  // namespace eofcast::testing
