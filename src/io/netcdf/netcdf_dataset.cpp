#include "io/netcdf/netcdf_dataset.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "data/rate.hpp"
#include "io/limits.hpp"
#include "io/netcdf/netcdf_layout.hpp"
#include "io/netcdf/netcdf_reader.hpp"
#include "io/netcdf/netcdf_time.hpp"
#include "io/netcdf/packing.hpp"
#include "io/netcdf/ragged.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

using Use = NetcdfReading::Use;

bool mentions(const Variable& variable, std::initializer_list<std::string_view> words) {
  const std::string names = lower_case(variable.name + " " + variable.long_name + " " + variable.standard_name);
  return std::ranges::any_of(words, [&](std::string_view word) { return names.find(word) != names.npos; });
}

int merit_of(const Variable& variable, const Shape& shape) {
  const bool auxiliary = mentions(
      variable, {"err", "uncertainty", "mask", "flag", "quality", "count", "number of", "deviation", "weight"});
  const bool plain_sst = is_sea_surface_temperature(variable) && !mentions(variable, {"anom", "ssta"});
  return 8 * (shape.time_dimension >= 0) + 4 * (shape.column_dimension >= 0) + (auxiliary ? 0 : 1 + plain_sst);
}

class NetcdfDataset : public Dataset {
 public:
  NetcdfDataset(const std::string& path, const Source& source)
      : file_(NetcdfFile::open_at_data(path)),
        structure_(file_),
        calendar_(source.stated_calendar()),
        missing_(source.missing) {}

  std::vector<Offer> offers() const override {
    const std::set<std::string> servants = serving_variables();
    std::vector<Offer> offers;
    for (const NetcdfVariable& variable : structure_.variables()) {
      if (!variable.numeric || variable.is_axis || variable.role != Role::other || servants.contains(variable.name) ||
          variable.name.ends_with("_bnds") || variable.name.ends_with("_bounds"))
        continue;
      const Shape shape = structure_.shape_of(variable);
      if (shape.time_dimension < 0 && shape.row_dimension < 0) continue;
      const Variable described = describe(variable);
      offers.push_back({described, described.standard_name, merit_of(described, shape)});
    }
    return offers;
  }

  Part part(const std::string& name) const override {
    const NetcdfVariable& variable = *structure_.find(name);
    const Shape shape = structure_.shape_of(variable);
    Part part{.path = file_.path(), .variable = describe(variable)};
    part.times = shape.time ? read_times(file_, shape.time->id, calendar_) : time_from_attributes(file_);
    part.variable.is_daily_amount = is_daily_amount(variable, part);
    part.timeless = shape.time_dimension < 0;
    read_levels(shape, part);
    const NetcdfReading reading = reading_of(variable, shape, part.variable);
    part.open = [reading] { return open_reader(reading); };

    const Ragged ragged = shape.time_dimension >= 0 && variable.dimensions.size() == 1
                              ? find_ragged(structure_, shape.time_dimension)
                              : Ragged{};
    if (ragged.station_dimension >= 0) {
      read_ragged(variable, ragged, part);
      return part;
    }
    part.layout = std::make_shared<Layout>(read_layout(structure_, variable, shape));
    const size_t steps = shape.time_dimension < 0 ? 1 : file_.dimension_length(shape.time_dimension);
    if (shape.time && part.times.stamps.size() != steps) read_own_times(shape, steps, part);
    if (part.layout->kind == Layout::Kind::stations && part.layout->rows > 1)
      part.notes.push_back(fmt::format("The file gives no positions for {}, so its cells count as stations.", name));
    return part;
  }

 private:
  Variable describe(const NetcdfVariable& variable) const {
    const std::string standard = file_.text(variable.id, "standard_name");
    return {variable.name, units_of(file_, variable.id), std::string(trim(file_.text(variable.id, "long_name"))),
            standard == "unknown" ? "" : standard};
  }

  /// ECMWF's monthly means of accumulations are per day, as long as nobody has changed their units. Its older files do
  /// not state the kind of step, so only their rain is recognised.
  bool is_daily_amount(const NetcdfVariable& variable, const Part& part) const {
    const std::string& units = part.variable.units;
    if (const std::string step = file_.text(variable.id, "GRIB_stepType"); !step.empty()) {
      const std::string original = file_.text(variable.id, "GRIB_units");
      return step == "avgad" && (original.empty() ? "m" : original) == units && !rate_of(units);
    }
    const std::string history = file_.text(NetcdfFile::global, "history");
    const std::vector<Instant>& stamps = part.times.stamps;
    const bool untouched = history.find("grib_to_netcdf") != history.npos && history.find('\n') == history.npos;
    return untouched && variable.name == "tp" && units == "m" && stamps.size() > 1 && stamps[0] != Times::unknown &&
           stamps[1] >= stamps[0] + 28 * seconds_per_day;
  }

  /// Bounds, areas, auxiliary coordinates and the indices of ragged layouts.
  std::set<std::string> serving_variables() const {
    std::set<std::string> names;
    for (const NetcdfVariable& variable : structure_.variables()) {
      for (const char* attribute : {"bounds", "climatology", "coordinates", "cell_measures"}) {
        const std::string text = file_.text(variable.id, attribute);
        for (const std::string_view name : split(text))
          if (name != variable.name) names.emplace(name);
      }
      if (!file_.text(variable.id, "instance_dimension").empty()) names.insert(variable.name);
    }
    return names;
  }

  NetcdfReading reading_of(const NetcdfVariable& variable, const Shape& shape, const Variable& described) const {
    NetcdfReading reading{.path = file_.path(), .variable = described, .missing = missing_};
    for (const int dimension : variable.dimensions) {
      reading.lengths.push_back(file_.dimension_length(dimension));
      if (std::ranges::count(variable.dimensions, dimension) > 1 ||
          (reading.lengths.back() == 0 && dimension != shape.time_dimension))
        throw DataError("{}: the dimension {} of {} is empty or repeated", file_.path(),
                        file_.dimension_name(dimension), variable.name);
      reading.uses.push_back(dimension == shape.time_dimension      ? Use::step
                             : dimension == shape.row_dimension     ? Use::row
                             : dimension == shape.column_dimension  ? Use::column
                             : dimension == shape.version_dimension ? Use::version
                                                                    : Use::level);
    }
    return reading;
  }

  void read_levels(const Shape& shape, Part& part) const {
    std::vector<std::string> names;
    double combinations = 1;
    for (const int dimension : shape.level_dimensions) {
      const size_t length = file_.dimension_length(dimension);
      const NetcdfVariable* axis = structure_.axis_of(dimension);
      combinations *= static_cast<double>(length);
      require_at_most(combinations, most_steps, "levels", file_.path());
      if (length > 1) names.push_back(file_.dimension_name(dimension));
      if (length > 1 || (names.empty() && axis && axis->role == Role::level))
        part.levels = read_axis(structure_, dimension);
    }
    part.several_level_axes = names.size() > 1;
    if (!part.several_level_axes) return;
    part.levels = {listed(names), "", std::vector<double>(static_cast<size_t>(combinations))};
    std::iota(part.levels.values.begin(), part.levels.values.end(), 0.0);
  }

  static std::vector<float> read_all(Part& part, size_t steps, size_t columns) {
    require_memory(4.0 * static_cast<double>(steps * columns) * sizeof(float), part.path);
    std::vector<float> values(steps * columns);
    const auto reader = part.open();
    if (!values.empty()) reader->read({{0, steps}, {0, 1}, {0, columns}}, values);
    add_notes(part.notes, reader->notes());
    return values;
  }

  void read_ragged(const NetcdfVariable& variable, const Ragged& ragged, Part& part) const {
    Shape stations{.latitude = structure_.coordinate(Role::latitude, variable, {ragged.station_dimension}),
                   .longitude = structure_.coordinate(Role::longitude, variable, {ragged.station_dimension}),
                   .column_dimension = ragged.station_dimension};
    if (!stations.longitude || (stations.latitude && stations.latitude->dimensions.empty()))
      stations.latitude = nullptr;
    part.layout = std::make_shared<Layout>(read_layout(structure_, variable, stations));
    spread_observations(part, ragged.stations, read_all(part, ragged.stations.size(), 1));
  }

  /// CF's incomplete layout, where time is station x observation.
  void read_own_times(const Shape& shape, size_t steps, Part& part) const {
    const size_t width = part.layout->size();
    if (part.layout->kind != Layout::Kind::stations || part.layout->rows > 1 || part.levels.values.size() > 1 ||
        shape.time->dimensions.size() != 2 || !shape.time->has(shape.column_dimension))
      throw DataError("{}: {} has two axes of time, as a set of forecasts has; eofcast reads records with one",
                      file_.path(), part.variable.name);
    const std::vector<float> by_step = read_all(part, steps, width);
    const bool station_first = shape.time->dimensions[0] == shape.column_dimension;
    std::vector<float> values;
    std::vector<size_t> stations;
    for (size_t i = 0; i < by_step.size(); ++i) {
      stations.push_back(station_first ? i / steps : i % width);
      values.push_back(station_first ? by_step[i % steps * width + i / steps] : by_step[i]);
    }
    spread_observations(part, stations, values);
  }

  NetcdfFile file_;
  Structure structure_;
  std::optional<Calendar> calendar_;
  std::vector<double> missing_;
};

}  // namespace

std::unique_ptr<Dataset> open_netcdf(const std::string& path, const Source& source) {
  return std::make_unique<NetcdfDataset>(path, source);
}

}  // namespace eofcast::io
