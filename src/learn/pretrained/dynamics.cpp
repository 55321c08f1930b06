#include "learn/pretrained/dynamics.hpp"

#include <algorithm>

#include "core/archive_list.hpp"
#include "core/linalg.hpp"
#include "core/vector_math.hpp"

namespace eofcast::pretrained {

Matrix<float> Dynamics::terms(View<const float> inputs) const {
  const size_t amounts = layout.amounts();
  Matrix<float> result(inputs.rows(), amounts * (1 + layout.conditions()));
  for (size_t row = 0; row < inputs.rows(); ++row)
    for (size_t group = 0; group <= layout.conditions(); ++group)
      add_scaled(result.row(row).subspan(group * amounts, amounts), group == 0 ? 1 : inputs(row, amounts + group - 1),
                 inputs.row(row).first(amounts));
  return result;
}

Matrix<float> Dynamics::regression(View<const float> inputs) const { return linalg::multiply(terms(inputs), slopes); }

Matrix<float> Dynamics::forecast(View<const float> inputs) const {
  Matrix<float> result = regression(inputs);
  if (networks.empty()) return result;
  Matrix<float> mean(inputs.rows(), directions.rows());
  for (const nn::Network& network : networks)
    add_scaled(mean.flat(), 1 / static_cast<float>(networks.size()), output_of(network, inputs).flat());
  const Matrix<float> added = linalg::multiply(mean, directions);
  for (size_t row = 0; row < result.rows(); ++row)
    for (size_t i = 0; i < result.columns(); ++i) result(row, i) += network_share[i / layout.outputs()] * added(row, i);
  return result;
}

Matrix<float> Dynamics::output_of(const nn::Network& network, View<const float> inputs) const {
  const std::vector<float> emphasis = layout.emphasis();
  Matrix<float> emphasised(inputs.rows(), inputs.columns()), outputs(inputs.rows(), directions.rows());
  for (size_t row = 0; row < inputs.rows(); ++row) add_product(emphasised.row(row), inputs.row(row), emphasis);
  network.predict(emphasised, outputs);
  return outputs;
}

Matrix<float> Dynamics::along_directions(View<const float> outcomes) const {
  return linalg::multiply(outcomes, directions,
                          {.transpose_b = true, .scale = 1 / dot(directions.row(0), directions.row(0))});
}

Archive Dynamics::save() const {
  Archive archive;
  archive.put_child("layout", layout.save());
  archive.put("slopes", slopes);
  put_list(archive, "networks", networks, &nn::Network::save);
  archive.put("directions", directions);
  archive.put("network_share", network_share);
  return archive;
}

Dynamics Dynamics::load(const Archive& archive) {
  Dynamics dynamics{InputLayout::load(archive.child("layout")), archive.get<Matrix<float>>("slopes"),
                    load_list(archive, "networks", nn::Network::load), archive.get<Matrix<float>>("directions"),
                    archive.get<std::vector<float>>("network_share")};
  const InputLayout& layout = dynamics.layout;
  const size_t outcomes = layout.leads * layout.outputs();
  require_intact(dynamics.slopes.rows() == layout.amounts() * (1 + layout.conditions()) &&
                 dynamics.slopes.columns() == outcomes && dynamics.network_share.size() == layout.leads);
  for (const nn::Network& network : dynamics.networks)
    require_intact(network.architecture.sample_size() == layout.amounts() + layout.conditions() &&
                   network.architecture.outputs == dynamics.directions.rows() &&
                   dynamics.directions.columns() == outcomes);
  return dynamics;
}

Matrix<double> ridge_slopes(Matrix<double> gram, const Matrix<double>& cross, double penalty) {
  for (size_t i = 0; i < gram.rows(); ++i) gram(i, i) += penalty;
  return linalg::solve_symmetric(gram, cross);
}

NoisyExamples::NoisyExamples(const InputLayout& layout, std::span<const Example> examples, View<const float> targets,
                             float noise)
    : layout_(layout),
      examples_(examples),
      targets_(targets),
      emphasis_(layout.emphasis()),
      noise_(noise > 0 ? (1 << 14) + layout.amounts() : 0) {
  Random random(0);
  for (float& value : noise_) value = noise * static_cast<float>(random.normal());
}

float NoisyExamples::fill(size_t index, std::span<float> input, std::span<float> target) const {
  const size_t example = index % examples_.size(), amounts = layout_.amounts();
  layout_.write_inputs(examples_[example], input);
  for (size_t i = 0; i < input.size(); ++i) input[i] *= emphasis_[i];
  if (!noise_.empty())
    add_scaled(input.first(amounts), 1,
               std::span(noise_).subspan(Random(index).below(noise_.size() - amounts), amounts));
  std::ranges::copy(targets_.row(example), target.begin());
  return 1;
}

}  // namespace eofcast::pretrained
