#include "verify/verification.hpp"

namespace eofcast {

double Verification::score(const std::string& of_model, const std::string& region, int lead,
                           const std::string& metric) const {
  for (const Score& row : scores)
    if (row.lead == lead && row.metric == metric && row.region == region && row.model == of_model) return row.value;
  return missing_value;
}

}  // namespace eofcast
