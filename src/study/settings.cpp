#include "study/settings.hpp"

namespace eofcast {

Keys ForecastSettings::keys() {
  return {{"leads", &leads, 1, 1000},
          {"quantiles", &quantiles, 0.001, 0.999},
          {"thresholds", &thresholds},
          {"percentiles", &percentiles, 1, 99},
          {"terciles", &terciles},
          {"members", &members, 0, 200},
          {.name = "bounds", .slot = &bounds, .may_be_infinite = true},
          {"normal", &normal},
          {"spi", &spi},
          {"heatwaves", &heatwaves}};
}

Keys HindcastSettings::keys() {
  return {{"train_until", &train_until},
          {"every", &every, 1, 1e6},
          {"refit_every", &refit_every, 0, 1e6},
          {"leave_out", &leave_out, 0, 51},
          {"validation", &validation, 0, 1e7},
          {"show", &show},
          {"rivals", &rivals}};
}

}  // namespace eofcast
