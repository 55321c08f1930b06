#include "app/stored_model.hpp"

#include <algorithm>
#include <cmath>

#include "app/inputs.hpp"
#include "core/error.hpp"
#include "io/output/model_file.hpp"
#include "study/migration.hpp"

namespace eofcast::app {
namespace {

Archive save_input(const Fingerprint& input) {
  const Variable& variable = input.variable;
  Archive archive;
  archive.put("name", variable.name);
  archive.put("units", variable.units);
  archive.put("long_name", variable.long_name);
  archive.put("standard_name", variable.standard_name);
  archive.put_count("is_daily_amount", variable.is_daily_amount ? 1 : 0);
  archive.put("count", input.range.count);
  archive.put("least", input.range.least);
  archive.put("most", input.range.most);
  archive.put("deviation", input.range.deviation);
  archive.put_child("space", input.space.save());
  archive.put_child("time", input.time.save());
  archive.put_child("habits", input.habits.save());
  return archive;
}

Fingerprint load_input(const Archive& archive) {
  const auto text = [&](const char* name) { return archive.get<std::string>(name); };
  const auto number = [&](const char* name) { return archive.get<double>(name); };
  return {
      {text("name"), text("units"), text("long_name"), text("standard_name"), archive.count("is_daily_amount") != 0},
      Space::load(archive.child("space")),
      TimeAxis::load(archive.child("time")),
      {number("count"), number("least"), number("most"), number("deviation")},
      Habits::load(archive.child("habits"))};
}

Archive save_region(const Region& region) {
  Archive archive;
  archive.put("name", region.name);
  archive.put_counts("locations", region.locations);
  return archive;
}

Region load_region(const Archive& archive) { return {archive.get<std::string>("name"), archive.counts("locations")}; }

template <class Item>
Archive save_list(const std::vector<Item>& items, Archive (*save)(const Item&)) {
  Archive archive;
  for (size_t i = 0; i < items.size(); ++i) archive.put_child(std::to_string(i), save(items[i]));
  return archive;
}

template <class Item>
std::vector<Item> load_list(const Archive& archive, Item (*load)(const Archive&)) {
  std::vector<Item> items;
  for (size_t i = 0; i < archive.children().size(); ++i) items.push_back(load(archive.child(std::to_string(i))));
  return items;
}

}  // namespace

ValueRange ValueRange::of(std::span<const float> values) {
  const auto first = std::ranges::find_if(values, [](float value) { return !std::isnan(value); });
  if (first == values.end()) return {};
  ValueRange range{.least = *first, .most = *first};
  double sum = 0, squares = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    ++range.count;
    range.least = std::min(range.least, value);
    range.most = std::max(range.most, value);
    sum += value - *first;
    squares += (value - *first) * (value - *first);
  }
  range.deviation = std::sqrt(std::max(0.0, squares - sum * sum / range.count) / range.count);
  return range;
}

StoredModel StoredModel::of(const Recipe& recipe, const Task& task, Archive pipeline) {
  StoredModel model{.recipe = public_recipe_text(recipe), .indices = task.indices, .pipeline = std::move(pipeline)};
  for (const Input* input : inputs_of(task)) {
    const Series& series = input->series;
    model.inputs.push_back({series.variable, series.space, series.time.slice(series.time.size() - 1, 1),
                            ValueRange::of(series.values.flat()), Habits::of(Past(series))});
  }
  return model;
}

StoredModel StoredModel::load(const std::string& path) {
  Archive archive = io::read_model_file(path);
  StoredModel model{archive.get<std::string>("recipe"), load_list(archive.child("inputs"), load_input),
                    load_list(archive.child("indices"), load_region), archive.take("pipeline")};
  require_intact(!model.inputs.empty());
  if (archive.count("format_version") == 1) {
    const Recipe recipe = recipe_of(parse_document(model.recipe, path), "/");
    const auto& target = model.inputs.front();
    model.pipeline = pipeline_of_format_1(std::move(model.pipeline),
                                          input_of(recipe.target, 0, {target.variable, target.time, target.space}),
                                          model.indices, recipe.settings);
  }
  return model;
}

void StoredModel::save(const io::Destination& destination, const Provenance& provenance) && {
  Archive archive;
  archive.put("recipe", recipe);
  archive.put_child("inputs", save_list(inputs, save_input));
  archive.put_child("indices", save_list(indices, save_region));
  archive.put_child("pipeline", std::move(pipeline));
  Provenance own = provenance;
  own.recipe = recipe;
  io::write_model_file(destination, archive, own.attributes("model"));
}

}  // namespace eofcast::app
