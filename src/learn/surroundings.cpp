#include "learn/surroundings.hpp"

#include <algorithm>
#include <numbers>

#include "core/archive_list.hpp"

namespace eofcast {
namespace {

/// Up to this many stations all see each other, and are told apart by name.
constexpr size_t few_stations = 16;

std::vector<std::pair<int, int>> stencil() {
  std::vector<std::pair<int, int>> offsets;
  for (const int reach : {1, 2}) {
    for (int row = -1; row <= 1; ++row)
      for (int column = -1; column <= 1; ++column)
        if (row != 0 || column != 0) offsets.emplace_back(row * reach, column * reach);
  }
  return offsets;
}

std::vector<size_t> find_neighbours(const Frame& frame) {
  std::vector<size_t> result;
  if (frame.space.is_grid()) {
    const Neighbours grid(frame.space);
    const auto offsets = stencil();
    result.reserve(frame.places() * offsets.size());
    for (size_t place = 0; place < frame.places(); ++place) {
      for (const auto& [rows, columns] : offsets) {
        // Water beyond a strip of land is another sea.
        const int reach = std::max(std::abs(rows), std::abs(columns));
        size_t neighbour = place;
        for (int step = 1; step <= reach; ++step) {
          const size_t next = grid.at(place, rows / reach * step, columns / reach * step);
          if (next == Neighbours::none) break;
          neighbour = next;
        }
        result.push_back(neighbour);
      }
    }
    return result;
  }
  if (frame.places() > few_stations) return frame.climate.relatives;
  for (size_t i = 0; i < frame.places() * frame.places(); ++i) result.push_back(i % frame.places());
  return result;
}

Matrix<float> describe_positions(const Frame& frame) {
  const Space& space = frame.space;
  std::vector<float> features;
  const float floor = 1e-4F * std::ranges::max(frame.climate.variance) + std::numeric_limits<float>::min();
  for (size_t place = 0; place < frame.places(); ++place) {
    if (!space.is_grid() && frame.places() <= few_stations) {
      for (size_t other = 0; other < frame.places(); ++other) features.push_back(other == place ? 1 : 0);
      continue;
    }
    if (space.is_grid()) {
      const double longitude = space.longitude[place] * std::numbers::pi / 180;
      for (const double value : {space.latitude[place], std::sin(longitude), std::cos(longitude)})
        features.push_back(std::isfinite(value) ? static_cast<float>(value) : 0);
    }
    // In a short record these would give away how the training period went on.
    if (!frame.has_steady_mean) continue;
    features.push_back(std::log(frame.climate.variance[place] + floor));
    features.push_back(std::log(1.001F - frame.climate.persistence[place]));
  }
  const size_t columns = features.size() / frame.places();
  return {frame.places(), columns, std::move(features)};
}

}  // namespace

Surroundings Surroundings::of(const Frame& frame, bool with_neighbours, bool with_position) {
  Surroundings result{.position = with_position ? describe_positions(frame) : Matrix<float>(frame.places(), 0)};
  if (with_neighbours) result.neighbours = find_neighbours(frame);
  const size_t extent = with_neighbours ? std::max(frame.space.grid.rows(), frame.space.grid.columns()) : 0;
  for (const size_t spacing : {3, 12, 48}) {
    if (spacing <= 2 * extent) result.areas.push_back(Mesh::over(frame.space, static_cast<double>(spacing)));
  }
  for (const float variance : frame.climate.variance)
    result.scale.push_back(frame.space.is_grid() || !std::isnormal(variance) ? 1 : std::sqrt(variance));
  return result;
}

Archive Surroundings::save() const {
  Archive archive;
  archive.put_counts("neighbours", neighbours);
  put_list(archive, "areas", areas, &Mesh::save);
  archive.put("position", position);
  archive.put("scale", scale);
  return archive;
}

Surroundings Surroundings::load(const Archive& archive) {
  return {archive.counts("neighbours"), load_list(archive, "areas", Mesh::load), archive.get<Matrix<float>>("position"),
          archive.get<std::vector<float>>("scale")};
}

}  // namespace eofcast
