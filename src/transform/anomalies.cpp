#include "transform/anomalies.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast {

Anomalies::Anomalies(const Past& past, const Climate& climate) : values_(past.values()), climate_(&climate) {
  terms_.reserve(rows());
  for (size_t index = 0; index < rows(); ++index) terms_.push_back(climate.climatology.terms(past.time(), index));
}

std::vector<char> Anomalies::complete_places() const {
  std::vector<float> zeros(values_.columns());
  for (size_t index = 0; index < rows(); ++index) add_scaled(zeros, 0, values_.row(index));
  std::vector<char> complete;
  for (const size_t location : climate_->climatology.locations()) complete.push_back(zeros[location] == 0 ? 1 : 0);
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
    if (places() == raw.size()) {
      std::copy_n(raw.data() + first_place, out.size(), out.data());
    } else {
      for (size_t i = 0; i < out.size(); ++i) out[i] = raw[locations[i]];
    }
    climate_->climatology.add(terms_[first_row + r], first_place, -1, out);
  }
}

void Anomalies::read(size_t first_row, size_t first_place, View<float> block) const {
  read_observed(first_row, first_place, block);
  for (size_t r = 0; r < block.rows(); ++r) {
    // A gap anywhere spoils the sum of squares, which is quicker to take than a look at each value.
    if (!std::isnan(dot(block.row(r), block.row(r)))) continue;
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
  const auto own = [&](size_t when) { return at(when, place) - implied(when); };
  for (size_t age = 1; age <= std::min(row, gap_memory); ++age) {
    if (!observed(row - age, place)) continue;
    float last = own(row - age);
    float before =
        age < row && observed(row - age - 1, place) ? own(row - age - 1) : climate_->persistence[place] * last;
    for (size_t step = 0; step < age; ++step) before = std::exchange(last, climate_->next(place, last, before));
    return implied(row) + last;
  }
  return implied(row);
}

// Each filled value takes the share of the surprise that its error has in common with that at the gap's end.
void Anomalies::bridge_gaps(size_t row, View<float> window) const {
  for (size_t place = 0; row > 0 && window.rows() > 1 && place < places(); ++place) {
    if (observed(row - 1, place) || !observed(row, place)) continue;
    // What a shock leaves after each step of the gap.
    std::vector<float> response{1};
    for (size_t age = 1; age <= std::min(row, gap_memory) && !observed(row - age, place); ++age)
      response.push_back(climate_->next(place, response.back(), age > 1 ? response[age - 2] : 0));
    const float surprise = (at(row, place) - filled(row, place)) / dot(response, response);
    for (size_t back = 1; back < std::min(response.size(), window.rows()); ++back)
      window(window.rows() - 1 - back, place) += surprise * dot(std::span(response).subspan(back), response);
  }
}

EOFCAST_WIDE Matrix<float> trailing_means(View<const float> values, size_t span) {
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
