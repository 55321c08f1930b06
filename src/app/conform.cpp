#include "app/conform.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/join/grid_choice.hpp"
#include "io/snapshots/npy_file.hpp"
#include "io/source.hpp"
#include "io/text.hpp"

namespace eofcast::app {
namespace {

double apart(double a, double b) { return std::abs(std::remainder(a - b, 360)); }

std::string describe_space(const Space& space) {
  if (space.is_grid()) return "a grid of " + io::describe(space);
  if (!space.shape.empty()) return "snapshots of the shape " + io::shape_text(space.shape);
  return fmt::format("{} ({})", counted(space.size(), "station"), io::listed(space.names, 8));
}

[[noreturn]] void refuse_space(const Space& wanted, const Space& found, const Parties& parties) {
  throw DataError("{}: {} has {}, but the data have {}; give data for the same {}", parties.found, parties.wanted,
                  describe_space(wanted), describe_space(found),
                  wanted.is_grid()       ? "grid"
                  : wanted.shape.empty() ? "stations"
                                         : "points");
}

/// The position of each wanted coordinate on the other axis, or nothing if the other is finer or coarser.
std::optional<std::vector<size_t>> match_axis(const std::vector<double>& wanted, const std::vector<double>& found) {
  static_assert(io::none == off_grid);
  const std::vector<size_t> positions = io::nearest_indices(found, wanted, io::same_degrees, true);
  size_t matched = 0, neighbours = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] == off_grid) continue;
    ++matched;
    if (i > 0 && positions[i - 1] != off_grid &&
        std::max(positions[i], positions[i - 1]) - std::min(positions[i], positions[i - 1]) == 1)
      ++neighbours;
  }
  // The matches run side by side on both axes, but for a break where either axis wraps around.
  if (matched == 0 || (matched > 1 && (neighbours == 0 || neighbours + 3 < matched))) return std::nullopt;
  return positions;
}

bool same_mesh(const Grid& a, const Grid& b) {
  const auto near = [](double x, double y) {
    return apart(x, y) < io::same_degrees || (std::isnan(x) && std::isnan(y));
  };
  return a.columns() == b.columns() && std::ranges::equal(a.latitude, b.latitude, near) &&
         std::ranges::equal(a.longitude, b.longitude, near);
}

std::vector<size_t> match_stations(const Space& wanted, const Space& found) {
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i < found.names.size(); ++i) positions.emplace(found.names[i], i);
  std::vector<size_t> matches;
  for (const std::string& name : wanted.names) matches.push_back(positions.contains(name) ? positions[name] : off_grid);
  return matches;
}

void check_coverage(const std::vector<size_t>& matches, Series& series, const Space& wanted, const Parties& parties) {
  const auto absent = std::ranges::find(matches, off_grid);
  if (absent != matches.end() && !wanted.is_grid())
    throw DataError("{}: the model needs the station \"{}\", which the data lack; they have {}", parties.found,
                    wanted.names[absent - matches.begin()], describe_space(series.space));
  if (absent != matches.end()) refuse_space(wanted, series.space, parties);
  const size_t empty = std::ranges::count(matches, unobserved);
  if (2 * empty > matches.size())
    throw DataError("{}: the data have no value at {} of the model's {} cells; check the variable and its land mask",
                    parties.found, empty, matches.size());
  if (empty > 0)
    series.notes.push_back(
        fmt::format("The rows read have no value at {} of the model's {} cells.", empty, matches.size()));
}

}  // namespace

std::vector<size_t> match_locations(const Space& wanted, const Space& found, const Parties& parties) {
  if (wanted.is_grid() != found.is_grid() || wanted.grid.curvilinear() != found.grid.curvilinear() ||
      wanted.shape != found.shape)
    refuse_space(wanted, found, parties);
  if (!wanted.is_grid()) return match_stations(wanted, found);

  std::vector<size_t> location_of(found.grid.rows() * found.grid.columns(), unobserved), matches;
  for (size_t location = 0; location < found.size(); ++location) location_of[found.cells[location]] = location;
  if (wanted.grid.curvilinear()) {
    if (!same_mesh(wanted.grid, found.grid)) refuse_space(wanted, found, parties);
    for (const size_t cell : wanted.cells) matches.push_back(location_of[cell]);
    return matches;
  }
  const auto rows = match_axis(wanted.grid.y.values, found.grid.y.values);
  const auto columns = match_axis(wanted.grid.x.values, found.grid.x.values);
  if (!rows || !columns) refuse_space(wanted, found, parties);
  for (const size_t cell : wanted.cells) {
    const size_t row = (*rows)[cell / wanted.grid.columns()], column = (*columns)[cell % wanted.grid.columns()];
    matches.push_back(row == off_grid || column == off_grid ? off_grid
                                                            : location_of[row * found.grid.columns() + column]);
  }
  return matches;
}

Matrix<float> pick_columns(const Matrix<float>& values, const std::vector<size_t>& columns) {
  if (values.empty()) return {};
  Matrix<float> picked(values.rows(), columns.size(), missing_value);
  for (size_t row = 0; row < values.rows(); ++row)
    for (size_t i = 0; i < columns.size(); ++i)
      if (columns[i] < values.columns()) picked(row, i) = values(row, columns[i]);
  return picked;
}

void conform_calendar(const TimeAxis& time, Calendar wanted, const Parties& parties) {
  const auto gregorian = [](Calendar c) { return c == Calendar::standard || c == Calendar::proleptic_gregorian; };
  if (time.calendar != wanted && !(gregorian(time.calendar) && gregorian(wanted)))
    throw DataError("{}: {} has the calendar {}, but the data have {}", parties.found, parties.wanted,
                    calendar_name(wanted), calendar_name(time.calendar));
}

void conform_units(Series& series, const std::string& wanted, const Parties& parties) {
  const std::string found = series.variable.units;
  if (found != wanted && !wanted.empty()) {
    if (!found.empty() && !io::convert_units(series, wanted))
      throw DataError("{}: {} has the units \"{}\", to which the data's \"{}\" cannot be converted", parties.found,
                      parties.wanted, wanted, found);
    series.notes.push_back(found.empty() ? fmt::format("The data state no units, and are taken to be in {}.", wanted)
                                         : fmt::format("Converted from {} to {}.", found, wanted));
  }
  series.variable.units = wanted;
}

void Agreement::add(std::span<const float> forecast, std::span<const float> observed) {
  for (size_t i = 0; i < forecast.size(); ++i) {
    if (std::isnan(forecast[i] + observed[i])) continue;
    ++count_;
    forecast_sum_ += forecast[i];
    observed_sum_ += observed[i];
    any_negative_ |= forecast[i] < 0 || observed[i] < 0;
  }
}

void Agreement::check(const Series& observed, const Parties& parties) const {
  if (count_ == 0) return;
  const ValueRange range = ValueRange::of(observed.values.flat());
  const double ours = observed_sum_ / count_, theirs = forecast_sum_ / count_, span = range.most - range.least;
  const bool other_origin = span > 0 && std::abs(ours - theirs) > span;
  // Amounts in other units still start at zero. One dry month can be eight times too dry, but not thirty values.
  const bool other_scale =
      count_ >= 30 && !any_negative_ && theirs > 0 && ours > 0 && std::max(ours / theirs, theirs / ours) > 8;
  if (other_origin || other_scale)
    throw DataError(
        "{}: the observations average {:.4g} and the forecasts of {} average {:.4g}, which is not plausible for one "
        "quantity; check the units, and that both or neither are anomalies, or add --trust-values",
        parties.found, ours, parties.wanted, theirs);
}

Series conform(Series series, const KnownInput& model, const std::string& label) {
  const Parties parties{label, "the model"};
  const std::vector<size_t> matches = match_locations(model.space, series.space, parties);
  check_coverage(matches, series, model.space, parties);
  conform_calendar(series.time, model.time.calendar, parties);
  if (series.time.step != model.time.step)
    throw DataError("{}: the model's time step is \"{}\", but the data's is \"{}\"; give data with the same step",
                    label, describe(model.time.step), describe(series.time.step));
  if (matches.size() != series.space.size() || !std::ranges::is_sorted(matches) || matches.back() == unobserved)
    series.values = pick_columns(series.values, matches);
  series.space = model.space;
  conform_units(series, model.variable.units, parties);
  series.variable = model.variable;
  return series;
}

}  // namespace eofcast::app
