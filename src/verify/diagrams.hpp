#pragma once

#include "verify/tally.hpp"
#include "verify/verification.hpp"

namespace eofcast::verify {

/// ROC curves, reliability with sharpness, and the rank histogram, as far as the tally has them.
Diagrams draw_diagrams(const Tally& tally, const std::string& region, int lead);

}  // namespace eofcast::verify
