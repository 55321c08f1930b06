#include "io/output/forecast_reader.hpp"

#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/file_kind.hpp"
#include "io/limits.hpp"
#include "io/netcdf/netcdf_time.hpp"
#include "io/netcdf/packing.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

std::vector<std::string> dimension_names(const NetcdfFile& file, int variable) {
  std::vector<std::string> names;
  for (const int dimension : file.dimensions(variable)) names.push_back(file.dimension_name(dimension));
  return names;
}

bool is_scalar(const NetcdfFile& file, const std::string& name) {
  const auto variable = file.find_variable(name);
  return variable && file.dimensions(*variable).empty();
}

/// Whether a variable has both `init` and `lead`, of which one may be a scalar of the file.
bool is_forecast(const NetcdfFile& file, int variable) {
  const std::vector<std::string> over = dimension_names(file, variable);
  const bool by_init = std::ranges::count(over, "init") > 0, by_lead = std::ranges::count(over, "lead") > 0;
  return file.is_numeric(variable) && !is_one_of(file.variable_name(variable), {"init", "lead"}) &&
         (by_init ? by_lead || is_scalar(file, "lead") : by_lead && is_scalar(file, "init"));
}

bool is_position(const NetcdfFile& file, int variable, std::string_view stem, std::string_view direction) {
  const std::string units = lower_case(file.text(variable, "units"));
  return (units.starts_with("degree") && units.ends_with(direction)) ||
         lower_case(file.variable_name(variable)).starts_with(stem);
}

Step lead_step(const std::string& units) {
  const std::string word = lower_case(units.ends_with('s') ? units.substr(0, units.size() - 1) : units);
  const std::pair<const char*, Step> steps[] = {
      {"year", {12}},          {"season", {3}},     {"month", {1}},      {"dekad", {0, 864000}}, {"week", {0, 604800}},
      {"pentad", {0, 432000}}, {"day", {0, 86400}}, {"hour", {0, 3600}}, {"minute", {0, 60}},    {"second", {0, 1}}};
  for (const auto& [name, step] : steps)
    if (word == name) return step;
  return {};
}

Times read_instants(const NetcdfFile& file, int variable) {
  // Snapshots count their steps, in no units.
  if (const std::string units = file.text(variable, "units"); is_one_of(units, {"", "1", "step", "steps"})) {
    Times steps{.calendar = Calendar::none};
    for (const double step : file.values(variable)) {
      if (!(std::abs(step) <= most_steps))
        throw DataError(
            "{}: {} has no units of time, so expected step numbers, found {}; give it units such as 'days since "
            "2000-01-01'",
            file.path(), file.variable_name(variable), step);
      steps.stamps.push_back(std::llround(step));
    }
    return steps;
  }
  Times times = io::read_times(*arrays_of(file), variable);
  if (std::ranges::count(times.stamps, Times::unknown) > 0)
    throw DataError("{}: some times of {} are missing", file.path(), file.variable_name(variable));
  return times;
}

/// The values of a variable, and the distance between neighbours along each dimension.
struct Cube {
  std::vector<float> values;
  std::vector<int> dimensions;
  std::vector<size_t> strides;

  size_t stride(int dimension) const {
    const auto found = std::ranges::find(dimensions, dimension);
    return found == dimensions.end() ? 0 : strides[found - dimensions.begin()];
  }
};

void unpack(const NetcdfFile& file, int variable, std::vector<float>& values) {
  const Packing packing = Packing::of(*arrays_of(file), variable);
  const std::vector<float> fills(packing.fills.begin(), packing.fills.end());
  for (float& value : values)
    value = !std::isfinite(value) || std::ranges::count(fills, value) > 0
                ? missing_value
                : static_cast<float>((value < 0 ? value + packing.wrap : value) * packing.scale + packing.offset);
}

Cube read_issue(const NetcdfFile& file, int variable, size_t issue) {
  Cube cube{.dimensions = file.dimensions(variable)};
  const size_t rank = cube.dimensions.size();
  std::vector<size_t> start(rank, 0), count(rank, 1);
  cube.strides.resize(rank);
  double size = 1;
  for (size_t i = rank; i-- > 0;) {
    if (file.dimension_name(cube.dimensions[i]) == "init")
      start[i] = issue;
    else
      count[i] = file.dimension_length(cube.dimensions[i]);
    cube.strides[i] = static_cast<size_t>(size);
    size *= static_cast<double>(count[i]);
  }
  if (issue == 0) require_memory(3 * size * sizeof(float), file.path());
  cube.values.resize(static_cast<size_t>(size));
  const int status = nc_get_vara_float(file.id(), variable, start.data(), count.data(), cube.values.data());
  file.check(status == NC_ERANGE ? NC_NOERR : status, "read " + file.variable_name(variable));
  unpack(file, variable, cube.values);
  return cube;
}

Matrix<float> mean_of(const std::vector<Matrix<float>>& members) {
  Matrix<float> mean(members.front().rows(), members.front().columns());
  for (size_t i = 0; i < mean.flat().size(); ++i) {
    double sum = 0, count = 0;
    for (const Matrix<float>& member : members) {
      if (std::isnan(member.flat()[i])) continue;
      sum += member.flat()[i];
      ++count;
    }
    mean.flat()[i] = count > 0 ? static_cast<float>(sum / count) : missing_value;
  }
  return mean;
}

}  // namespace

bool holds_forecasts(const std::string& path) try {
  if (const FileKind kind = file_kind(path); kind != FileKind::classic_netcdf && kind != FileKind::netcdf4)
    return false;
  const NetcdfFile file = NetcdfFile::open(path);
  for (int variable = 0; variable < file.variable_count(); ++variable)
    if (is_forecast(file, variable)) return true;
  return false;
} catch (const DataError&) {
  return false;
}

ForecastReader::ForecastReader(const std::string& path, const std::string& variable)
    : file_(NetcdfFile::open(path)), variable_(choose_variable(variable)) {
  layout_.variable = {file_.variable_name(variable_), units_of(*arrays_of(file_), variable_),
                      file_.text(variable_, "long_name"), file_.text(variable_, "standard_name")};
  layout_.season = parse_season(attribute("season"));
  layout_.statistic = parse_statistic(attribute("season_statistic"));
  if (const auto regions = file_.find_variable("region"); regions && !file_.is_numeric(*regions))
    layout_.regions = file_.strings(*regions);
  read_times();
  read_space();
}

int ForecastReader::choose_variable(const std::string& wanted) const {
  const std::string name = wanted.empty() ? attribute("forecast_variable") : wanted;
  std::vector<std::string> candidates;
  for (int variable = 0; variable < file_.variable_count(); ++variable) {
    if (!is_forecast(file_, variable)) continue;
    const std::string own = file_.variable_name(variable);
    if (own == name) return variable;
    const bool is_derived =
        (own.ends_with("_anomaly") || own.ends_with("_normal")) && file_.find_variable(own.substr(0, own.rfind('_')));
    if (!own.starts_with("valid_time") && !is_derived &&
        !is_one_of(own,
                   {"tercile_probability", "tercile_bound", "percent_of_normal", "hindcast_rpss", "hindcast_acc"}) &&
        !own.ends_with("_lower") && !own.ends_with("_upper"))
      candidates.push_back(own);
  }
  if (candidates.empty())
    throw DataError(
        "{}: expected forecasts with the dimensions init and lead, and found none; the forecast file comes "
        "before the observations",
        file_.path());
  if (candidates.size() > 1 || !wanted.empty())
    throw DataError("{}: {}; choose one of {} with --variable", file_.path(),
                    name.empty() ? "there are several forecasts" : "there is no forecast named " + name,
                    listed(candidates));
  return *file_.find_variable(candidates.front());
}

int ForecastReader::coordinate(const std::string& name) const {
  const auto variable = file_.find_variable(name);
  const std::vector<std::string> over = variable ? dimension_names(file_, *variable) : std::vector<std::string>();
  if (!variable || over.empty() || over.front() != name || (over.size() > 1 && file_.is_numeric(*variable)))
    throw DataError("{}: the dimension {} has no coordinate", file_.path(), name);
  return *variable;
}

void ForecastReader::read_times() {
  const auto axis = [&](const char* name) {
    return is_scalar(file_, name) ? file_.find_variable(name).value() : coordinate(name);
  };
  Times inits = read_instants(file_, axis("init"));
  layout_.calendar = inits.calendar;
  inits_ = std::move(inits.stamps);
  leads_ = file_.values(axis("lead"));
  layout_.step = lead_step(file_.text(axis("lead"), "units"));
  if (inits_.empty() || leads_.empty()) throw DataError("{}: the file holds no forecast", file_.path());

  const auto valid = file_.find_variable("valid_time");
  if (!valid || !is_forecast(file_, *valid)) return;
  const bool by_init = dimension_names(file_, *valid).front() == "init";
  const std::vector<Instant> stamps = read_instants(file_, *valid).stamps;
  if (stamps.size() != inits_.size() * leads_.size()) return;
  valid_times_ = Matrix<Instant>(inits_.size(), leads_.size());
  for (size_t issue = 0; issue < inits_.size(); ++issue)
    for (size_t lead = 0; lead < leads_.size(); ++lead)
      valid_times_(issue, lead) = stamps[by_init ? issue * leads_.size() + lead : lead * inits_.size() + issue];
}

void ForecastReader::read_space() {
  for (const std::string& name : dimension_names(file_, variable_))
    if (is_one_of(lower_case(name), {"member", "number", "realization", "ensemble", "ens"})) member_dimension_ = name;
  for (const int dimension : file_.dimensions(variable_))
    if (!is_one_of(file_.dimension_name(dimension), {"init", "lead", member_dimension_}))
      space_dimensions_.push_back(dimension);
  if (layout_.calendar == Calendar::none) {
    std::vector<size_t> shape;
    double bytes = sizeof(std::string) + 2 * sizeof(double);
    for (const int dimension : space_dimensions_)
      bytes *= static_cast<double>(shape.emplace_back(file_.dimension_length(dimension)));
    require_memory(bytes, file_.path());
    layout_.space = Space::of_points(shape.empty() ? std::vector<size_t>{1} : shape);
    return;
  }
  const auto is_idle = [&](int dimension) {
    const std::string name = lower_case(file_.dimension_name(dimension));
    return file_.dimension_length(dimension) == 1 && !name.starts_with("lat") && !name.starts_with("lon") &&
           name != "station";
  };
  if (space_dimensions_.size() != 2) std::erase_if(space_dimensions_, is_idle);
  if (space_dimensions_.size() > 2)
    throw DataError("{}: expected the dimensions init, lead, member and a grid or station; found {}", file_.path(),
                    listed(dimension_names(file_, variable_)));
  if (space_dimensions_.size() == 2) return read_grid();

  std::vector<std::string> names = {""};
  if (!space_dimensions_.empty()) {
    const int labels = coordinate(file_.dimension_name(space_dimensions_.front()));
    names = file_.is_numeric(labels) ? std::vector<std::string>() : file_.strings(labels);
    if (file_.is_numeric(labels))
      for (const double number : file_.values(labels)) names.push_back(fmt::format("{}", number));
  }
  layout_.space = Space::of_stations(std::move(names));
}

void ForecastReader::read_grid() {
  const auto position = [&](std::string_view stem, std::string_view direction) {
    for (int variable = 0; variable < file_.variable_count(); ++variable) {
      const std::vector<int> over = file_.dimensions(variable);
      const bool on_grid =
          over == space_dimensions_ || (over.size() == 1 && std::ranges::count(space_dimensions_, over[0]) > 0);
      if (on_grid && is_position(file_, variable, stem, direction)) return variable;
    }
    throw DataError("{}: {} lies on a grid with no latitude and longitude", file_.path(), layout_.variable.name);
  };
  const int north = position("lat", "north"), east = position("lon", "east");
  const std::vector<int> along_north = file_.dimensions(north), along_east = file_.dimensions(east);
  const bool regular = along_north.size() == 1;
  if (along_north.size() != along_east.size() || (regular && along_north == along_east))
    throw DataError("{}: its latitude and longitude do not span a grid", file_.path());
  if (regular) space_dimensions_ = {along_north.front(), along_east.front()};

  const size_t rows = file_.dimension_length(space_dimensions_[0]),
               columns = file_.dimension_length(space_dimensions_[1]);
  require_memory(8.0 * static_cast<double>(rows) * static_cast<double>(columns) * 6, file_.path());
  if (rows * columns == 0) throw DataError("{}: the grid has no cells", file_.path());
  std::vector<size_t> cells(rows * columns);
  std::iota(cells.begin(), cells.end(), 0);
  Space& space = layout_.space;
  space = Space::of_grid(regular ? file_.values(north) : std::vector<double>(rows),
                         regular ? file_.values(east) : std::vector<double>(columns), std::move(cells));
  if (regular) return;
  space.latitude = space.grid.latitude = file_.values(north);
  space.longitude = space.grid.longitude = file_.values(east);
}

std::vector<Matrix<float>> ForecastReader::read_layers(const std::string& name, size_t issue, const std::string& layer,
                                                       std::vector<int> places) const {
  const auto variable = file_.find_variable(name);
  if (!variable) return {};
  const Cube cube = read_issue(file_, *variable, issue);
  size_t layers = 1, layer_stride = 0, lead_stride = 0;
  for (const int dimension : cube.dimensions) {
    const std::string own = file_.dimension_name(dimension);
    if (own == "lead")
      lead_stride = cube.stride(dimension);
    else if (own == layer)
      std::tie(layers, layer_stride) = std::pair(file_.dimension_length(dimension), cube.stride(dimension));
    else if (own == "region" && places.empty())
      places = {dimension};
    else if (own != "init" && std::ranges::count(places, dimension) == 0 && file_.dimension_length(dimension) != 1)
      throw DataError("{}: {} has the unexpected dimension {}", file_.path(), name, own);
  }
  if (cube.values.empty()) throw DataError("{}: {} holds no values", file_.path(), name);
  std::vector<size_t> offsets{0};
  for (const int dimension : places) {
    std::vector<size_t> finer;
    const size_t length = file_.dimension_length(dimension), stride = cube.stride(dimension);
    finer.reserve(offsets.size() * length);
    for (const size_t offset : offsets)
      for (size_t i = 0; i < length; ++i) finer.push_back(offset + i * stride);
    offsets = std::move(finer);
  }

  std::vector<Matrix<float>> result(layers, Matrix<float>(leads_.size(), offsets.size()));
  for (size_t k = 0; k < layers; ++k) {
    float* out = result[k].data();
    for (size_t lead = 0; lead < leads_.size(); ++lead)
      for (const size_t offset : offsets) *out++ = cube.values[k * layer_stride + lead * lead_stride + offset];
  }
  return result;
}

Reference ForecastReader::reference(size_t issue) const {
  return read_reference(file_, {inits_.size(), leads_.size(), layout_.space.size(), file_.text(variable_, "units")},
                        issue);
}

Matrix<float> ForecastReader::hindcast_score(size_t issue, const std::string& metric, bool of_boxes) const {
  const auto layers = read_layers((of_boxes ? "index_" : "") + (hindcast_prefix + metric), issue, "",
                                  of_boxes ? std::vector<int>() : space_dimensions_);
  return layers.empty() ? Matrix<float>() : layers.front();
}

Forecast ForecastReader::read(size_t issue) const {
  const std::string& name = layout_.variable.name;
  const auto layers = [&](const std::string& of, const std::string& layer) {
    return read_layers(of, issue, layer, space_dimensions_);
  };
  const auto only = [](std::vector<Matrix<float>> read) {
    return read.empty() ? Matrix<float>() : std::move(read.front());
  };

  Forecast forecast{
      .init = inits_[issue], .valid_time = valid_times(issue), .members = layers(name, member_dimension_)};
  if (forecast.members.size() > 1) {
    forecast.field.mean = mean_of(forecast.members);
  } else {
    forecast.field.mean = std::move(forecast.members.front());
    forecast.members = layers(name + "_members", "member");
  }
  forecast.field.lower = only(layers(name + "_lower", ""));
  forecast.field.upper = only(layers(name + "_upper", ""));
  if (forecast.field.lower.empty() || forecast.field.upper.empty()) forecast.field.lower = forecast.field.upper = {};
  forecast.terciles = layers("tercile_probability", "category");
  if (!forecast.terciles.empty() && forecast.terciles.size() != 3)
    throw DataError("{}: tercile_probability needs a dimension category of length 3", file_.path());
  if (file_.find_variable(name + "_quantile")) {
    forecast.quantile_levels = file_.values(coordinate("quantile"));
    forecast.quantiles = layers(name + "_quantile", "quantile");
  }
  forecast.indices = {only(read_layers(name + "_index", issue, "", {})),
                      only(read_layers(name + "_index_lower", issue, "", {})),
                      only(read_layers(name + "_index_upper", issue, "", {}))};
  forecast.reference = reference(issue);
  if (forecast.reference.climatology.empty()) return forecast;
  forecast.reference.normal = only(layers(name + "_normal", ""));
  if (!forecast.reference.normal.empty()) forecast.normal_period = attribute("normal_period");
  forecast.is_amount = file_.find_variable("percent_of_normal").has_value();
  Forecast boxes{.field = forecast.indices,
                 .terciles = read_layers("index_tercile_probability", issue, "category", {}),
                 .is_amount = forecast.is_amount};
  const std::vector<Matrix<float>> bounds = read_layers("index_tercile_bound", issue, "bound", {});
  const Matrix<float> normal = only(read_layers(name + "_index_normal", issue, "", {}));
  if (boxes.terciles.size() != 3 || bounds.size() != 2 || normal.empty() || boxes.field.mean.empty()) return forecast;
  boxes.reference = {.lower_tercile = bounds[0], .upper_tercile = bounds[1], .normal = normal};
  forecast.boxes = std::make_shared<const Forecast>(std::move(boxes));
  return forecast;
}

}  // namespace eofcast::io
