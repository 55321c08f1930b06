#include "transform/anomalies.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace eofcast {

Anomalies::Anomalies(const Past& past, const Climate& climate) : values_(past.values()), climate_(&climate) {
  terms_.reserve(rows());
  for (size_t index = 0; index < rows(); ++index) terms_.push_back(climate.climatology.terms(past.time(), index));
}

std::vector<char> Anomalies::complete_places() const {
  std::vector<char> complete(places(), 1);
  for (size_t index = 0; index < rows(); ++index) {
    for (size_t place = 0; place < places(); ++place) {
      if (!observed(index, place)) complete[place] = 0;
    }
  }
  return complete;
}

void Anomalies::read_observed(size_t first_row, size_t first_place, View<float> block) const {
  const size_t* locations = climate_->climatology.locations().data() + first_place;
  for (size_t r = 0; r < block.rows(); ++r) {
    const std::span<float> out = block.row(r);
    if (first_row + r >= rows()) {
      std::ranges::fill(out, missing_value);
      continue;
    }
    const std::span<const float> raw = values_.row(first_row + r);
    for (size_t i = 0; i < out.size(); ++i) out[i] = raw[locations[i]];
    climate_->climatology.add(terms_[first_row + r], first_place, -1, out);
  }
}

void Anomalies::read(size_t first_row, size_t first_place, View<float> block) const {
  read_observed(first_row, first_place, block);
  for (size_t r = 0; r < block.rows(); ++r) {
    for (size_t i = 0; i < block.columns(); ++i) {
      if (std::isnan(block(r, i))) block(r, i) = filled(first_row + r, first_place + i);
    }
  }
}

std::vector<float> Anomalies::row(size_t index) const {
  std::vector<float> values(places());
  parallel_blocks(places(), 16 * location_block, [&](size_t first, size_t count) {
    read(index, first, {values.data() + first, 1, count});
  });
  return values;
}

std::vector<float> Anomalies::last_observed(size_t row) const {
  std::vector<float> values(places());
  read_observed(row, 0, {values.data(), 1, places()});
  for (size_t place = 0; place < places(); ++place) {
    if (!std::isnan(values[place])) continue;
    size_t last = row;
    while (last > 0 && !observed(last, place)) --last;
    values[place] = observed(last, place) ? at(last, place) : 0;
  }
  return values;
}

float Anomalies::at(size_t row, size_t place) const {
  float value = 0;
  read_observed(row, place, {&value, 1, 1});
  return value;
}

float Anomalies::filled(size_t row, size_t place) const {
  const size_t relatives = climate_->relative_slopes.columns();
  size_t rank = 0;
  while (rank < relatives && !observed(row, climate_->relative(place, rank))) ++rank;
  const auto implied = [&](size_t when) {
    if (rank == relatives || !observed(when, climate_->relative(place, rank))) return 0.0F;
    return climate_->relative_slopes(place, rank) * at(when, climate_->relative(place, rank));
  };
  float damping = 1;
  for (size_t age = 1; age <= std::min(row, gap_memory); ++age) {
    damping *= climate_->persistence[place];
    if (observed(row - age, place)) return implied(row) + damping * (at(row - age, place) - implied(row - age));
  }
  return implied(row);
}

Matrix<float> trailing_means(View<const float> values, size_t span) {
  Matrix<float> means(values.rows(), values.columns());
  std::vector<double> sums(values.columns());
  for (size_t row = 0; span > 0 && row < values.rows(); ++row) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += values(row, i);
    for (size_t i = 0; row >= span && i < sums.size(); ++i) sums[i] -= values(row - span, i);
    const double share = 1 / static_cast<double>(std::min(row + 1, span));
    for (size_t i = 0; i < sums.size(); ++i) means(row, i) = static_cast<float>(sums[i] * share);
  }
  return means;
}

}  // namespace eofcast
