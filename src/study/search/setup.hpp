#pragma once

#include "learn/portfolio.hpp"
#include "study/search/journal_line.hpp"
#include "study/settings.hpp"

/// What a search starts from.
namespace eofcast::search {

/// The completed network that it sets out to beat: the recipe's own or, under `auto`, that of the blend.
ModelSettings searched_network(const ModelSettings& model, const TaskShape& task);

/// Completed settings as the trials take them: with that network for their model, and what the data settle.
Settings trial_settings(const Task& task, Settings settings, Monitor& monitor);

/// The first candidates, for settings of `trial_settings`: that network, the best of any former trials, and networks
/// that often do well. The published search has only the former ones.
std::vector<Genome> starting_genomes(const Settings& settings, const TaskShape& task,
                                     const std::vector<FormerTrial>& former);

/// The index of the part of a portfolio that a winner replaces, or its size if there is none.
size_t searched_part(const std::vector<Learner>& parts, const ModelSettings& model);

}  // namespace eofcast::search
