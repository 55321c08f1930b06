#pragma once

#include <string>
#include <vector>

#include "data/exhibit.hpp"
#include "verify/verification.hpp"

namespace eofcast::app {

/// scores.csv: the scores of each lead, without those of all leads together.
std::string scores_csv(const std::vector<Score>& scores);

/// scores_by_month.csv: the same, for the issues of each calendar month.
std::string monthly_scores_csv(const std::vector<MonthScore>& scores);

/// The verdict and the main scores by lead, for a terminal.
std::string score_text(const Verification& verification, const std::string& units);

/// A table in aligned columns.
std::string aligned_text(const Table& table);

}  // namespace eofcast::app
