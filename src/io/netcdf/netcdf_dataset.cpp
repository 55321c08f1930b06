#include "io/netcdf/netcdf_dataset.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "io/guidance/netcdf_forecasts.hpp"
#include "io/limits.hpp"
#include "io/netcdf/ecmwf.hpp"
#include "io/netcdf/forecast_times.hpp"
#include "io/netcdf/netcdf_layout.hpp"
#include "io/netcdf/netcdf_reader.hpp"
#include "io/netcdf/netcdf_time.hpp"
#include "io/netcdf/packing.hpp"
#include "io/netcdf/ragged.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace eofcast::io {
namespace {

using Use = NetcdfReading::Use;

bool mentions(const Variable& variable, std::initializer_list<std::string_view> words) {
  const std::string names = lower_case(variable.name + " " + variable.long_name + " " + variable.standard_name);
  return std::ranges::any_of(words, [&](std::string_view word) { return names.find(word) != names.npos; });
}

int merit_of(const Variable& variable, const AxisRoles& axes) {
  const bool auxiliary = mentions(
      variable, {"err", "uncertainty", "mask", "flag", "quality", "count", "number of", "deviation", "weight"});
  const bool plain_sst = is_sea_surface_temperature(variable) && !mentions(variable, {"anom", "ssta"});
  const bool placed = axes.latitude != nullptr;
  return 16 * (axes.time_dimension >= 0) + 8 * (axes.column_dimension >= 0) + 4 * (placed && !auxiliary) +
         (auxiliary ? 0 : 1 + plain_sst);
}

class NetcdfDataset : public Dataset {
 public:
  NetcdfDataset(const std::string& path, const Source& source)
      : arrays_(open_arrays(path)),
        file_(*arrays_),
        structure_(file_),
        calendar_(source.stated_calendar()),
        missing_(source.missing),
        level_(source.level) {}

  std::vector<Offer> offers() const override {
    const std::set<const NetcdfVariable*> servants = serving_variables();
    std::vector<Offer> offers;
    for (const NetcdfVariable& variable : structure_.variables()) {
      if (!variable.numeric || variable.is_axis || variable.role != Role::other || servants.contains(&variable) ||
          variable.name.ends_with("_bnds") || variable.name.ends_with("_bounds"))
        continue;
      const AxisRoles axes = structure_.axes_of(variable);
      if (axes.time_dimension < 0 && axes.row_dimension < 0) continue;
      const Variable described = describe(variable);
      const bool is_subject = file_.text(ArrayFile::global, "forecast_variable") == described.name;
      offers.push_back(
          {described, described.standard_name, 32 * is_subject + merit_of(described, axes), reference_to(variable)});
    }
    return offers;
  }

  std::string attribute(const std::string& name) const override { return file_.text(ArrayFile::global, name); }

  Part part(const std::string& name) const override {
    const NetcdfVariable& variable = named(name);
    AxisRoles axes = structure_.axes_of(variable);
    const size_t lead = chosen_lead(axes);
    if (lead != none) axes = structure_.axes_of(variable, true);
    Part part{.path = file_.path(), .variable = describe(variable)};
    part.times = axes.lead   ? forecast_times(file_, variable, axes, read_leads(file_, *axes.lead), calendar_)
                 : axes.time ? read_times(file_, axes.time->id, calendar_)
                             : time_from_attributes(file_);
    part.timeless = axes.time_dimension < 0;
    heed_cell_methods(variable, axes, part);
    heed_grib_attributes(structure_, variable, axes, part);
    read_levels(axes, part);
    read_versions(axes, reading_of(variable, axes, part.variable), part);
    if (axes.lead) make_record(part, file_, axes, lead);

    const Ragged ragged = axes.time_dimension >= 0 && variable.dimensions.size() == 1
                              ? find_ragged(structure_, axes.time_dimension)
                              : Ragged{};
    if (ragged.station_dimension >= 0) {
      read_ragged(variable, ragged, part);
      return part;
    }
    part.layout = std::make_shared<Layout>(read_layout(structure_, variable, axes));
    const size_t steps = axes.time_dimension < 0 ? 1 : file_.dimension_length(axes.time_dimension);
    if (axes.time && !axes.lead && part.times.stamps.size() != steps) read_own_times(axes, steps, part);
    if (part.layout->kind == Layout::Kind::stations && part.layout->rows > 1)
      part.notes.push_back(fmt::format("The file gives no positions for {}, so its cells count as stations.", name));
    return part;
  }

  ForecastPart forecasts(const std::string& name, const ForecastTarget& target) const override {
    const NetcdfVariable& variable = named(name);
    const NetcdfForecasts forecasts(structure_, variable, target);
    const AxisRoles& axes = forecasts.axes();
    Part part{file_.path(), describe(variable), forecasts.times(calendar_),
              std::make_shared<Layout>(read_layout(structure_, variable, axes))};
    heed_grib_attributes(structure_, variable, axes, part);
    part.open = [reading = reading_of(variable, axes, part.variable)] { return open_reader(reading); };
    return forecasts.maps(std::move(part), calendar_, level_);
  }

 private:
  const NetcdfVariable& named(const std::string& name) const {
    return *std::ranges::find(structure_.variables(), name, [&](const auto& own) { return name_of(own); });
  }

  std::string reference_to(const NetcdfVariable& variable) const { return file_.group(variable.id) + variable.name; }

  /// With its group, if another has one of that name. It will name a variable of the results, so it has no slash.
  std::string name_of(const NetcdfVariable& variable) const {
    if (std::ranges::count(structure_.variables(), variable.name, &NetcdfVariable::name) == 1) return variable.name;
    std::string name = reference_to(variable).substr(1);
    std::ranges::replace(name, '/', '_');
    return name;
  }

  Variable describe(const NetcdfVariable& variable) const {
    const std::string standard = file_.text(variable.id, "standard_name");
    Variable described{name_of(variable), units_of(file_, variable.id),
                       std::string(trim(file_.text(variable.id, "long_name"))), standard == "unknown" ? "" : standard};
    const std::string methods = file_.text(variable.id, "cell_methods");
    const bool spread = methods.find(": standard_deviation") != methods.npos || methods.find(": range") != methods.npos;
    if (absolute_zero(described.units) && (spread || file_.text(variable.id, "units_metadata").ends_with("difference")))
      mark_as_difference(described);
    return described;
  }

  /// The index of the lead that `level` names, or `none`. It chooses among members first, if there are several.
  size_t chosen_lead(const AxisRoles& axes) const {
    if (!level_ || axes.lead_dimension < 0 || axes.lead_dimension == axes.start_dimension) return none;
    for (const int dimension : axes.level_dimensions)
      if (dimension != axes.lead_dimension && file_.dimension_length(dimension) > 1) return none;
    return level_index(read_axis(structure_, axes.lead_dimension).values, *level_);
  }

  void heed_cell_methods(const NetcdfVariable& variable, const AxisRoles& axes, Part& part) const {
    const std::string methods = file_.text(variable.id, "cell_methods");
    part.accumulated = axes.time && (methods.find(axes.time->name + ": sum") != methods.npos ||
                                     methods.find("time: sum") != methods.npos);
    part.times.climatological = axes.time && !file_.text(axes.time->id, "climatology").empty();
  }

  /// Bounds, areas, auxiliary coordinates and the indices of ragged layouts.
  std::set<const NetcdfVariable*> serving_variables() const {
    std::set<const NetcdfVariable*> servants;
    for (const NetcdfVariable& variable : structure_.variables()) {
      for (const char* attribute : {"bounds", "climatology", "coordinates", "cell_measures"}) {
        const std::string text = file_.text(variable.id, attribute);
        for (const std::string_view name : split(text))
          if (name != variable.name) servants.insert(structure_.find(std::string(name), &variable));
      }
      if (!file_.text(variable.id, "instance_dimension").empty() || variable.name == "expver")
        servants.insert(&variable);
    }
    return servants;
  }

  void read_versions(const AxisRoles& axes, NetcdfReading reading, Part& part) const {
    part.preliminary_signs = preliminary_signs_in(file_.text(ArrayFile::global, "title")) > 0 ||
                             preliminary_signs_in(file_.text(ArrayFile::global, "id")) > 0;
    part.preliminary_steps = preliminary_steps(structure_, axes);
    const std::vector<bool> marks = preliminary_versions(structure_, axes);
    std::vector<size_t> finals, others;
    for (size_t version = 0; version < marks.size(); ++version) (marks[version] ? others : finals).push_back(version);
    if (finals.empty() && !others.empty()) ++part.preliminary_signs;
    if (finals.empty()) finals = others.empty() ? reading.versions : std::exchange(others, {});
    reading.versions = finals;
    part.open = [reading] { return open_reader(reading); };
    reading.versions = others;
    if (!others.empty()) part.open_preliminary = [reading] { return open_reader(reading); };
  }

  NetcdfReading reading_of(const NetcdfVariable& variable, const AxisRoles& axes, const Variable& described) const {
    NetcdfReading reading{
        .path = file_.path(), .reference = reference_to(variable), .variable = described, .missing = missing_};
    for (const int dimension : variable.dimensions) {
      reading.lengths.push_back(file_.dimension_length(dimension));
      if (std::ranges::count(variable.dimensions, dimension) > 1 ||
          (reading.lengths.back() == 0 && dimension != axes.time_dimension))
        throw DataError("{}: the dimension {} of {} is empty or repeated", file_.path(),
                        file_.dimension_name(dimension), variable.name);
      reading.uses.push_back(dimension == axes.time_dimension      ? Use::step
                             : dimension == axes.row_dimension     ? Use::row
                             : dimension == axes.column_dimension  ? Use::column
                             : dimension == axes.version_dimension ? Use::version
                                                                   : Use::level);
    }
    return reading;
  }

  void read_levels(const AxisRoles& axes, Part& part) const {
    std::vector<std::string> names;
    double combinations = 1;
    for (const int dimension : axes.level_dimensions) {
      const size_t length = file_.dimension_length(dimension);
      const NetcdfVariable* axis = structure_.axis_of(dimension);
      combinations *= static_cast<double>(length);
      require_at_most(combinations, most_steps, "levels", file_.path());
      if (length > 1) names.push_back(file_.dimension_name(dimension));
      if (length > 1 || (names.empty() && axis &&
                         (axis->role == Role::level || (axis->role == Role::lead && chosen_lead(axes) != none))))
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
    AxisRoles stations{.latitude = structure_.coordinate(Role::latitude, variable, {ragged.station_dimension}),
                       .longitude = structure_.coordinate(Role::longitude, variable, {ragged.station_dimension}),
                       .column_dimension = ragged.station_dimension};
    if (!stations.longitude || (stations.latitude && stations.latitude->dimensions.empty()))
      stations.latitude = nullptr;
    part.layout = std::make_shared<Layout>(read_layout(structure_, variable, stations));
    spread_observations(part, ragged.stations, read_all(part, ragged.stations.size(), 1));
  }

  /// CF's incomplete layout, where time is station x observation.
  void read_own_times(const AxisRoles& axes, size_t steps, Part& part) const {
    const size_t width = part.layout->size();
    if (part.layout->kind != Layout::Kind::stations || part.layout->rows > 1 || part.levels.values.size() > 1 ||
        axes.time->dimensions.size() != 2 || !axes.time->has(axes.column_dimension))
      throw DataError("{}: {} has two axes of time, as a set of forecasts has; eofcast reads records with one",
                      file_.path(), part.variable.name);
    const std::vector<float> by_step = read_all(part, steps, width);
    const bool station_first = axes.time->dimensions[0] == axes.column_dimension;
    std::vector<float> values;
    std::vector<size_t> stations;
    for (size_t i = 0; i < by_step.size(); ++i) {
      stations.push_back(station_first ? i / steps : i % width);
      values.push_back(station_first ? by_step[i % steps * width + i / steps] : by_step[i]);
    }
    spread_observations(part, stations, values);
  }

  std::unique_ptr<ArrayFile> arrays_;
  const ArrayFile& file_;
  Structure structure_;
  std::optional<Calendar> calendar_;
  std::vector<double> missing_;
  std::optional<double> level_;
};

}  // namespace

std::unique_ptr<Dataset> open_netcdf(const std::string& path, const Source& source) {
  return std::make_unique<NetcdfDataset>(path, source);
}

}  // namespace eofcast::io
