#include "app/guidance_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/guidance/guidance_reader.hpp"

namespace eofcast::app {
namespace {

std::string label_of(const GuidanceRecipe& table, size_t index) {
  return fmt::format("guidance {}{}", index + 1, table.name.empty() ? "" : " (" + table.name + ")");
}

bool has_start(const Guidance& source, Calendar calendar) {
  return std::ranges::any_of(source.starts, [&](const Guidance::Start& start) {
    return !source.start_month || to_date(start.time, calendar).month == *source.start_month;
  });
}

/// A table whose files hold one source, and do not name it, goes by its variable or, if that is taken, by its file.
void name_tables(std::vector<GuidanceRecipe>& tables, const std::vector<io::GuidanceFiles>& files) {
  std::vector<std::string> names;
  for (size_t i = 0; i < tables.size(); ++i) {
    const bool single = files[i].models.size() == 1 && !files[i].has_model_axis;
    const std::string own = single ? files[i].models.front().name : "";
    names.push_back(!tables[i].name.empty() || !single ? tables[i].name : own.empty() ? files[i].variable.name : own);
  }
  for (size_t i = 0; i < tables.size(); ++i) {
    if (!tables[i].name.empty() || names[i].empty()) continue;
    const bool taken = std::ranges::count(names, names[i]) > 1 || is_reserved_name(names[i]);
    tables[i].name = taken ? std::filesystem::path(tables[i].source.files.front()).stem().string() : names[i];
  }
}

GuidanceInputs read(std::vector<GuidanceRecipe> tables, const Input& target, bool needed, Monitor& monitor) {
  std::vector<io::GuidanceFiles> files;
  files.reserve(tables.size());
  for (const GuidanceRecipe& table : tables)
    files.push_back(table.source.files.empty() ? io::GuidanceFiles{}
                                               : io::read_guidance(table.source, target, monitor));
  name_tables(tables, files);

  GuidanceInputs inputs;
  for (size_t i = 0; i < tables.size(); ++i) {
    GuidanceRecipe& table = tables[i];
    const std::string label = label_of(table, i);
    const auto note = [&](const std::string& text) { inputs.notes.push_back(fmt::format("{}: {}", label, text)); };
    std::ranges::for_each(files[i].notes, note);
    if (table.source.files.empty()) note("No file has arrived.");
    if (table.source.files.empty() && !table.name.empty()) inputs.sources.push_back({table.name, {}, table.month()});
    bool any_start = false;
    const bool several = files[i].has_model_axis || files[i].models.size() > 1;
    for (Guidance& source : files[i].models) {
      source.name = !several || source.name.empty() ? table.name
                    : table.name.empty()            ? source.name
                                                    : table.name + " " + source.name;
      source.start_month = table.month();
      for (Guidance::Start& start : source.starts) start.known += std::llround(table.delay * seconds_per_day);
      if (source.name.empty() || is_reserved_name(source.name) ||
          std::ranges::count(inputs.sources, source.name, &Guidance::name) > 0)
        throw UsageError("{}: the name \"{}\" is taken; give this [[guidance]] a `name` of its own", label,
                         source.name);
      const bool usable = has_start(source, target.series.time.calendar);
      if (!usable) note(fmt::format("{} has no start that can be used.", source.name));
      any_start |= usable;
      if (usable || !needed) inputs.sources.push_back(std::move(source));
    }
    if (needed && !any_start)
      throw DataError("{}: {} has no start with values at the target's locations{}", label, table.source.files.front(),
                      table.month()                                             ? " in the month of `start_month`"
                      : table.source.from.empty() && table.source.until.empty() ? ""
                                                                                : " within `from` and `until`");
    if (table.source.variable.empty() && needed) table.source.variable = {files[i].variable.name};
    if (table.source.units.empty()) table.source.units = files[i].variable.units;
  }
  inputs.decided = std::move(tables);
  return inputs;
}

}  // namespace

GuidanceInputs GuidanceInputs::to_fit(const std::vector<GuidanceRecipe>& tables, const Input& target,
                                      Monitor& monitor) {
  return read(tables, target, true, monitor);
}

GuidanceInputs GuidanceInputs::at_hand(const std::vector<GuidanceRecipe>& tables, const Input& target,
                                       Monitor& monitor) {
  return read(tables, target, false, monitor);
}

void GuidanceInputs::settle(Recipe& recipe) const {
  for (size_t i = 0; i < decided.size(); ++i) {
    GuidanceRecipe& table = recipe.guidance[i];
    table.name = decided[i].name;
    table.source.variable = decided[i].source.variable;
    table.source.units = decided[i].source.units;
  }
}

std::string describe_guidance(const Guidance& source, Calendar calendar) {
  size_t leads = 1;
  for (const Guidance::Start& start : source.starts) leads = std::max(leads, start.periods.size());
  return fmt::format("guidance {}: {} from {} to {}, with {}", source.name, counted(source.starts.size(), "start"),
                     format_instant(source.starts.front().time, calendar),
                     format_instant(source.starts.back().time, calendar), counted(leads, "lead"));
}

}  // namespace eofcast::app
