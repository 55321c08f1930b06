#include "kernels/population.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/population.cpp"
#include <hwy/foreach_target.h>
// This comment keeps the next header after foreach_target.h.
#include "kernels/activation_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace eofcast::kernels::HWY_NAMESPACE {
namespace {

float network_error(std::span<const float> weights, const PopulationCases& cases) {
  const Full d;
  const size_t inputs = cases.inputs.rows();
  auto squares = hn::Zero(d);
  for (size_t first = 0; first < cases.outputs.size(); first += full_lanes) {
    auto error = hn::Set(d, weights.back()) - hn::LoadU(d, &cases.outputs[first]);
    for (const float* node = weights.data(); node < &weights.back(); node += inputs + 2) {
      if (node[inputs + 1] == 0) continue;
      auto sum = hn::Set(d, node[inputs]);
      for (size_t i = 0; i < inputs; ++i)
        sum = hn::MulAdd(hn::Set(d, node[i]), hn::LoadU(d, &cases.inputs(i, first)), sum);
      error = hn::MulAdd(hn::Set(d, node[inputs + 1]), sigmoid(d, sum), error);
    }
    squares = hn::MulAdd(error * error, hn::LoadU(d, &cases.shares[first]), squares);
  }
  return hn::GetLane(hn::SumOfLanes(d, squares));
}

void network_errors(std::span<const std::span<const float>> networks, const PopulationCases& cases, double* errors) {
  for (size_t i = 0; i < networks.size(); ++i) errors[i] = network_error(networks[i], cases);
}

}  // namespace
}  // namespace eofcast::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace eofcast::kernels {

HWY_EXPORT(network_errors);

PopulationCases::PopulationCases(View<const double> case_inputs, std::span<const double> case_outputs) {
  constexpr size_t widest_vector = 16;
  const size_t count = case_outputs.size(), padded = (count + widest_vector - 1) / widest_vector * widest_vector;
  inputs = Matrix<float>(case_inputs.columns(), padded);
  outputs.resize(padded);
  shares.resize(padded);
  for (size_t c = 0; c < count; ++c) {
    for (size_t i = 0; i < inputs.rows(); ++i) inputs(i, c) = static_cast<float>(case_inputs(c, i));
    outputs[c] = static_cast<float>(case_outputs[c]);
    shares[c] = 1.0F / static_cast<float>(count);
  }
}

std::vector<double> population_errors(std::span<const std::span<const float>> networks, const PopulationCases& cases) {
  std::vector<double> errors(networks.size());
  HWY_DYNAMIC_DISPATCH(network_errors)(networks, cases, errors.data());
  return errors;
}

}  // namespace eofcast::kernels
#endif
