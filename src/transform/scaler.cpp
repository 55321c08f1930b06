#include "transform/scaler.hpp"

#include <algorithm>
#include <cmath>

namespace eofcast {
namespace {

struct RunningRange {
  double count = 0, sum = 0, squares = 0;
  double least = std::numeric_limits<double>::infinity(), most = -least;

  void add(double value) {
    count += 1;
    sum += value;
    squares += value * value;
    least = std::min(least, value);
    most = std::max(most, value);
  }

  std::pair<double, double> centre_and_scale(Scaler::Method method) const {
    if (method == Scaler::Method::none || count == 0) return {0, 1};
    if (method == Scaler::Method::size) return {0, std::sqrt(squares / count)};
    if (method == Scaler::Method::range || least == most) return {(most + least) / 2, (most - least) / 2};
    const double mean = sum / count;
    return {mean, std::sqrt(std::max(0.0, squares / count - mean * mean))};
  }
};

}  // namespace

Scaler::Scaler(std::vector<float> centre, std::vector<float> scale)
    : centre_(std::move(centre)), scale_(std::move(scale)) {
  for (const float value : scale_) gain_.push_back(std::isnormal(value) ? 1 / value : 0);
}

Scaler Scaler::fit(View<const float> samples, std::span<const size_t> groups, Method method) {
  std::vector<RunningRange> tallies(groups.empty() ? 0 : *std::ranges::max_element(groups) + 1);
  for (size_t row = 0; row < samples.rows(); ++row) {
    for (size_t column = 0; column < groups.size(); ++column) {
      if (!std::isnan(samples(row, column))) tallies[groups[column]].add(samples(row, column));
    }
  }
  std::vector<float> centres, scales;
  for (const size_t group : groups) {
    const auto [centre, scale] = tallies[group].centre_and_scale(method);
    centres.push_back(static_cast<float>(centre));
    scales.push_back(static_cast<float>(scale));
  }
  return {std::move(centres), std::move(scales)};
}

Archive Scaler::save() const {
  Archive archive;
  archive.put("centre", centre_);
  archive.put("scale", scale_);
  return archive;
}

Scaler Scaler::load(const Archive& archive) {
  return {archive.get<std::vector<float>>("centre"), archive.get<std::vector<float>>("scale")};
}

}  // namespace eofcast
