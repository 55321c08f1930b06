#include "app/stored_model.hpp"

#include "app/inputs.hpp"
#include "core/archive_list.hpp"
#include "io/output/model_file.hpp"
#include "study/migration.hpp"

namespace eofcast::app {
namespace {

Archive save_input(const KnownInput& input) {
  const Variable& variable = input.variable;
  Archive archive;
  archive.put("name", variable.name);
  archive.put("units", variable.units);
  archive.put("long_name", variable.long_name);
  archive.put("standard_name", variable.standard_name);
  archive.put_count("is_daily_amount", variable.is_daily_amount ? 1 : 0);
  archive.put_child("space", input.space.save());
  archive.put_child("time", input.time.save());
  input.values.save(archive);
  return archive;
}

KnownInput load_input(const Archive& archive) {
  const auto text = [&](const char* name) { return archive.get<std::string>(name); };
  return {
      {text("name"), text("units"), text("long_name"), text("standard_name"), archive.count("is_daily_amount") != 0},
      Space::load(archive.child("space")),
      TimeAxis::load(archive.child("time")),
      PlausibleValues::load(archive)};
}

Archive save_region(const Region& region) {
  Archive archive;
  archive.put("name", region.name);
  archive.put_counts("locations", region.locations);
  return archive;
}

Region load_region(const Archive& archive) { return {archive.get<std::string>("name"), archive.counts("locations")}; }

}  // namespace

KnownInput KnownInput::of(const Series& series, PlausibleValues values) {
  return {series.variable, series.space, series.time.slice(series.time.size() - 1, 1), std::move(values)};
}

std::string input_label(size_t position) { return position == 0 ? "target" : fmt::format("predictor {}", position); }

StoredModel StoredModel::load(const std::string& path) {
  Archive archive = io::read_model_file(path);
  StoredModel model{archive.get<std::string>("recipe"), load_list(archive, "inputs", load_input),
                    load_list(archive, "indices", load_region), archive.take("pipeline")};
  require_intact(!model.inputs.empty());
  if (archive.has("skill")) model.skill = Verification::load(archive.child("skill"));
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
  put_list(archive, "inputs", inputs, save_input);
  put_list(archive, "indices", indices, save_region);
  archive.put_child("pipeline", std::move(pipeline));
  if (skill) archive.put_child("skill", skill->save());
  Provenance own = provenance;
  own.recipe = recipe;
  io::write_model_file(destination, archive, own.attributes("model"));
}

}  // namespace eofcast::app
