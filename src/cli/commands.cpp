#include "cli/commands.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "app/inputs.hpp"
#include "app/operate.hpp"
#include "app/provenance.hpp"
#include "app/recipe/binding.hpp"
#include "app/recipe/variants.hpp"
#include "app/verify.hpp"
#include "cli/terminal.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/platform.hpp"
#include "core/text.hpp"
#include "io/download.hpp"
#include "io/inspect.hpp"

namespace eofcast::cli {
namespace {

enum Status { done = 0, failed = 1, bad_usage = 2, bad_data = 3 };

std::atomic<bool> stop_asked = false;

/// The first signal asks the run to stop and tidy up, and the second ends the process.
void on_signal(int number) {
  stop_asked = true;
  std::signal(number, SIG_DFL);
}

void take_over_signals() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  platform::survive_failed_writes();
}

struct Arguments {
  std::vector<std::string> paths, overrides;
  /// The model or forecast file that comes before the data.
  std::string subject;
  std::string out, seed, variable, climatology;
  int threads = 0;
  bool quiet = false, json = false, trust_values = false, simulations = false;
  app::IssueOptions issues;
  app::Products products;
  std::vector<std::string> positions;
};

CLI::App* add_command(CLI::App& program, Arguments& given, const std::string& name, const std::string& job) {
  CLI::App* command = program.add_subcommand(name, job);
  command->add_option("--set", given.overrides, "Set a key of the recipe, as table.key=value")->allow_extra_args(false);
  command->add_option("--threads", given.threads, "Threads to use; all cores by default")->check(CLI::Range(0, 4096));
  command->add_flag("-q,--quiet", given.quiet, "Show no progress");
  return command;
}

void add_run_options(CLI::App* command, Arguments& given) {
  command->add_option("-o,--out", given.out, "The run's folder; out/NAME by default");
  command->add_option("--seed", given.seed, "Seed of every random choice; 1 by default");
}

void add_model_options(CLI::App* command, Arguments& given) {
  command->add_option("model", given.subject, "The model.nc of a run")->required();
  command->add_option("data", given.paths, "The newest data of the target and any predictors or guidance");
  command->add_flag("--trust-values", given.trust_values, "Accept values far from those that the model was fitted to");
}

void define(CLI::App& program, Arguments& given) {
  program.set_version_flag("--version", "eofcast " + app::version());
  program.require_subcommand(0, 1);
  program.footer("Exit status: 0 done, 2 bad command or recipe, 3 bad data, 1 anything else.");

  CLI::App* run = add_command(program, given, "run", "Fit, hindcast, verify, forecast and report");
  run->add_option("input", given.paths, "A recipe (.toml), or data files")->required();
  add_run_options(run, given);
  run->add_flag("--trust-values", given.trust_values, "Accept newest values far from the rest of the record");
  CLI::App* demo = add_command(program, given, "demo", "Run on a simulated ocean; needs no download");
  add_run_options(demo, given);
  demo->add_flag("--simulations", given.simulations, "Show what model runs add to a short record");

  CLI::App* forecast = add_command(program, given, "forecast", "Forecast from a stored model, with no training");
  add_model_options(forecast, given);
  forecast
      ->add_option("-o,--out", given.products.files, "A file to write: .nc, .csv, .tsv (CPT) or .tif; may be repeated")
      ->allow_extra_args(false);
  forecast->add_option("--report", given.products.report, "The bulletin to write, as .html");
  forecast->add_option("--areas", given.products.areas, "A table of the districts and index boxes to write, as .csv");
  forecast->add_option("--year", given.issues.year, "Forecast the season that ends in this year")
      ->check(CLI::Range(1, 9999));
  forecast->add_option("--from", given.issues.from, "Backfill: the first issue date");
  forecast->add_option("--until", given.issues.until, "Backfill: the last issue date; the newest by default");
  forecast->add_option("--max-age", given.issues.max_age_days, "Refuse data that ended more than this many days ago")
      ->check(CLI::Range(0.0, 1e6));
  CLI::App* update = add_command(program, given, "update", "Continue training a stored model on newer data");
  add_model_options(update, given);
  update->add_option("-o,--out", given.out, "The model file to write; it may be the one read")->required();

  CLI::App* verify = add_command(program, given, "verify", "Score forecast files against observations");
  verify->add_option("forecast", given.subject, "A file with the dimensions init and lead, or a forecast of CPT's")
      ->required();
  verify->add_option("data", given.paths, "Any further forecast files, and the observations")->required();
  verify->add_option("--variable", given.variable, "The forecast's variable, if the file does not name it");
  verify->add_option("--climatology", given.climatology, "The period to fit climatology to, such as 1991/2020");
  verify->add_option("--position", given.positions, "Where a station is, as NAME=LAT,LON or, of the only one, LAT,LON")
      ->allow_extra_args(false);
  verify->add_flag("--trust-values", given.trust_values, "Accept observations far from the forecasts or from normal");
  verify->add_option("-o,--out", given.out, "A folder for scores.csv, summary.json, report.html and review.html");

  CLI::App* inspect = add_command(program, given, "inspect", "Say what files hold and what is wrong with them");
  inspect->add_option("data", given.paths, "Data files")->required();
  inspect->add_flag("--json", given.json, "Print JSON");

  add_command(program, given, "check", "Validate recipes without their data")
      ->add_option("recipe", given.paths, "Recipes (.toml)")
      ->required();
}

std::string run(const std::string& command, Arguments given, app::Team* team, Monitor& monitor) {
  if (!given.seed.empty()) given.overrides.push_back("seed=" + given.seed);
  if (command == "demo") {
    const std::string out = !given.out.empty() ? given.out : given.simulations ? "out/demo-simulations" : "out/demo";
    return app::run(app::demo_recipe(out, given.overrides, given.simulations), {.out = out}, monitor);
  }
  const std::vector<app::OutlookRecipe> outlooks = app::outlooks_from_paths(given.paths, given.overrides);
  if (team && team->rank() > 0) {
    for (const app::OutlookRecipe& outlook : outlooks) app::serve(outlook.recipe, *team, monitor);
    return {};
  }
  const std::string& first = given.paths.front();
  std::string name = std::filesystem::path(io::public_url(first)).stem();
  std::erase_if(name, [](char c) { return c == '*' || c == '?'; });
  const std::string out =
      given.out.empty() ? "out/" + (name.empty() || name.starts_with('.') ? "run" : name) : given.out;
  return app::run(outlooks,
                  {.out = out,
                   .recipe_path = app::is_recipe_path(first) ? first : "",
                   .team = team,
                   .trust_values = given.trust_values},
                  monitor);
}

std::string check(const Arguments& given) {
  std::string text;
  for (const std::string& path : given.paths) {
    if (!app::is_recipe_path(path)) throw UsageError("{}: expected a recipe, whose name ends in .toml", path);
    const std::vector<app::OutlookRecipe> outlooks = app::outlooks_from_paths({path}, given.overrides);
    text += fmt::format("{}: valid, {}{}\n", path, counted(app::variants_of(outlooks.front().recipe).size(), "variant"),
                        outlooks.size() > 1 ? " of each of " + counted(outlooks.size(), "outlook") : "");
  }
  return text;
}

/// Returns what goes to stdout.
std::string carry_out(const std::string& command, const Arguments& given, app::Team* team, Monitor& monitor) {
  if (command == "run" || command == "demo") return run(command, given, team, monitor);
  if (command == "check") return check(given);
  if (command == "verify")
    return app::verify({given.subject, given.paths, given.out, given.variable, given.overrides, given.climatology,
                        given.trust_values, given.positions},
                       monitor);
  if (command == "inspect") {
    const auto variables = io::inspect(app::recipe_from_paths(given.paths, given.overrides).target.source, {}, monitor);
    return given.json ? io::inspection_json(variables) : io::inspection_text(variables);
  }
  const app::ModelRequest request{given.subject, given.paths, given.out, given.overrides, given.trust_values};
  if (command == "forecast")
    app::forecast(request, given.issues, monitor, given.products);
  else
    app::update(request, monitor);
  return {};
}

int complain(const std::string& message, Status status) {
  std::fputs(("eofcast: " + printable(message) + "\n").c_str(), stderr);
  return status;
}

int print(const std::string& text) {
  if ((std::fputs(printable(text).c_str(), stdout) >= 0 && std::fflush(stdout) == 0) || errno == EPIPE) return done;
  return complain(fmt::format("cannot write to standard output: {}", std::strerror(errno)), failed);
}

int execute(const std::string& command, const Arguments& given, app::Team* team) try {
  if (launched_processes() > 1 && (!team || command != "run"))
    throw UsageError("{} processes were launched, but {}; launch one", launched_processes(),
                     team ? "only `eofcast run` can share its work" : "this eofcast was built without MPI");
  std::string text;
  with_threads(given.threads, [&] {
    Terminal terminal(given.quiet || (team && team->rank() > 0), stop_asked);
    text = carry_out(command, given, team, terminal);
  });
  return print(text);
} catch (const UsageError& error) {
  return complain(error.what(), bad_usage);
} catch (const DataError& error) {
  return complain(error.what(), bad_data);
} catch (const Cancelled&) {
  // The other ranks are stopped whenever the first fails, and it has said why.
  if (team && team->rank() > 0) return failed;
  return complain("interrupted; earlier results are as they were", failed);
} catch (const std::bad_alloc&) {
  return complain("out of memory; select a smaller region or period, or coarsen the grid", failed);
} catch (const std::exception& error) {
  return complain(error.what(), failed);
}

}  // namespace

int launched_processes() {
  // Not SLURM_NTASKS, which a batch script has even where it runs one process.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"})
    if (const char* size = std::getenv(name)) return std::max(1, std::atoi(size));
  return 1;
}

int run_command_line(std::vector<std::string> arguments, app::Team* team) {
  take_over_signals();
  CLI::App program("Verified forecasts of ocean and climate variables.", "eofcast");
  Arguments given;
  define(program, given);
  std::vector<std::string> names;
  for (const CLI::App* command : program.get_subcommands({})) names.push_back(command->get_name());
  if (!arguments.empty() && !arguments.front().starts_with('-') && std::ranges::count(names, arguments.front()) == 0)
    return complain(fmt::format("unknown command \"{}\". Did you mean {}? See eofcast --help", arguments.front(),
                                app::nearest(arguments.front(), names)),
                    bad_usage);
  try {
    std::ranges::reverse(arguments);
    program.parse(arguments);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(fmt::format("{}; see eofcast --help", error.what()), bad_usage);
  }
  if (program.get_subcommands().empty()) return complain("give a command\n\n" + program.help(), bad_usage);
  return execute(program.get_subcommands().front()->get_name(), given, team);
}

}  // namespace eofcast::cli
