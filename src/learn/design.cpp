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
