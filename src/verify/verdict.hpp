#pragma once

#include "verify/verification.hpp"

namespace eofcast::verify {

/// The shares of the observations that could not be scored.
struct Unscored {
  double no_forecast = 0, no_climatology = 0;
};

/// Sets `verdict` and `skilful` from the scores of the whole domain.
void pass_verdict(Verification& verification, Unscored unscored);

/// For forecasts that gave the chances of terciles and no values: drops all other scores, and passes a verdict on
/// these.
void keep_scores_of_chances(Verification& verification);

}  // namespace eofcast::verify
