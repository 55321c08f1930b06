#include "io/grib/grib_dataset.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/error.hpp"
#include "io/grib/ecmwf_codes.hpp"
#include "io/grib/grib_grid.hpp"
#include "io/time/lead.hpp"

namespace eofcast::io {
namespace {

struct Message {
  GribPosition position;
  Moment moment;
  double level;
  long member;
  /// Of the forecast.
  Instant start;
  bool preliminary, whole_months;
  /// Whether it is a month of a seasonal forecast.
  bool seasonal;
};

/// The messages of one parameter on one kind of level.
struct Field {
  Offer offer;
  std::string level_kind, grid, step_type;
  bool one_grid = true;
  std::vector<Message> messages = {};
};

Instant instant_of(const GribFile& file, const char* date_key, const char* time_key) {
  const auto day = static_cast<int>(file.whole(date_key)), clock = static_cast<int>(file.whole(time_key));
  const Date date{day / 10000, day / 100 % 100, day % 100, clock / 100 * 3600 + clock % 100 * 60};
  if (!is_valid(date, Calendar::standard)) throw DataError("{}: a GRIB message has the date {}", file.path(), day);
  return to_instant(date, Calendar::standard);
}

/// So many of a unit of code table 4 or 4.4 after an instant; nothing for a unit that the library converts itself.
std::optional<Instant> months_after(Instant instant, long count, long unit) {
  constexpr long month = 3, year = 4, most = 12000;
  if ((unit != month && unit != year) || std::abs(count) > most) return std::nullopt;
  return add_months(instant, static_cast<int>(count * (unit == year ? 12 : 1)), Calendar::standard);
}

/// What a mean, total or extreme is made of; of no length for a value at an instant.
Period statistical_period(const GribFile& file, Instant start, Instant valid) {
  if (const long month = file.whole("verifyingMonth"); month > 0) {
    const Date date{static_cast<int>(month / 100), static_cast<int>(month % 100)};
    if (is_valid(date, Calendar::standard))
      return month_holding(to_instant(date, Calendar::standard), Calendar::standard).bounds;
  }
  // The library takes every month for 30 days.
  const bool second_edition = file.whole("edition") == 2;
  const long unit = file.whole("indicatorOfUnitOfTimeRange", file.whole("unitOfTimeRange"));
  const auto first_month = months_after(start, file.whole(second_edition ? "forecastTime" : "P1"), unit);
  if (second_edition && file.number("lengthOfTimeRange")) {
    const auto by_length =
        months_after(valid, -file.whole("lengthOfTimeRange"), file.whole("indicatorOfUnitForTimeRange"));
    if (first_month || by_length) return {first_month ? *first_month : *by_length, valid};
    if (file.whole("numberOfTimeRange") > 1 && file.whole("forecastTime") == 0) return {start, valid};
  }
  const long first = file.whole("startStep"), last = file.whole("endStep");
  if (last <= first || last <= 0) return {};
  if (first_month && !second_edition)
    return {*first_month, months_after(start, file.whole("P2"), unit).value_or(valid)};
  return {valid - (valid - start) / last * (last - first), valid};
}

Message describe_message(const GribFile& file) {
  const Instant start = instant_of(file, "dataDate", "dataTime"),
                valid = instant_of(file, "validityDate", "validityTime");
  const Period period = statistical_period(file, start, valid);
  // A message is valid at the end of its period, but a month goes by its own name.
  const bool whole_months = period.end - period.start >= shortest_month - seconds_per_day &&
                            month_holding(period.start, Calendar::standard).stamp == period.start &&
                            month_holding(period.end + seconds_per_day, Calendar::standard).stamp >= period.end;
  return {file.position(),
          {valid, period},
          file.number("level").value_or(0),
          file.whole("number"),
          start,
          to_count(file.text("expver")) == preliminary_expver,
          whole_months,
          file.whole("verifyingMonth") > 0};
}

Offer describe_parameter(const GribFile& file) {
  const std::string alias = file.text("shortName");
  std::string name = file.text("cfVarName");
  if (name.empty()) name = alias;
  if (name.empty())
    name = fmt::format("parameter_{}_{}_{}", file.whole("discipline"), file.whole("parameterCategory"),
                       file.whole("parameterNumber", file.whole("indicatorOfParameter")));
  Variable variable{name, file.text("units"), file.text("name"), file.text("cfName")};
  return {variable, alias, is_sea_surface_temperature(variable)};
}

struct Reading {
  std::string path;
  Scanning scanning;
  std::vector<float> codes;
  /// Step x level.
  Matrix<GribPosition> positions = {};
};

class GribReader : public SlabReader {
 public:
  explicit GribReader(std::shared_ptr<const Reading> reading) : reading_(std::move(reading)), file_(reading_->path) {}

  Chunk chunk() const override { return {1, reading_->scanning.rows, reading_->scanning.columns}; }

  void read(const Slab& slab, std::span<float> values) override {
    float* out = values.data();
    for (size_t step = slab.steps.first; step < slab.steps.end; ++step) {
      const std::vector<double> decoded = decode(reading_->positions(step, slab.level));
      for (size_t row = slab.rows.first; row < slab.rows.end; ++row) {
        for (size_t column = slab.columns.first; column < slab.columns.end; ++column) {
          const double value = decoded.empty() ? absent : decoded[reading_->scanning.index(row, column)];
          const bool present =
              std::abs(value) < absent / 2 && std::ranges::count(reading_->codes, static_cast<float>(value)) == 0;
          *out++ = present ? static_cast<float>(value) : missing_value;
        }
      }
    }
  }

 private:
  /// The library's own mark for a missing value is 9999, which a height can be.
  static constexpr double absent = 1e30;

  std::vector<double> decode(GribPosition position) {
    if (!position.exists()) return {};
    file_.go_to(position);
    file_.set("missingValue", absent);
    std::vector<double> values = file_.numbers("values");
    if (values.size() != reading_->scanning.rows * reading_->scanning.columns)
      throw DataError("{}: a GRIB message has {} values, which do not fill its grid", file_.path(), values.size());
    return values;
  }

  std::shared_ptr<const Reading> reading_;
  GribFile file_;
};

/// Sets the part's levels, and returns the index of each message's among them.
std::vector<size_t> arrange_levels(const Field& field, Part& part) {
  std::map<std::pair<double, long>, size_t> combinations;
  std::set<double> levels;
  std::set<long> members;
  for (const Message& message : field.messages) {
    combinations.emplace(std::pair(message.level, message.member), 0);
    levels.insert(message.level);
    members.insert(message.member);
  }
  part.several_level_axes = levels.size() > 1 && members.size() > 1;
  part.levels.name = part.several_level_axes ? field.level_kind + ", number"
                     : members.size() > 1    ? "number"
                                             : field.level_kind;
  for (auto& [key, index] : combinations) {
    index = part.levels.values.size();
    part.levels.values.push_back(part.several_level_axes ? static_cast<double>(index)
                                 : members.size() > 1    ? static_cast<double>(key.second)
                                                         : key.first);
  }
  if (field.level_kind == "surface" && combinations.size() == 1) part.levels = {};
  std::vector<size_t> indices;
  indices.reserve(field.messages.size());
  for (const Message& message : field.messages) indices.push_back(combinations[{message.level, message.member}]);
  return indices;
}

class GribDataset : public Dataset {
 public:
  GribDataset(const std::string& path, const Source& source)
      : path_(path), codes_(source.missing.begin(), source.missing.end()), level_(source.level) {
    for (GribFile file(path); file.next();) add(file);
    // The shortest forecast of a time is the nearest to an observation, and so takes precedence.
    for (Field& field : fields_) {
      if (std::ranges::all_of(field.messages, &Message::whole_months))
        for (Message& message : field.messages) message.moment.stamp = message.moment.bounds.start;
      std::ranges::stable_sort(field.messages, {}, [](const Message& m) {
        return std::tuple(m.moment.stamp, -m.start, -m.moment.bounds.start);
      });
    }
  }

  std::vector<Offer> offers() const override {
    std::vector<Offer> offers;
    std::ranges::transform(fields_, std::back_inserter(offers), &Field::offer);
    return offers;
  }

  Part part(const std::string& name) const override {
    const Field& field = *named(name);
    const auto reading = std::make_shared<Reading>();
    Part part = part_of(field, reading);
    const std::vector<size_t> level_of = arrange_levels(field, part);
    const size_t levels = std::max<size_t>(1, part.levels.values.size());
    std::vector<GribPosition> positions;
    for (size_t i = 0; i < field.messages.size(); ++i) {
      const Message& message = field.messages[i];
      if (i == 0 || message.moment.stamp != part.times.stamps.back() ||
          positions[positions.size() - levels + level_of[i]].exists()) {
        part.times.stamps.push_back(message.moment.stamp);
        part.times.bounds.push_back(message.moment.bounds);
        part.times.starts.push_back(message.start);
        part.preliminary_steps.push_back(message.preliminary);
        positions.resize(positions.size() + levels);
      }
      positions[positions.size() - levels + level_of[i]] = message.position;
    }
    reading->positions = Matrix<GribPosition>(part.times.stamps.size(), levels, std::move(positions));
    return part;
  }

  ForecastPart forecasts(const std::string& name, const ForecastTarget&) const override {
    const Field& field = *named(name);
    const auto reading = std::make_shared<Reading>();
    ForecastPart forecasts{part_of(field, reading)};
    Axis levels{field.level_kind};
    for (const Message& message : field.messages)
      if (std::ranges::count(levels.values, message.level) == 0) levels.values.push_back(message.level);
    const double level = levels.values[chosen_level(forecasts.part, levels, level_)];
    std::vector<GribPosition> positions;
    for (const Message& message : field.messages) {
      if (message.level != level) continue;
      const auto [stamp, bounds] = message.moment;
      const Instant start = message.seasonal ? nominal_start(message.start, Calendar::standard) : message.start;
      forecasts.maps.push_back({positions.size(),
                                0,
                                start,
                                start,
                                bounds.end > bounds.start ? bounds : Period{stamp, stamp},
                                {message.member, start - message.start}});
      positions.push_back(message.position);
    }
    reading->positions = Matrix<GribPosition>(forecasts.maps.size(), 1, std::move(positions));
    return forecasts;
  }

 private:
  /// All but its times and levels, and the positions of their messages.
  Part part_of(const Field& field, const std::shared_ptr<Reading>& reading) const {
    if (!field.one_grid)
      throw DataError("{}: the grid of {} changes from message to message", path_, field.offer.variable.name);
    GribFile file(path_);
    file.go_to(field.messages.front().position);
    Part part{.path = path_, .variable = field.offer.variable, .layout = std::make_shared<Layout>(layout_of(file))};
    *reading = {path_, scanning_of(file), codes_};
    part.open = [reading] { return std::make_unique<GribReader>(reading); };
    part.accumulated = field.step_type == "accum";
    if (field.step_type == "avgad") part.daily_units = part.variable.units;
    if (covers_its_step(field.step_type)) part.times.ends_steps_under = shortest_month;
    return part;
  }

  std::vector<Field>::const_iterator named(const std::string& name) const {
    return std::ranges::find_if(fields_, [&](const Field& field) { return field.offer.variable.name == name; });
  }

  void add(const GribFile& file) {
    Field field{describe_parameter(file), file.text("typeOfLevel"), file.text("md5GridSection"), file.text("stepType")};
    // ECMWF's GRIB 1 gives the step of a total but not its range.
    if (field.step_type == "instant" && file.text("centre") == "ecmf" && is_ecmwf_accumulation(field.offer.alias))
      field.step_type = "accum";
    std::string& name = field.offer.variable.name;
    const auto [entry, fresh] =
        index_.emplace(fmt::format("{} {} {}", name, field.level_kind, file.text("stepType")), fields_.size());
    if (fresh) {
      for (const std::string& suffix : {field.level_kind, file.text("stepType")})
        if (named(name) != fields_.end()) name += "_" + suffix;
      fields_.push_back(field);
    }
    Field& known = fields_[entry->second];
    known.one_grid &= known.grid == field.grid;
    known.messages.push_back(describe_message(file));
  }

  std::string path_;
  std::vector<float> codes_;
  std::optional<double> level_;
  std::vector<Field> fields_;
  std::map<std::string, size_t> index_;
};

}  // namespace

std::unique_ptr<Dataset> open_grib(const std::string& path, const Source& source) {
  return std::make_unique<GribDataset>(path, source);
}

}  // namespace eofcast::io
