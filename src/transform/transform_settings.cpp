#include "transform/transform_settings.hpp"

namespace eofcast {

Keys TransformSettings::keys() {
  return {{"seasonal_cycle", &seasonal_cycle},
          {"baseline_years", &baseline_years, 0, 200},
          {"area_weights", &area_weights},
          choice("scaling", &scaling, {"standard", "range", "none"}),
          {"coverage", &coverage, 0, 1}};
}

}  // namespace eofcast
