#include "study/search/account.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace eofcast::search {
namespace {

std::string widths_text(const std::vector<int>& widths) {
  std::string text;
  for (const int width : widths) text += (text.empty() ? "" : ", ") + std::to_string(width);
  return "[" + text + "]";
}

Exhibit show_fitness(const Course& course, bool published, const std::string& units) {
  const std::string rmse = units.empty() ? "RMSE" : fmt::format("RMSE ({})", units);
  return {"Fitness by generation",
          fmt::format("{} Lower is fitter.{}",
                      published ? "Each member's mean squared error in scaled units, averaged over the folds."
                                : "Each new candidate's error over all leads on the first fold, which they all have.",
                      course.diverged > 0 ? " Candidates that diverged are left out." : ""),
          BoxPlot{"Generation", published ? "Validation MSE" : "Validation " + rmse, course.generations, published}};
}

Exhibit show_winner(const Genome& genome, const std::string& kind, size_t parameters) {
  Table table{{"Setting", "Value"},
              {{"kind", kind},
               {"block_type", std::to_string(genome.block_type)},
               {"widths", widths_text(genome.widths)},
               {"activation", genome.activation},
               {"initialiser", genome.initialiser},
               {"optimiser", genome.optimiser},
               {"learning_rate", fmt::format("{}", genome.learning_rate)},
               {"weight_decay", fmt::format("{}", genome.weight_decay)},
               {"window", std::to_string(genome.window)}}};
  if (genome.modes > 0) table.rows.push_back({"modes", "up to " + std::to_string(genome.modes)});
  return {"Winning network",
          fmt::format("It has {}. To fit it again without a search, put these keys in [model].",
                      counted(parameters, "parameter")),
          std::move(table)};
}

std::string describe_winner(const Course& course, const Genome& genome, const Settings& settings) {
  std::string text = fmt::format(
      "The winner is the {} with block_type {}, widths {}, activation {}, initialiser {}, optimiser {}, "
      "learning_rate {}, weight_decay {} and window {}{}. Its validation {} is {:.4g}",
      settings.model.kind, genome.block_type, widths_text(genome.widths), genome.activation, genome.initialiser,
      genome.optimiser, genome.learning_rate, genome.weight_decay, genome.window,
      settings.search.modes.empty() ? "" : ", on " + counted(genome.modes, "mode"),
      settings.search.published() ? "MSE" : "RMSE", course.error);
  if (std::isfinite(course.starting_error))
    text += fmt::format(", against {:.4g} for the starting model", course.starting_error);
  return text + "; having been chosen by that figure, it is flattered by it.";
}

}  // namespace

Winner account_of(const Course& course, const Trials& trials, const Settings& settings, const std::string& units) {
  const Genome& genome = course.winner.value();
  const std::string effort =
      fmt::format("A {} search on the training period tried {} in {} and {}, for {:.4g} TFLOP of work{}.",
                  settings.search.method, counted(course.candidates, "network"),
                  counted(course.generations.size(), "generation"), counted(trials.count(), "trial"),
                  trials.work() / 1e12, course.diverged > 0 ? fmt::format("; {} diverged", course.diverged) : "");
  return {.model = genome.applied_to(settings.model),
          .exhibits = {show_fitness(course, settings.search.published(), units),
                       show_winner(genome, settings.model.kind, trials.judge().architecture(genome).parameter_count())},
          .notes = {effort, describe_winner(course, genome, settings)},
          .work = trials.work()};
}

}  // namespace eofcast::search
