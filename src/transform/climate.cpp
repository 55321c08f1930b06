#include "transform/climate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "transform/anomalies.hpp"

namespace eofcast {
namespace {

/// Reads anomalies with zero for a gap, and returns 1 where there was a value and 0 elsewhere.
Matrix<float> read_zeroed(const Anomalies& anomalies, size_t first, View<float> block) {
  anomalies.read_observed(0, first, block);
  Matrix<float> seen(block.rows(), block.columns());
  for (size_t row = 0; row < block.rows(); ++row) {
    for (size_t i = 0; i < block.columns(); ++i) {
      const bool gap = std::isnan(block(row, i));
      seen(row, i) = gap ? 0 : 1;
      block(row, i) = gap ? 0 : block(row, i);
    }
  }
  return seen;
}

/// Packing can leave a dry day a hair below zero, which does not count.
bool has_negative(View<const float> values) {
  float least = 0, most = 0;
  for (size_t row = 0; row < values.rows(); ++row) {
    for (const float value : values.row(row)) {
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  return least < -1e-4F * most;
}

void fit_moments(const Anomalies& anomalies, Climate& climate) {
  parallel_blocks(climate.size(), location_block, [&](size_t first, size_t count) {
    Matrix<float> block(anomalies.rows(), count);
    const Matrix<float> seen = read_zeroed(anomalies, first, block);
    std::vector<double> squares(count), counts(count), products(count), paired_squares(count);
    for (size_t row = 0; row < block.rows(); ++row) {
      for (size_t i = 0; i < count; ++i) {
        squares[i] += double{block(row, i)} * block(row, i);
        counts[i] += seen(row, i);
      }
      for (size_t i = 0; row > 0 && i < count; ++i) {
        const double now = block(row, i), before = block(row - 1, i);
        products[i] += now * before;
        paired_squares[i] += (now * now * seen(row - 1, i) + before * before * seen(row, i)) / 2;
      }
    }
    for (size_t i = 0; i < count; ++i) {
      // The climatology has used up some of the degrees of freedom.
      const double freedom = std::max(counts[i] - static_cast<double>(climate.climatology.term_count()), counts[i] / 2);
      climate.variance[first + i] = static_cast<float>(squares[i] / freedom);
      if (products[i] > 0) climate.persistence[first + i] = static_cast<float>(products[i] / paired_squares[i]);
    }
  });
}

void fit_relatives(const Anomalies& anomalies, Climate& climate) {
  const size_t size = climate.size(), kept = std::min(Climate::most_relatives, size - 1);
  Matrix<float> values(anomalies.rows(), size);
  const Matrix<float> together = linalg::gram(read_zeroed(anomalies, 0, values));
  const Matrix<double> products = linalg::gram(Matrix<double>::copy_of(values.view()));
  climate.relative_slopes = Matrix<float>(size, kept);
  for (size_t place = 0; place < size; ++place) {
    std::vector<double> correlation(size);
    for (size_t other = 0; other < size; ++other) {
      // Ten imaginary steps without correlation keep a short overlap from looking like a close tie.
      const double norm =
          (together(place, other) + 10) * std::sqrt(double{climate.variance[place]} * climate.variance[other]);
      if (norm > 0) correlation[other] = std::clamp(products(place, other) / norm, -1.0, 1.0);
    }
    std::vector<size_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::erase(order, place);
    std::ranges::stable_sort(order,
                             [&](size_t a, size_t b) { return std::abs(correlation[a]) > std::abs(correlation[b]); });
    for (size_t rank = 0; rank < kept; ++rank) {
      const size_t other = order[rank];
      climate.relatives.push_back(other);
      if (correlation[other] == 0) continue;
      climate.relative_slopes(place, rank) =
          static_cast<float>(correlation[other] * std::sqrt(double{climate.variance[place]} / climate.variance[other]));
    }
  }
}

}  // namespace

Climate Climate::fit(const Past& training, bool cycle) {
  Climate climate{.climatology = Climatology::fit(training, cycle)};
  climate.is_amount = is_rainfall(training.variable()) && !has_negative(training.values());
  climate.variance.resize(climate.size());
  climate.persistence.resize(climate.size());
  const Anomalies anomalies(training, climate);
  fit_moments(anomalies, climate);
  if (!training.space().is_grid() && climate.size() > 1 && climate.size() <= most_related_stations)
    fit_relatives(anomalies, climate);
  return climate;
}

double Climate::forgotten(size_t place, size_t steps) const {
  return 1 - std::pow(std::min(0.9999, double{persistence[place]}), 2 * static_cast<double>(steps));
}

Archive Climate::save() const {
  Archive archive;
  archive.put_child("climatology", climatology.save());
  archive.put("variance", variance);
  archive.put("persistence", persistence);
  archive.put_counts("relatives", relatives);
  archive.put("relative_slopes", relative_slopes);
  archive.put_count("is_amount", is_amount ? 1 : 0);
  return archive;
}

Climate Climate::load(const Archive& archive) {
  return {Climatology::load(archive.child("climatology")), archive.get<std::vector<float>>("variance"),
          archive.get<std::vector<float>>("persistence"),  archive.counts("relatives"),
          archive.get<Matrix<float>>("relative_slopes"),   archive.count("is_amount") != 0};
}

}  // namespace eofcast
