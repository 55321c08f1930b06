#include "io/output/forecast_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace eofcast::io {
namespace {

/// The names of the layout itself, which no variable of the user's may take.
constexpr std::array fixed_names = {"init",
                                    "lead",
                                    "valid_time",
                                    "valid_time_bounds",
                                    "init_bounds",
                                    reference_group,
                                    "region",
                                    "category",
                                    "quantile",
                                    "percentile",
                                    "member",
                                    "threshold",
                                    "station",
                                    "tercile_probability",
                                    "exceedance_probability",
                                    "percentile_exceedance_probability"};

/// The length of one lead, in the words that climpred knows where it has one.
std::string lead_units(const ForecastLayout& layout) {
  if (layout.season || layout.calendar == Calendar::none) return "1";
  if (layout.step == Step{.seconds = 7 * seconds_per_day}) return "weeks";
  if (layout.step == Step{.months = 3}) return "seasons";
  // climpred's pentads all have five days.
  if (layout.step == Step{.seconds = 5 * seconds_per_day}) return "pentads";
  if (layout.step == pentad) return "sixths of a month";
  const std::string words = describe(layout.step);
  return words.find(' ') == std::string::npos ? words + "s" : words;
}

/// climpred counts months only from their first or last days.
Instant init_stamp(Instant stamp, const ForecastLayout& layout) {
  if (layout.season || layout.step.months == 0) return stamp;
  const auto is_off = [&](Instant instant) {
    const Date date = to_date(instant, layout.calendar);
    return date.day != 1 && date.day != days_in_month(date.year, date.month, layout.calendar);
  };
  // A stamp on every 28th is also that of some months' last day, so its neighbours have a say.
  const std::span<const Instant> stamps = layout.time.stamps;
  if (!std::ranges::any_of(stamps.first(std::min<size_t>(stamps.size(), 2)), is_off)) return stamp;
  const Date date = to_date(stamp, layout.calendar);
  return to_instant({date.year, date.month}, layout.calendar);
}

/// A coordinate must be monotonic, in whatever order the recipe lists its values.
bool is_monotonic(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
         std::ranges::adjacent_find(values, std::less_equal()) == values.end();
}

}  // namespace

Period season_at(Instant instant, Season season, Calendar calendar) {
  const Date date = to_date(instant, calendar);
  const Instant start =
      to_instant({date.year - (date.month < season.first_month ? 1 : 0), season.first_month}, calendar);
  return {start, add_months(start, season.length, calendar)};
}

Period ForecastLayout::period_of(const Forecast& forecast, size_t lead) const {
  if (season) return season_at(forecast.valid_time[lead], *season, calendar);
  return time.period_after(std::min(time.rows_before(forecast.init), time.size() - 1), lead + 1);
}

Instant ForecastLayout::init_of(const Forecast& forecast) const { return init_stamp(forecast.init, *this); }

ForecastWriter::ForecastWriter(const Destination& destination, ForecastLayout layout)
    : layout_(std::move(layout)), file_(destination, layout_.space, layout_.attributes) {
  for (const char* name : fixed_names) file_.claim(name);
  name_ = file_.claim(layout_.variable.name);
  file_.annotate({{"forecast_variable", name_}, {"source_variable", layout_.variable.name}});
  if (layout_.season)
    file_.annotate({{"season", describe(*layout_.season)}, {"season_statistic", describe(layout_.statistic)}});
}

void ForecastWriter::define_times(size_t leads) {
  const bool has_steps = !layout_.season && layout_.time.size() > 0;
  const int init = file_.dimension("init", 0);
  init_ = file_.times("init", {init}, layout_.calendar,
                      {{"standard_name", "forecast_reference_time"},
                       {"long_name", "stamp of the last observation used"},
                       {"bounds", has_steps ? "init_bounds" : ""}});
  const int lead = file_.count_axis("lead", leads,
                                    {{"long_name", layout_.season ? "seasons ahead" : "time steps ahead"},
                                     {"standard_name", layout_.season ? "" : "forecast_period"},
                                     {"units", lead_units(layout_)}});
  outer_ = {init, lead};
  valid_time_ = file_.times("valid_time", outer_, layout_.calendar,
                            {{"standard_name", "time"}, {"long_name", "time that is forecast"}});
  if (!has_steps && !layout_.season) return;
  const int ends = file_.dimension(file_.claim("bounds"), 2);
  if (has_steps) init_bounds_ = file_.times("init_bounds", {init, ends}, std::nullopt, {});
  // No `bounds` attribute names it: CF checkers take the cells of a coordinate with two dimensions for polygons.
  valid_bounds_ = file_.times("valid_time_bounds", {init, lead, ends}, layout_.calendar,
                              {{"long_name", "start and end of the period that is forecast"}});
}

Attributes ForecastWriter::value_attributes(const std::string& long_name) const {
  return {{"long_name", long_name},
          {"units", layout_.variable.units},
          {"cell_methods", layout_.labels.cell_method.empty() ? "" : "valid_time: " + layout_.labels.cell_method}};
}

void ForecastWriter::define_estimates(const Forecast& first) {
  Attributes own = attributes_of(layout_.variable);
  own.push_back(value_attributes("").back());
  // The mark of a leave-out hindcast stays with an array that is taken from its file.
  std::ranges::copy_if(layout_.attributes, std::back_inserter(own),
                       [](const auto& item) { return item.first == "validation"; });
  fields_.push_back({file_.field(name_, outer_, own, "valid_time"), &Estimate::mean});

  std::vector<int> by_region = outer_;
  const auto add_index = [&](const std::string& suffix, const std::string& meaning, Matrix<float> Estimate::*member) {
    if ((first.indices.*member).empty()) return;
    if (indices_.empty())
      by_region.push_back(region_.emplace(file_.label_axis("region", layout_.regions, {{"long_name", "index box"}})));
    Attributes attributes = value_attributes(meaning);
    attributes.emplace_back("coordinates", "valid_time");
    indices_.push_back({file_.floats(file_.claim(name_ + "_index" + suffix), by_region, attributes), member});
  };
  add_index("", "area mean over the index box", &Estimate::mean);

  for (const auto& [side, member] : {std::pair("lower", &Estimate::lower), std::pair("upper", &Estimate::upper)}) {
    const std::string meaning = fmt::format("{} bound of the central 80% interval", side),
                      suffix = fmt::format("_{}", side);
    if (!(first.field.*member).empty())
      fields_.push_back(
          {file_.field(file_.claim(name_ + suffix), outer_, value_attributes(meaning), "valid_time"), member});
    add_index(suffix, meaning + " of the index", member);
  }
}

void ForecastWriter::define_tide() {
  const auto add = [&](const char* suffix, const char* meaning) {
    return file_.field(file_.claim(name_ + suffix), outer_, value_attributes(meaning), "valid_time");
  };
  tide_ = {add("_tide", "tide, with the mean level"), add("_surge", "surge: the forecast less the tide")};
}

void ForecastWriter::define_layers(const Forecast& first) {
  const std::string& units = layout_.variable.units;
  const auto add = [&](const std::string& name, int dimension, const Attributes& attributes, auto member) {
    layers_.push_back({file_.field(name, {outer_[0], outer_[1], dimension}, attributes, "valid_time"), member});
  };
  const auto levels = [&](const std::string& name, const std::vector<double>& values, const std::string& own_units) {
    if (!is_monotonic(values)) throw UsageError("forecast.{}s must be listed in order, each once", name);
    return file_.axis(name, values, {{"long_name", name}, {"units", own_units}});
  };
  const auto chance = [](const std::string& of) {
    return Attributes{{"long_name", "chance of " + of}, {"units", "1"}};
  };

  if (layout_.terciles && !first.terciles.empty())
    add("tercile_probability",
        category_.emplace(file_.label_axis("category", {"below", "normal", "above"}, {{"long_name", "tercile"}})),
        chance("each tercile of the normal"), &Forecast::terciles);
  if (!first.quantiles.empty())
    add(file_.claim(name_ + "_quantile"), levels("quantile", first.quantile_levels, "1"),
        value_attributes("quantile of the forecast"), &Forecast::quantiles);
  if (!first.exceedance.empty())
    add("exceedance_probability", levels("threshold", first.thresholds, units), chance("passing the threshold"),
        &Forecast::exceedance);
  if (!first.percentile_exceedance.empty())
    add("percentile_exceedance_probability", levels("percentile", first.percentiles, "percent"),
        chance("passing the percentile of the local climate"), &Forecast::percentile_exceedance);
  if (!first.members.empty())
    add(file_.claim(name_ + "_members"),
        file_.count_axis("member", first.members.size(),
                         {{"standard_name", "realization"}, {"long_name", "ensemble member"}, {"units", "1"}}),
        value_attributes("ensemble members"), &Forecast::members);
}

void ForecastWriter::put_times(const Forecast& forecast) {
  file_.put_times(init_, issues_, {layout_.init_of(forecast)});
  file_.put_times(valid_time_, issues_, forecast.valid_time);
  if (!valid_bounds_) return;
  const TimeAxis& time = layout_.time;
  const size_t row = std::min(time.rows_before(forecast.init), time.size() - 1);
  if (init_bounds_) file_.put_times(*init_bounds_, issues_, {time.periods[row].start, time.periods[row].end});
  std::vector<Instant> bounds;
  for (size_t lead = 0; lead < forecast.valid_time.size(); ++lead) {
    const Period period = layout_.period_of(forecast, lead);
    bounds.insert(bounds.end(), {period.start, period.end});
  }
  file_.put_times(*valid_bounds_, issues_, bounds);
}

void ForecastWriter::add(const Forecast& forecast) {
  if (issues_ == 0) {
    define_times(forecast.leads());
    define_estimates(forecast);
    if (!forecast.tide.empty()) define_tide();
    define_layers(forecast);
    if (layout_.normals && !forecast.reference.normal.empty())
      normals_.emplace(
          file_, NormalVariables::Setting{name_, layout_.variable.units, outer_, region_, category_, layout_.scores},
          forecast);
    normal_periods_.first = forecast.normal_period;
    if (!forecast.reference.climatology.empty()) references_.emplace(file_, outer_, layout_.variable.units);
  }
  put_times(forecast);
  normal_periods_.second = forecast.normal_period;
  if (normals_) normals_->add(file_, issues_, forecast);
  if (references_) references_->add(file_, issues_, forecast.reference);
  for (const auto& [variable, member] : fields_)
    if (!(forecast.field.*member).empty()) file_.put_field(variable, issues_, forecast.field.*member);
  for (const auto& [variable, member] : indices_)
    if (!(forecast.indices.*member).empty()) file_.put_floats(variable, issues_, (forecast.indices.*member).data());
  for (const auto& [variable, member] : layers_)
    for (size_t layer = 0; layer < (forecast.*member).size(); ++layer)
      file_.put_field(variable, issues_, (forecast.*member)[layer], layer);
  if (tide_ && !forecast.tide.empty()) {
    Matrix<float> surge = forecast.field.mean;
    std::ranges::transform(surge.flat(), forecast.tide.flat(), surge.data(), std::minus());
    file_.put_field(tide_->first, issues_, forecast.tide);
    file_.put_field(tide_->second, issues_, surge);
  }
  ++issues_;
}

void ForecastWriter::close(const std::vector<std::string>& notes) {
  const auto& [first, last] = normal_periods_;
  file_.annotate({{"normal_period", first == last ? first : first + " to " + last},
                  {"notes", fmt::to_string(fmt::join(notes, "\n"))}});
  file_.close();
}

void ForecastWriter::add_by_lead(const std::string& suffix, const std::string& long_name,
                                 const std::vector<double>& values) {
  std::vector<float> row(values.begin(), values.end());
  row.resize(file_.netcdf().dimension_length(outer_[1]), missing_value);
  const Attributes attributes = {
      {"long_name", long_name}, {"units", layout_.variable.units}, {"coordinates", "valid_time"}};
  file_.put_floats(file_.floats(file_.claim(name_ + suffix), outer_, attributes), issues_ - 1, row.data());
}

}  // namespace eofcast::io
