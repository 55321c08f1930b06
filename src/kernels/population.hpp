#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace eofcast::kernels {

/// Cases laid along the vector lanes, and padded to whole vectors.
struct PopulationCases {
  /// Case x input, and the output of each case.
  PopulationCases(View<const double> case_inputs, std::span<const double> case_outputs);

  /// Input x case.
  Matrix<float> inputs;
  std::vector<float> outputs;
  /// One over the count of cases, and 0 in the padding.
  std::vector<float> shares;
};

/// The mean squared error of many networks with one sigmoid hidden layer and a linear output. Each is listed as the
/// input weights, bias and output weight of every hidden node, then the output's bias. A node whose output weight is
/// 0 costs nothing.
std::vector<double> population_errors(std::span<const std::span<const float>> networks, const PopulationCases& cases);

}  // namespace eofcast::kernels
