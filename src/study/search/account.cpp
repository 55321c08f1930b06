#include "study/search/account.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"

namespace eofcast::search {
namespace {

using Words = std::vector<std::pair<std::string, std::string>>;

/// Each gene's key and value. Unless `all`, those are left out that do not apply to this network.
Words words_of(const Genome& genome, bool all) {
  Words words;
  Genome::each_member([&]<class T>(const std::string& name, T Genome::*member) {
    const bool idle = (name == "modes" && genome.modes == 0) || (name == "rollout" && genome.strategy != "recursive") ||
                      (name == "periodic" && !genome.periodic);
    if (idle && !all) return;
    if constexpr (std::is_same_v<T, std::vector<int>>) {
      words.emplace_back(name, fmt::format("[{}]", fmt::join(genome.*member, ", ")));
    } else {
      words.emplace_back(name, fmt::format("{}", genome.*member));
    }
  });
  return words;
}

Table list_trials(const std::vector<FormerTrial>& former, const std::vector<Finished>& own) {
  Table table{{"format", "fold", "repeat", "mse", "work"}};
  for (const auto& [name, value] : words_of({}, true)) table.header.push_back(name);
  const auto add = [&](double format, const Finished& finished) {
    const auto& [trial, result] = finished;
    std::vector<Table::Cell>& row = table.rows.emplace_back();
    for (const double number : {format, static_cast<double>(trial.fold), static_cast<double>(trial.repeat),
                                std::isinf(result.error) ? missing_value : result.error, result.work})
      row.emplace_back(number);
    for (auto& [name, value] : words_of(trial.genome, true)) row.emplace_back(std::move(value));
  };
  for (const FormerTrial& trial : former) add(1, trial.finished);
  for (const Finished& trial : own) add(2, trial);
  return table;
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

Exhibit show_winner(const Genome& genome, const ModelSettings& model, size_t parameters) {
  Table table{{"Setting", "Value"}};
  for (const auto& [name, value] : words_of(genome, false)) table.rows.push_back({name, value});
  for (const auto& [name, value] :
       {std::pair("batch", model.batch), {"epoch_cases", model.epoch_cases}, {"members", model.members}})
    table.rows.push_back({name, std::to_string(value.value())});
  return {"Winning network",
          fmt::format("It has {}. To fit it again without a search, put these keys in [model].",
                      counted(parameters, "parameter")),
          std::move(table)};
}

std::string describe_winner(const Course& course, const Genome& genome, const Settings& settings) {
  std::vector<std::string> keys;
  for (const auto& [name, value] : words_of(genome, false))
    if (name != "kind") keys.push_back(fmt::format("{} {}", name, value));
  std::string text = fmt::format("The winner is the {} with {}. Its validation {} is {:.4g}", genome.kind,
                                 fmt::join(keys, ", "), settings.search.published() ? "MSE" : "RMSE", course.error);
  if (std::isfinite(course.starting_error))
    text += fmt::format(", against {:.4g} for the starting model", course.starting_error);
  return text + "; having been chosen by that figure, it is flattered by it.";
}

}  // namespace

Winner account_of(const Course& course, const Trials& trials, const std::vector<FormerTrial>& former,
                  const Settings& settings, const std::string& units) {
  const Genome& genome = course.winner.value();
  const std::string effort =
      fmt::format("A {} search on the training period tried {} in {} and {}, for {:.4g} TFLOP of work{}.",
                  settings.search.method, counted(course.candidates, "network"),
                  counted(course.generations.size(), "generation"), counted(trials.count(), "trial"),
                  trials.work() / 1e12, course.diverged > 0 ? fmt::format("; {} diverged", course.diverged) : "");
  Winner winner{.model = genome.applied_to(settings.model),
                .genome = genome_text(genome),
                .trials = list_trials(former, trials.finished()),
                .exhibits = {show_fitness(course, settings.search.published(), units),
                             show_winner(genome, settings.model, trials.judge().parameter_count(genome))},
                .notes = {effort, describe_winner(course, genome, settings)},
                .work = trials.work()};
  if (!former.empty())
    winner.notes.push_back(
        fmt::format("The journal holds {} of format 1. They are listed in search.csv, and their best networks were "
                    "among the first tried.",
                    counted(former.size(), "trial")));
  return winner;
}

}  // namespace eofcast::search
