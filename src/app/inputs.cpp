#include "app/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/download.hpp"
#include "io/output/files.hpp"
#include "study/study.hpp"

namespace eofcast::app {
namespace {

const NamedBox nino34 = {"Niño 3.4", {.south = -5, .north = 5, .west = 190, .east = 240}};

Section read_document(const std::string& path) {
  std::string text;
  try {
    if (io::is_url(path)) throw Error("{}: download the recipe, and give its path", io::public_url(path));
    text = io::read_text(path);
  } catch (const Error& error) {
    throw UsageError("{}", error.what());
  }
  Section document = parse_document(text, path);
  document.origin = path;
  return document;
}

Section data_document(const std::vector<std::string>& paths) {
  const std::string origin = "the command line";
  Entry files{.name = "files", .list = true, .origin = origin};
  for (const std::string& path : paths) files.values.emplace_back(path.empty() ? path : anchored(path));
  return {.children = {{.name = "target", .entries = {files}, .origin = origin}}, .origin = origin};
}

/// Whether locations come within one cell of each side of the box.
bool covers(const Space& space, const Box& box, const std::vector<size_t>& inside) {
  const auto spacing = [&](const Axis& axis) {
    if (space.grid.curvilinear() || axis.values.size() < 2) return 2.0;
    return (axis.values.back() - axis.values.front()) / static_cast<double>(axis.values.size() - 1);
  };
  const auto reaches = [&](const std::vector<double>& degrees, double side, double cell) {
    return std::ranges::any_of(inside,
                               [&](size_t at) { return std::abs(std::remainder(degrees[at] - side, 360)) <= cell; });
  };
  const double tall = spacing(space.grid.y), wide = spacing(space.grid.x);
  return reaches(space.latitude, box.south, tall) && reaches(space.latitude, box.north, tall) &&
         reaches(space.longitude, box.west, wide) && reaches(space.longitude, box.east, wide);
}

size_t target_training_rows(const TimeAxis& time, const Recipe& recipe) {
  const HindcastSettings& hindcast = recipe.settings.hindcast;
  if (recipe.target.season.empty()) return training_rows(time, hindcast);
  if (const auto until = parse_period(hindcast.train_until, time.calendar)) return time.rows_before(until->end);
  return hindcast.leave_out > 0 ? time.size() : time.size() / 2;
}

std::vector<std::string> files_at_hand(const io::Source& source, std::vector<std::string>& lapses, Monitor& monitor) {
  std::set<std::string> files;
  for (const std::string& pattern : source.files) {
    try {
      for (const std::string& file : io::resolve_files({.files = {pattern}}, {}, monitor)) {
        if (!io::is_url(pattern) && !std::filesystem::exists(file)) throw DataError("{}: no such file", file);
        files.insert(file);
      }
    } catch (const DataError& error) {
      lapses.push_back(fmt::format("Going on without the guidance in {}.", error.what()));
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace

void refuse_hidden(const std::string& address, const std::string& table, const char* key) {
  if (!io::is_url(address) || address.find(io::hidden_mark) == std::string::npos) return;
  throw UsageError(
      "{} was saved without its password or query; give the whole URL with --set {}.{}=URL, or leave out the login and "
      "put it in ~/.netrc",
      address, table, key);
}

size_t rows_for_training(const TimeAxis& time, const Recipe& recipe, const TimeAxis* target) {
  if (target == nullptr) return target_training_rows(time, recipe);
  const size_t trained = std::clamp<size_t>(target_training_rows(*target, recipe), 1, target->size());
  return time.rows_known_at(convert_calendar(target->periods[trained - 1].end, target->calendar, time.calendar));
}

bool is_recipe_path(const std::string& path) { return lower_case(path).ends_with(".toml"); }

Section document_from_paths(const std::vector<std::string>& paths, const std::vector<std::string>& overrides) {
  const bool has_recipe = std::ranges::any_of(paths, is_recipe_path);
  if (paths.empty() || (has_recipe && paths.size() > 1))
    throw UsageError(
        "expected one recipe or else data files; to run a recipe on other data, add --set target.files=FILE");
  Section document = has_recipe ? read_document(paths.front()) : data_document(paths);
  for (const std::string& assignment : overrides) apply_override(assignment, document);
  return document;
}

std::string folder_of_paths(const std::vector<std::string>& paths) {
  return is_recipe_path(paths.front()) ? std::filesystem::absolute(paths.front()).parent_path().string() : ".";
}

Recipe recipe_from_paths(const std::vector<std::string>& paths, const std::vector<std::string>& overrides) {
  const Section document = document_from_paths(paths, overrides);
  return recipe_of(document, folder_of_paths(paths));
}

Recipe with_local_files(Recipe recipe, Monitor& monitor, std::vector<std::string>* lapses) {
  for (size_t position = 0; const io::Source* source : recipe.sources()) {
    for (const std::string& file : source->files) refuse_hidden(file, recipe.table_of(position), "files");
    refuse_hidden(source->mask, recipe.table_of(position++), "mask");
  }
  for (size_t position = 0; io::Source * source : recipe.sources()) {
    const bool may_lapse = lapses && position++ > recipe.predictors.size();
    source->files = may_lapse ? files_at_hand(*source, *lapses, monitor) : io::resolve_files(*source, {}, monitor);
    if (!source->mask.empty()) source->mask = io::resolve_files({.files = {source->mask}}, {}, monitor).front();
  }
  return recipe;
}

std::vector<std::string> input_files(Recipe local) {
  std::set<std::string> files;
  for (const io::Source* source : local.sources()) {
    files.insert(source->files.begin(), source->files.end());
    if (!source->mask.empty()) files.insert(source->mask);
  }
  return {files.begin(), files.end()};
}

void forget_run_limits(io::Source& source) {
  source.until.clear();
  if (source.coarsen) return;
  source.mask = source.mask_variable = "";
  source.mask_keep.clear();
}

Input input_of(const InputRecipe& recipe, size_t position, Series series) {
  Input input{.label = position == 0 ? "target" : fmt::format("predictor {} ({})", position, series.variable.name),
              .series = std::move(series),
              .season = parse_season(recipe.season),
              .statistic = parse_statistic(recipe.statistic),
              .known_ahead = recipe.known_ahead.value_or(false),
              .rain = recipe.rain.rules()};
  for (const BoxRecipe& box : recipe.boxes) input.boxes.push_back({box.name, box.box()});
  return input;
}

std::vector<Region> index_regions(const std::vector<BoxRecipe>& boxes, const Series& series) {
  const Space& space = series.space;
  std::vector<Region> regions;
  for (const BoxRecipe& box : boxes) {
    regions.push_back({box.name, space.locations_in(box.box())});
    if (regions.back().locations.empty())
      throw DataError("the index box \"{}\" is empty: {}", box.name,
                      space.latitude.empty() ? "the target's stations have no positions"
                                             : "the target has no value within its latitude and longitude");
  }
  if (!space.is_grid() || !is_sea_surface_temperature(series.variable)) return regions;
  Region automatic{nino34.name, space.locations_in(nino34.box)};
  const auto same = [&](const Region& own) {
    return own.name == automatic.name || own.locations == automatic.locations;
  };
  if (covers(space, nino34.box, automatic.locations) && std::ranges::none_of(regions, same))
    regions.push_back(std::move(automatic));
  return regions;
}

Task read_task(const Recipe& recipe, Monitor& monitor, std::vector<io::Source>* decided) {
  Task task;
  io::ReadOptions options{.training_rows = [&](const TimeAxis& time) { return target_training_rows(time, recipe); }};
  const auto read = [&](const InputRecipe& input, size_t position) {
    if (decided) options.decided = &decided->emplace_back();
    return input_of(input, position, io::read_series(input.source, options, monitor));
  };
  task.target = read(recipe.target, 0);
  const TimeAxis& target = task.target.series.time;
  task.indices = index_regions(recipe.indices, task.target.series);

  options.training_rows = [&](const TimeAxis& time) { return rows_for_training(time, recipe, &target); };
  for (const InputRecipe& predictor : recipe.predictors)
    task.predictors.push_back(read(predictor, task.predictors.size() + 1));
  return task;
}

Recipe with_decisions(Recipe recipe, const std::vector<io::Source>& decided) {
  for (size_t position = 0; position < decided.size(); ++position) {
    io::Source* source = recipe.sources()[position];
    const io::Source named = std::exchange(*source, decided[position]);
    std::tie(source->files, source->mask, source->variable) = std::tie(named.files, named.mask, named.variable);
  }
  return recipe;
}

std::vector<const Input*> inputs_of(const Task& task) {
  std::vector<const Input*> all = {&task.target};
  for (const Input& predictor : task.predictors) all.push_back(&predictor);
  return all;
}

std::vector<std::string> reading_notes(const Task& task) {
  std::vector<std::string> notes;
  for (const Input* input : inputs_of(task))
    for (const std::string& note : input->series.notes)
      notes.push_back(task.predictors.empty() ? note : fmt::format("{}: {}", input->label, note));
  return notes;
}

}  // namespace eofcast::app
