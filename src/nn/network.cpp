#include "nn/network.hpp"

#include <memory>

#include "core/error.hpp"
#include "kernels/processor.hpp"
#include "nn/layers.hpp"

namespace eofcast::nn {
namespace {

struct Predictor {
  explicit Predictor(const Architecture& wanted)
      : architecture(wanted), parameter_count(wanted.parameter_count()), program(unroll(wanted)), workspace(program) {}

  Architecture architecture;
  size_t parameter_count;
  kernels::Program program;
  kernels::Workspace workspace;
};

/// Unrolling costs more than predicting one sample, so each thread keeps what it used last.
Predictor& predictor_for(const Architecture& architecture) {
  thread_local std::unique_ptr<Predictor> last;
  if (!last || last->architecture != architecture) last = std::make_unique<Predictor>(architecture);
  return *last;
}

}  // namespace

void Network::predict(View<const float> samples, View<float> outputs) const {
  if (samples.rows() == 0 && outputs.rows() == 0) return;
  if (samples.columns() != architecture.sample_size() || outputs.columns() != architecture.outputs ||
      samples.rows() != outputs.rows())
    throw Error("the network maps {} values to {}, but was given {} x {} values and room for {} x {}",
                architecture.sample_size(), architecture.outputs, samples.rows(), samples.columns(), outputs.rows(),
                outputs.columns());
  Predictor& predictor = predictor_for(architecture);
  if (parameters.size() != predictor.parameter_count)
    throw Error("the network needs {} parameters, but has {}", predictor.parameter_count, parameters.size());
  const kernels::FlushDenormals flush;
  kernels::predict(predictor.program, parameters.data(), samples, outputs, predictor.workspace);
}

Archive Network::save() const {
  Archive archive;
  archive.put_child("architecture", architecture.save());
  archive.put("parameters", parameters);
  return archive;
}

Network Network::load(const Archive& archive) {
  Network network{Architecture::load(archive.child("architecture")), archive.get<std::vector<float>>("parameters")};
  const size_t expected = network.architecture.parameter_count();
  if (network.parameters.size() != expected)
    throw DataError("the stored network is damaged (it needs {} parameters, but has {}); fit the model again", expected,
                    network.parameters.size());
  return network;
}

}  // namespace eofcast::nn
