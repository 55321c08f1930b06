#pragma once

#include <span>
#include <vector>

#include "nn/network.hpp"

namespace eofcast::testing {

/// A network's outputs for one sample, from the textbook formulas at every step. It shares no code with the product,
/// and throws unless it uses every parameter.
/// `masks` multiply the hidden units, layer after layer; none if empty.
template <class Scalar>
std::vector<Scalar> plain_outputs(const nn::Architecture& architecture, std::span<const Scalar> parameters,
                                  std::span<const Scalar> sample, std::span<const float> masks = {});

}  // namespace eofcast::testing
