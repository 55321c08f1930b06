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
  archive.put_count("neighbours", neighbours ? 1 : 0);
  archive.put_count("position", position ? 1 : 0);
  archive.put_count("season", season ? 1 : 0);
  archive.put_count("trailing_means", trailing_means ? 1 : 0);
  return archive;
}

ExtraInputs ExtraInputs::load(const Archive& archive) {
  return {archive.count("neighbours") != 0, archive.count("position") != 0, archive.count("season") != 0,
          archive.count("trailing_means") != 0};
}

}  // namespace eofcast
