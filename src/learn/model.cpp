#include "learn/model.hpp"

#include "core/error.hpp"
#include "learn/drift_model.hpp"
#include "learn/inverse_model.hpp"
#include "learn/network_model.hpp"
#include "learn/reference_model.hpp"
#include "learn/ridge_model.hpp"

namespace eofcast {

ModelPointer Learner::fit(const Training& training) const {
  training.monitor.check();
  if (drift) return make_drift_model(*drift);
  if (settings.kind == "lim") return fit_inverse_model(*this, training);
  if (settings.kind == "ridge") return fit_ridge_model(*this, training);
  if (is_network_kind(settings.kind)) return fit_network_model(*this, training);
  return fit_reference_model(*this, training);
}

ModelPointer load_model(const Archive& archive) {
  const auto& type = archive.get<std::string>("type");
  if (type == "reference") return load_reference_model(archive);
  if (type == "drift") return load_drift_model(archive);
  if (type == "lim") return load_inverse_model(archive);
  if (type == "ridge") return load_ridge_model(archive);
  if (type == "network") return load_network_model(archive);
  throw DataError("the stored model has a part of the unknown type '{}'; upgrade eofcast or run its recipe again",
                  type);
}

}  // namespace eofcast
