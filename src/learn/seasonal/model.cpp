#include "learn/seasonal/model.hpp"

#include "core/error.hpp"

namespace eofcast::seasonal {
namespace {

struct Family {
  ModelPointer (*fit)(const std::string&, const Training&, const Lesson&);
  ModelPointer (*load)(const Archive&);
};

Family family_of(const std::string& kind) {
  if (kind == "climatology" || kind == "persistence" || kind == "damped-persistence")
    return {fit_persistence, load_persistence};
  if (kind == "pcr" || kind == "cca") return {fit_modal, load_modal};
  if (kind == "ridge" || kind == "kernel" || kind == "trend") return {fit_kernel, load_kernel};
  if (kind == "stepwise" || kind == "ga-mlp" || kind == "mlp") return {fit_screened, load_screened};
  throw DataError("expected a seasonal kind of model, found \"{}\"", kind);
}

}  // namespace

ModelPointer fit_model(const std::string& kind, const Training& training, const Lesson& lesson) {
  lesson.monitor.check();
  return family_of(kind).fit(kind, training, lesson);
}

ModelPointer load_model(const std::string& kind, const Archive& archive) { return family_of(kind).load(archive); }

}  // namespace eofcast::seasonal
