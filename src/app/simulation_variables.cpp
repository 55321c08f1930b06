#include "app/simulation_variables.hpp"

#include <algorithm>

#include "app/inputs.hpp"
#include "core/error.hpp"
#include "io/text.hpp"
#include "transform/simulations.hpp"

namespace eofcast::app {
namespace {

bool is_same_quantity(const Variable& a, const Variable& b) {
  return lower_case(a.name) == lower_case(b.name) || (!a.standard_name.empty() && a.standard_name == b.standard_name) ||
         (!known_quantity(a).empty() && known_quantity(a) == known_quantity(b));
}

/// For each input, the name of the variable that stands for it, or an empty one. A list of names goes by position. Else
/// each input takes a variable of its own quantity, and the target takes the one named if no predictor does.
std::vector<std::string> variables_by_input(const io::Source& table, const std::vector<io::Offer>& offers,
                                            const std::string& label, const Task& task) {
  const std::vector<const Input*> inputs = inputs_of(task);
  for (const std::string& name : table.variable)
    if (!name.empty() && io::find_offer(offers, name) == nullptr)
      throw DataError("{}: no file has the variable '{}'; they have {}", label, name,
                      io::listed(io::names_of(offers), 30));
  std::vector<std::string> names = table.variable;
  if (names.size() > inputs.size())
    throw UsageError("{}.variable: expected a name for the target and one for each predictor, {} in all, found {}",
                     label, inputs.size(), names.size());
  if (names.size() > 1) {
    names.resize(inputs.size());
    return names;
  }
  std::string named = names.empty() ? "" : names.front();
  std::vector<io::Offer> likeliest = offers;
  std::ranges::stable_sort(likeliest, std::greater(), &io::Offer::merit);
  const auto of_quantity = [&](const Variable& variable) {
    if (!named.empty() && is_same_quantity(io::find_offer(offers, named)->variable, variable)) return named;
    const auto found = std::ranges::find_if(
        likeliest, [&](const io::Offer& offer) { return is_same_quantity(offer.variable, variable); });
    return found == likeliest.end() ? "" : found->variable.name;
  };
  names.clear();
  for (const Input* input : inputs) names.push_back(of_quantity(input->series.variable));
  const auto is_free = [&](const std::string& name) { return std::ranges::count(names, name) == 0; };
  std::erase_if(likeliest, [&](const io::Offer& offer) { return !is_free(offer.variable.name); });
  if (!named.empty() && (is_free(named) || (names[0].empty() && is_box_for_target(table, task)))) {
    names[0] = named;
  } else if (names[0].empty() && !likeliest.empty() && known_quantity(task.target.series.variable).empty()) {
    names[0] = io::obvious_variable(likeliest, label, "variable");
  }
  for (size_t input = 1; input < inputs.size(); ++input)
    if (names[input].empty() && is_same_quantity(inputs[input]->series.variable, task.target.series.variable))
      names[input] = names[0];
  return names;
}

/// Whether a table has a column for one of an input's stations.
bool has_column_for(const io::RunFiles& run, const Input& input) {
  const std::vector<std::string>& columns = run.parts.front().layout->names;
  return std::ranges::find_first_of(columns, input.series.space.names) != columns.end();
}

}  // namespace

bool is_box_for_target(const io::Source& table, const Task& task) {
  const Space& space = task.target.series.space;
  return space.size() == 1 && space.latitude.empty() &&
         !(table.latitude.empty() && table.longitude.empty() && table.mask.empty());
}

std::vector<std::vector<io::RunFiles>> runs_by_input(const io::Source& table, size_t number, const Task& task,
                                                     std::vector<std::string>& notes, Monitor& monitor) {
  const std::string label = fmt::format("simulation.{}", number);
  const std::vector<std::string> files = io::data_files(table, {}, monitor);
  const std::vector<io::Offer> offers = io::offers_of(files, table, monitor);
  const std::vector<const Input*> inputs = inputs_of(task);
  const std::vector<std::string> names =
      offers.empty() ? std::vector<std::string>() : variables_by_input(table, offers, label, task);
  std::vector<std::vector<io::RunFiles>> runs(inputs.size());
  for (size_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input]->known_ahead || (!offers.empty() && names[input].empty())) continue;
    io::Source source = table;
    if (input > 0) source.variable.clear();
    if (!offers.empty()) source.variable = {names[input]};
    if (input > 0 && is_box_for_target(table, task)) {
      source.latitude = source.longitude = {};
      source.mask.clear();
    }
    runs[input] = io::find_runs(files, source, monitor);
    if (offers.empty() && input > 0)
      std::erase_if(runs[input], [&](const io::RunFiles& run) { return !has_column_for(run, *inputs[input]); });
    if (!offers.empty() && (inputs.size() > 1 || offers.size() > 1 || table.variable.empty()))
      notes.push_back(fmt::format("In {}, {} stands for {}{}.", label, names[input], input == 0 ? "the " : "",
                                  inputs[input]->label));
  }
  return runs;
}

}  // namespace eofcast::app
