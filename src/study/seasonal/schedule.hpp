#pragma once

#include <vector>

#include "study/seasonal/record.hpp"
#include "study/settings.hpp"

namespace eofcast::seasonal {

/// One fit of the hindcast, and the years that it predicts.
struct Round {
  std::vector<Example> training, predicted;
};

/// The rounds, in order of the years predicted. Throws `DataError` if the record is too short for them.
std::vector<Round> schedule(const Record& record, const HindcastSettings& settings);

/// The last training year that leaves about a third of the years for the hindcast.
int default_train_until(const Record& record);

/// One sentence on how the hindcast was made.
std::string describe(const std::vector<Round>& rounds, const HindcastSettings& settings);

}  // namespace eofcast::seasonal
