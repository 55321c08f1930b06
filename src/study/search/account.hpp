#pragma once

#include "study/search/search.hpp"
#include "study/search/strategy.hpp"

namespace eofcast::search {

/// The winner of a search that has one, with what the report and the summary say of it.
Winner account_of(const Course& course, const Trials& trials, const std::vector<FormerTrial>& former,
                  const Settings& settings, const std::string& units);

}  // namespace eofcast::search
