#include "io/output/forecast_writer.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace eofcast::io {
namespace {

/// The names of the layout itself, which no variable of the user's may take.
constexpr std::array fixed_names = {"init",
                                    "lead",
                                    "valid_time",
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
  if (layout.season) return "1";
  if (layout.step == Step{.seconds = 7 * seconds_per_day}) return "weeks";
  const std::string words = describe(layout.step);
  return words.find(' ') == std::string::npos ? words + "s" : words;
}

/// A coordinate must be monotonic, in whatever order the recipe lists its values.
bool is_monotonic(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
         std::ranges::adjacent_find(values, std::less_equal()) == values.end();
}

}  // namespace

ForecastWriter::ForecastWriter(const Destination& destination, ForecastLayout layout)
    : layout_(std::move(layout)), file_(destination, layout_.space, layout_.attributes) {
  for (const char* name : fixed_names) file_.claim(name);
  name_ = file_.claim(layout_.variable.name);
  file_.annotate(NetcdfFile::global, {{"forecast_variable", name_}, {"source_variable", layout_.variable.name}});
  if (layout_.season)
    file_.annotate(NetcdfFile::global, {{"season", describe(*layout_.season)},
                                        {"season_statistic", layout_.statistic == Statistic::sum ? "sum" : "mean"}});
}

void ForecastWriter::define(const Forecast& first) {
  const int init = file_.dimension("init", 0);
  init_ =
      file_.times("init", {init}, layout_.calendar,
                  {{"standard_name", "forecast_reference_time"}, {"long_name", "stamp of the last observation used"}});
  const int lead = file_.count_axis("lead", first.leads(),
                                    {{"long_name", layout_.season ? "seasons ahead" : "time steps ahead"},
                                     {"standard_name", layout_.season ? "" : "forecast_period"},
                                     {"units", lead_units(layout_)}});
  outer_ = {init, lead};
  valid_time_ = file_.times("valid_time", outer_, layout_.calendar,
                            {{"standard_name", "time"}, {"long_name", "time that is forecast"}});
  define_estimates(first);
  define_layers(first);
}

void ForecastWriter::define_estimates(const Forecast& first) {
  const std::string& units = layout_.variable.units;
  fields_.push_back({file_.field(name_, outer_, attributes_of(layout_.variable), "valid_time"), &Estimate::mean});

  std::vector<int> by_region = outer_;
  const auto add_index = [&](const std::string& suffix, const std::string& meaning, Matrix<float> Estimate::*member) {
    if ((first.indices.*member).empty()) return;
    if (indices_.empty())
      by_region.push_back(file_.label_axis("region", layout_.regions, {{"long_name", "index box"}}));
    const Attributes attributes = {{"long_name", meaning}, {"units", units}, {"coordinates", "valid_time"}};
    indices_.push_back({file_.floats(file_.claim(name_ + "_index" + suffix), by_region, attributes), member});
  };
  add_index("", "area mean over the index box", &Estimate::mean);

  for (const auto& [side, member] : {std::pair("lower", &Estimate::lower), std::pair("upper", &Estimate::upper)}) {
    const std::string meaning = fmt::format("{} bound of the central 80% interval", side),
                      suffix = fmt::format("_{}", side);
    if (!(first.field.*member).empty())
      fields_.push_back(
          {file_.field(file_.claim(name_ + suffix), outer_, {{"long_name", meaning}, {"units", units}}, "valid_time"),
           member});
    add_index(suffix, meaning + " of the index", member);
  }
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
    add("tercile_probability", file_.label_axis("category", {"below", "normal", "above"}, {{"long_name", "tercile"}}),
        chance("each tercile of the training climate"), &Forecast::terciles);
  if (!first.quantiles.empty())
    add(file_.claim(name_ + "_quantile"), levels("quantile", first.quantile_levels, "1"),
        {{"long_name", "quantile of the forecast"}, {"units", units}}, &Forecast::quantiles);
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
        {{"long_name", "ensemble members"}, {"units", units}}, &Forecast::members);
}

void ForecastWriter::add(const Forecast& forecast) {
  if (issues_ == 0) define(forecast);
  file_.put_times(init_, issues_, {forecast.init});
  file_.put_times(valid_time_, issues_, forecast.valid_time);
  for (const auto& [variable, member] : fields_)
    if (!(forecast.field.*member).empty()) file_.put_field(variable, issues_, forecast.field.*member);
  for (const auto& [variable, member] : indices_)
    if (!(forecast.indices.*member).empty()) file_.put_floats(variable, issues_, (forecast.indices.*member).data());
  for (const auto& [variable, member] : layers_)
    for (size_t layer = 0; layer < (forecast.*member).size(); ++layer)
      file_.put_field(variable, issues_, (forecast.*member)[layer], layer);
  ++issues_;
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
