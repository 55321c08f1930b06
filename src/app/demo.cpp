#include <filesystem>

#include "app/inputs.hpp"
#include "app/provenance.hpp"
#include "app/run.hpp"
#include "io/output/run_folder.hpp"
#include "study/simulated_ocean.hpp"

namespace eofcast::app {

Recipe demo_recipe(const std::string& out, const std::vector<std::string>& overrides) {
  const std::string name = "simulated-ocean.nc";
  std::vector<std::string> settings = {"title=Simulated ocean", "simulated=true"};
  settings.insert(settings.end(), overrides.begin(), overrides.end());
  Recipe recipe = recipe_from_paths({std::filesystem::path(out) / name}, settings);

  Series series = SimulatedOcean::simulate({}).series;
  series.variable.long_name = "Simulated sea surface temperature";
  io::RunFolder folder(out);
  io::refuse_to_overwrite(folder.path(name), {});
  io::write_series(folder.draft(name), series,
                   Provenance{.command = "demo", .title = "Simulated ocean", .simulated = true}.attributes("data"));
  folder.commit({});
  return recipe;
}

}  // namespace eofcast::app
