#pragma once

#include "study/search/standings.hpp"
#include "study/search/strategy.hpp"

namespace eofcast::search {

/// Settles a halving search with the work that is left, and sets the course's winner and errors. Where longer training
/// is better, the leaders get all that can be afforded. Elsewhere they meet the starting model again from other
/// weights, since the best of many owes part of its lead to luck.
void hold_final(const Standings& standings, const SearchSettings& search, double work, Trials& trials, Course& course);

}  // namespace eofcast::search
