#include "learn/design.hpp"

#include <algorithm>

namespace eofcast {

ExtraInputs ExtraInputs::of(const ModelSettings& settings, const Frame& frame) {
  const auto named = [&](const char* name) { return std::ranges::count(settings.inputs, name) > 0; };
  return {.neighbours = named("neighbours") && frame.places() > 1,
          .position = named("position") && frame.places() > 1,
          .season = named("season") && frame.climate.climatology.has_seasons(),
          .trailing_means = named("trailing-means")};
}

void forget_other_trajectories(const TimeAxis& time, size_t row, size_t lookback, size_t per_lead,
                               std::span<float> target) {
  const size_t leads = time.trajectory_start(row) + lookback > row + 1 ? 0 : time.trajectory_end(row) - row - 1;
  std::ranges::fill(target.subspan(std::min(leads * per_lead, target.size())), missing_value);
}

Archive ExtraInputs::save() const {
  Archive archive;
  archive.put_flag("neighbours", neighbours);
  archive.put_flag("position", position);
  archive.put_flag("season", season);
  archive.put_flag("trailing_means", trailing_means);
  return archive;
}

ExtraInputs ExtraInputs::load(const Archive& archive) {
  return {archive.flag("neighbours"), archive.flag("position"), archive.flag("season"), archive.flag("trailing_means")};
}

}  // namespace eofcast
