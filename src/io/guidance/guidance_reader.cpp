#include "io/guidance/guidance_reader.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "data/rate.hpp"
#include "io/dataset.hpp"
#include "io/guidance/ensemble.hpp"
#include "io/guidance/regridding.hpp"
#include "io/join/catalogue.hpp"
#include "io/limits.hpp"
#include "io/output/forecast_writer.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace eofcast::io {
namespace {

/// Values in one read: enough to repay the call, and few enough to stay in memory beside their chunks.
constexpr size_t least_batch = 1 << 12, most_batch = 1 << 24;

void convert(const Conversion& conversion, std::span<float> values, Period period, Calendar calendar) {
  if (!conversion.changes_values()) return;
  const Step step{.months = period.end - period.start >= shortest_month ? 1 : 0};
  conversion.apply(values, {calendar, step, {period.start}, {period}}, 0);
}

/// ECMWF's files stamp a mean or an extreme with the end of its step, and a total runs from the start.
void give_periods(ForecastPart& forecasts) {
  if (forecasts.part.times.ends_steps_under == 0) return;
  std::vector<Instant> leads{0};
  for (const ForecastMap& map : forecasts.maps) leads.push_back(map.period.end - map.start);
  std::ranges::sort(leads);
  for (ForecastMap& map : forecasts.maps) {
    if (map.period.start < map.period.end || map.period.end <= map.start) continue;
    const Instant before = *std::prev(std::ranges::lower_bound(leads, map.period.end - map.start));
    map.period.start = map.start + (forecasts.part.accumulated ? 0 : before);
  }
}

class GuidanceReader {
 public:
  GuidanceReader(const Source& source, const Input& target, Monitor& monitor)
      : source_(source),
        target_(target.series),
        season_(target.season),
        calendar_(target_.time.calendar),
        monitor_(monitor),
        name_(source.variable.empty() ? "" : source.variable.front()) {
    if (source.variable.size() > 1)
      throw UsageError("`variable`: expected one name, found {}; give each its own [[guidance]]",
                       listed(source.variable));
    result_.variable.units = source.units;
  }

  void add(const Dataset& dataset, const std::string& path) {
    const std::vector<Offer> offers = dataset.offers();
    if (name_.empty()) name_ = obvious_variable(offers, path, "variable");
    const Offer* offer = find_offer(offers, name_);
    if (!offer) throw DataError("{} has no variable '{}'; it has {}", path, name_, listed(names_of(offers), 30));
    ForecastPart forecasts = dataset.forecasts(offer->variable.name, {target_.time, season_.has_value()});
    const auto looks_ahead = [](const ForecastMap& map) { return map.period.end > map.start; };
    if (!forecasts.maps.empty() && std::ranges::none_of(forecasts.maps, looks_ahead))
      throw DataError("{}: {} has no lead beyond its starts; give analyses as a [[predictor]]", path, name_);
    give_periods(forecasts);
    choose_maps(forecasts);
    result_.has_model_axis |= forecasts.has_model_axis;
    accumulated_ |= forecasts.part.accumulated;
    read(forecasts);
  }

  GuidanceFiles finish() && {
    for (Model& model : models_) {
      Guidance& guidance = result_.models.emplace_back(Guidance{model.name});
      size_t leads = 0;
      for (auto& [time, ensemble] : model.starts) {
        leads = std::max(leads, ensemble.leads());
        Guidance::Start start = std::move(ensemble).finish();
        if (accumulated_) take_amounts(start);
        if (!start.periods.empty()) guidance.starts.push_back(std::move(start));
      }
      if (season_ && leads == 1) hold_season(guidance.starts, *season_);
    }
    return std::move(result_);
  }

 private:
  struct Model {
    std::string name;
    std::map<Instant, Ensemble> starts = {};
  };

  void note(const std::string& text) { add_notes(result_.notes, {text}); }

  /// Keeps those within `from` and `until`, and puts their times in the target's calendar.
  void choose_maps(ForecastPart& forecasts) const {
    const auto limit = [&](const char* key, const std::string& text) {
      const std::optional<Period> period = parse_period(text, calendar_);
      if (!period && !text.empty())
        throw UsageError("`{}`: the calendar {} has no date {}", key, calendar_name(calendar_), text);
      return period;
    };
    const auto from = limit("from", source_.from), until = limit("until", source_.until);
    std::vector<ForecastMap> kept;
    for (ForecastMap map : forecasts.maps) {
      const bool lasts = map.period.end > map.period.start;
      for (Instant* instant : {&map.start, &map.known, &map.period.start, &map.period.end})
        *instant = convert_calendar(*instant, forecasts.part.times.calendar, calendar_);
      // The target's calendar may lack the day.
      if (lasts && map.period.end <= map.period.start) continue;
      if ((!from || map.start >= from->start) && (!until || map.start < until->end)) kept.push_back(map);
    }
    forecasts.maps = std::move(kept);
  }

  /// To the units that the files share, and from those to the target's.
  std::pair<Conversion, Conversion> conversions(const Part& part) {
    Variable own = part.variable;
    if (!source_.file_units.empty()) own.units = source_.file_units;
    own.is_daily_amount = !part.daily_units.empty() && own.units == part.daily_units && !rate_of(own.units);
    std::string& units = result_.variable.units;
    if (result_.variable.name.empty()) result_.variable.name = own.name;
    if (units.empty()) units = own.units;
    const auto to_shared = own.units.empty() ? Conversion{} : find_conversion(own, units);
    if (!to_shared)
      throw DataError(
          "{}: {} is in '{}', which cannot be converted to the '{}' of this guidance; if the label is wrong, set "
          "`file_units`",
          part.path, own.name, own.units, units);
    own.units = units;
    own.is_daily_amount &= !rate_of(units);
    const Conversion to_target = find_conversion(own, target_.variable.units).value_or(Conversion{});
    if (to_target.changes_values()) note(fmt::format("Converted values in {} to {}.", units, target_.variable.units));
    return {*to_shared, to_target};
  }

  const Regridding& regridding_for(const Part& part) {
    if (!regridding_ || !same_layout(*layout_, *part.layout)) {
      regridding_ = std::make_unique<Regridding>(part, source_, target_.space, monitor_);
      layout_ = part.layout;
    }
    if (const size_t unreached = regridding_->unreached())
      note(fmt::format("The forecasts do not reach {} of the target's {} locations.", unreached, target_.space.size()));
    return *regridding_;
  }

  std::vector<size_t> model_positions(std::vector<std::string> names) {
    if (names.empty()) names.emplace_back();
    std::vector<size_t> positions;
    for (const std::string& name : names) {
      positions.push_back(std::ranges::find(models_, name, &Model::name) - models_.begin());
      if (positions.back() == models_.size()) models_.push_back({name});
    }
    return positions;
  }

  void read(ForecastPart& forecasts) {
    const Part& part = forecasts.part;
    const auto [to_shared, to_target] = conversions(part);
    const Regridding& regridding = regridding_for(part);
    const std::vector<size_t> models = model_positions(forecasts.models);
    const std::unique_ptr<SlabReader> reader = part.open();
    const size_t cells = regridding.rows().size() * regridding.columns().size();
    const size_t batch = std::clamp(std::max(reader->chunk().steps, least_batch / part.layout->size()), size_t{1},
                                    std::max<size_t>(1, most_batch / cells));
    std::vector<ForecastMap>& maps = forecasts.maps;
    require_memory(3.0 * sizeof(float) * static_cast<double>(distinct_leads(maps) * target_.space.size()), part.path);
    std::ranges::sort(maps, {},
                      [&](const ForecastMap& map) { return std::tuple(map.step / batch, map.level, map.step); });

    std::vector<float> slab, values(target_.space.size());
    for (size_t first = 0, end = 0; first < maps.size(); first = end) {
      monitor_.check();
      for (end = first + 1; end < maps.size() && end - first < batch; ++end)
        if (maps[end].level != maps[first].level || maps[end].step != maps[end - 1].step + 1) break;
      slab.resize((end - first) * cells);
      reader->read(
          {{maps[first].step, maps[end - 1].step + 1}, regridding.rows(), regridding.columns(), maps[first].level},
          slab);
      for (size_t i = first; i < end; ++i) {
        const ForecastMap& map = maps[i];
        regridding.apply(std::span(slab).subspan((i - first) * cells, cells), values);
        for (const Conversion& conversion : {to_shared, to_target}) convert(conversion, values, map.period, calendar_);
        if (!models_[models[map.model]].starts[map.start].add(map, values))
          note("Where a member of a start comes twice, the one in the file that sorts first is used.");
      }
    }
    add_notes(result_.notes, reader->notes());
  }

  static size_t distinct_leads(std::vector<ForecastMap>& maps) {
    const auto key = [](const ForecastMap& map) { return std::tuple(map.model, map.start, map.period.end); };
    std::ranges::sort(maps, {}, key);
    size_t count = 0;
    for (size_t i = 0; i < maps.size(); ++i) count += i == 0 || key(maps[i]) != key(maps[i - 1]);
    return count;
  }

  /// If the files say which of their starts are for the season, the others are for other seasons.
  void hold_season(std::vector<Guidance::Start>& starts, Season season) {
    const auto is_other = [&](const Guidance::Start& start) {
      return season_at(start.periods.front().start, season, calendar_) != start.periods.front();
    };
    if (!std::ranges::all_of(starts, is_other)) std::erase_if(starts, is_other);
    for (Guidance::Start& start : starts) start.periods.clear();
    note(fmt::format("The forecasts have a single lead, which is taken to hold the season {}.", describe(season)));
  }

  const Source& source_;
  const Series& target_;
  std::optional<Season> season_;
  Calendar calendar_;
  Monitor& monitor_;
  std::string name_;
  std::shared_ptr<const Layout> layout_;
  std::unique_ptr<Regridding> regridding_;
  std::vector<Model> models_;
  bool accumulated_ = false;
  GuidanceFiles result_;
};

}  // namespace

GuidanceFiles read_guidance(const Source& source, const Input& target, Monitor& monitor) {
  GuidanceReader reader(source, target, monitor);
  for_each_dataset(data_files(source, {}, monitor), source, monitor,
                   [&](const Dataset& dataset, const std::string& path) { reader.add(dataset, path); });
  return std::move(reader).finish();
}

}  // namespace eofcast::io
