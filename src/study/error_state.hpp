#pragma once

#include <array>
#include <span>
#include <vector>

#include "data/case.hpp"
#include "transform/frame.hpp"

namespace eofcast {

/// What the scale of an error may depend on, as logarithms of ratios to the usual. The scale is multiplied by each
/// ratio to the power of an exponent.
enum StateTerm : size_t {
  always,       ///< 1, for a constant factor
  season_term,  ///< how lively the place is at that time of year
  normal_term,  ///< an amount's normal then, over its mean through the year
  level_term,   ///< an amount's forecast, over that normal
  spell_term,   ///< the place's recent volatility
  state_terms,
};
using ErrorState = std::array<float, state_terms>;

float season_state(float factor);
float spell_state(float volatility);
/// Fills in the two terms of an amount.
void set_amount_state(float forecast, float normal, float usual, ErrorState& state);

struct StatedError {
  ErrorState state;
  /// Observation minus forecast, over the size that is usual for its place and lead.
  float error = 0;
};

/// The exponents under which these errors are likeliest, drawn toward what theory expects unless the independent cases
/// show better. The factors that they give these errors have a mean square of 1.
ErrorState fit_exponents(std::span<const StatedError> errors, double independent_cases, bool is_amount);
float scale_factor(const ErrorState& exponents, const ErrorState& state);

/// For each lead: how much wider the error is at a place, because of the gaps before an issue. Empty if not at all.
std::vector<float> widening_by_gaps(const Climate& climate, Case issue, size_t place, size_t leads);

}  // namespace eofcast
