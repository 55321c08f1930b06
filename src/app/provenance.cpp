#include "app/provenance.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/parallel.hpp"
#include "data/rate.hpp"
#include "io/download.hpp"
#include "io/output/checksum.hpp"
#include "transform/rain_statistics.hpp"
#include "transform/season.hpp"

namespace eofcast::app {
namespace {

/// Unless its file says, a value for less than a month may as well be a reading or an extreme as a mean.
std::string cell_method(const Input& target, const InputRecipe& recipe, const std::string& declared) {
  const Series& series = target.series;
  if (target.season) return is_of_daily_rain(target.statistic) ? "" : recipe.statistic;
  if (!recipe.source.average.empty()) return "mean";
  if (!declared.empty()) return declared == "sum" && rate_of(series.variable) ? "mean" : declared;
  if (is_rainfall(series.variable) && !rate_of(series.variable)) return "sum";
  return series.time.step.months > 0 ? "mean" : "";
}

}  // namespace

std::string version() { return EOFCAST_VERSION; }

std::vector<FileChecksum> checksums_of(const std::vector<std::string>& files, Monitor& monitor) {
  std::vector<FileChecksum> checksums(files.size());
  parallel_for(files.size(), [&](size_t i) { checksums[i] = {files[i], io::file_checksum(files[i], monitor)}; });
  return checksums;
}

io::Attributes Provenance::attributes(const std::string& content) const {
  std::string checksums;
  for (const FileChecksum& input : inputs) checksums += fmt::format("{}  {}\n", input.sha256, input.path);
  return {{"title", fmt::format("{}: {}", title, content)},
          {"source", "eofcast " + version()},
          {"history", "eofcast " + command},
          {"comment", simulated ? "Made from simulated data. It says nothing of the real world." : ""},
          {"eofcast_version", version()},
          {"recipe", recipe},
          {"input_checksums", checksums}};
}

std::string title_of(const Recipe& recipe, const Task& task) {
  if (!recipe.title.empty()) return recipe.title;
  const Variable variable = task.seasonal() ? season_variable(task.target.series.variable, task.target.statistic)
                                            : task.target.series.variable;
  std::string name = variable.long_name.empty() ? variable.name : variable.long_name;
  // A table of stations does not say what they measure.
  if (name == "value") name = std::filesystem::path(io::public_url(recipe.target.source.files.front())).stem();
  return task.seasonal() ? fmt::format("{}, {}", name, describe(*task.target.season)) : name;
}

io::ForecastLayout layout_of(const Task& task, const Recipe& local) {
  const Series& series = task.target.series;
  io::ForecastLayout layout{
      .variable = task.seasonal() ? season_variable(series.variable, task.target.statistic) : series.variable,
      .space = series.space,
      .calendar = series.time.calendar,
      .step = series.time.step,
      .season = task.target.season,
      .statistic = task.target.statistic,
      .terciles = task.seasonal() || local.settings.forecast.terciles,
      .time = series.time,
      .labels = io::SourceLabels::of(local.target.source, series.variable.name)};
  layout.labels.cell_method = cell_method(task.target, local.target, layout.labels.cell_method);
  for (const Region& region : task.indices) layout.regions.push_back(region.name);
  return layout;
}

}  // namespace eofcast::app
