#include <fmt/core.h>

#include <filesystem>

#include "app/inputs.hpp"
#include "app/provenance.hpp"
#include "app/run.hpp"
#include "io/output/run_folder.hpp"
#include "study/simulated_ocean.hpp"

namespace eofcast::app {

Recipe demo_recipe(const std::string& out, const std::vector<std::string>& overrides, bool with_runs) {
  constexpr size_t runs = 10, run_months = 1200, short_record = 480;
  const std::filesystem::path path = out;
  const std::string name = "simulated-ocean.nc";
  std::vector<std::string> settings = {"title=Simulated ocean", "simulated=true"};
  if (with_runs)
    settings.insert(settings.end(),
                    {"hindcast.train_until=1964", "simulation.files=" + (path / "model-run-?.nc").string()});
  settings.insert(settings.end(), overrides.begin(), overrides.end());
  Recipe recipe = recipe_from_paths({path / name}, settings);

  io::RunFolder folder(out);
  const auto save = [&](const std::string& file, const Series& series) {
    io::refuse_to_overwrite(folder.path(file), {});
    io::write_series(folder.draft(file), series,
                     Provenance{.command = "demo", .title = "Simulated ocean", .simulated = true}.attributes("data"));
  };
  save(name, SimulatedOcean::simulate(with_runs ? OceanOptions{.steps = short_record} : OceanOptions{}).series);
  for (size_t run = 0; with_runs && run < runs; ++run) {
    // As a climate model has, each has a grid, a calendar and weather of its own.
    Series series =
        SimulatedOcean::simulate({.rows = 14 + run % 3, .columns = 28 + run, .steps = run_months, .seed = 100 + run})
            .series;
    series.time = TimeAxis::regular({.year = 1850}, {.months = 1}, run_months,
                                    run % 2 == 0 ? Calendar::day360 : Calendar::noleap);
    series.variable.name = "tos";
    save(fmt::format("model-run-{}.nc", run), series);
  }
  folder.commit({});
  return recipe;
}

}  // namespace eofcast::app
