#pragma once

#include <optional>
#include <string>

#include "study/search/trial.hpp"

/// A trial as one line of JSON, for the journal and for other ranks. Numbers come back with the same bits.
namespace eofcast::search {

std::string write_line(const Finished& finished, const std::string& fingerprint);

/// Nothing unless the line is whole, of this format and of the search with this fingerprint.
std::optional<Finished> read_line(const std::string& line, const std::string& fingerprint);

/// A budget in minutes, and the work that it was found to be.
struct TimedBudget {
  double minutes = 0, work = 0;
};
std::string write_budget_line(TimedBudget budget, const std::string& fingerprint);
std::optional<TimedBudget> read_budget_line(const std::string& line, const std::string& fingerprint);

/// A trial of release 0.1, which was judged in another way and cannot stand for one of today's.
struct FormerTrial {
  std::string fingerprint;
  Finished finished;
};
/// Nothing unless the line is whole and of format 1. The genes that it lacks are those of `own`.
std::optional<FormerTrial> read_former_line(const std::string& line, const Genome& own);

std::string genome_text(const Genome& genome);
/// Throws `DataError` for any other text.
Genome genome_from_text(const std::string& text);

}  // namespace eofcast::search
