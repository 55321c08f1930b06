#pragma once

#include "verify/verification.hpp"

namespace eofcast::verify {

/// Sets `verdict` and `skilful` from the scores of the whole domain. `unforecast` is the share of the observations
/// for which the forecast had no value.
void pass_verdict(Verification& verification, double unforecast);

}  // namespace eofcast::verify
