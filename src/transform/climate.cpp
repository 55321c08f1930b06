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

/// Burg's estimate, which always gives a stable autoregression.
void fit_momentum(View<const float> block, View<const float> seen, size_t first, Climate& climate) {
  std::vector<float> products(block.columns()), squares(block.columns());
  const float* persistence = &climate.persistence[first];
  for (size_t row = 2; row < block.rows(); ++row) {
    for (size_t i = 0; i < products.size(); ++i) {
      const float whole = seen(row, i) * seen(row - 1, i) * seen(row - 2, i), kept = persistence[i] * block(row - 1, i);
      const float forward = whole * (block(row, i) - kept), backward = whole * (block(row - 2, i) - kept);
      products[i] += 2 * forward * backward;
      squares[i] += forward * forward + backward * backward;
    }
  }
  for (size_t i = 0; i < products.size(); ++i)
    if (std::isnormal(squares[i])) climate.momentum[first + i] = products[i] / squares[i];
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
    fit_momentum(block, seen, first, climate);
  });
}

Climate with_moments(const Past& training, bool cycle) {
  Climate climate{.climatology = Climatology::fit(training, cycle)};
  climate.variance = climate.persistence = climate.momentum = std::vector<float>(climate.size());
  fit_moments(Anomalies(training, climate), climate);
  return climate;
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
  Climate climate = with_moments(training, cycle);
  if (!training.space().is_grid() && climate.size() > 1 && climate.size() <= most_related_stations)
    fit_relatives(Anomalies(training, climate), climate);
  return climate;
}

Climate Climate::of_seasons(const Past& training) {
  Climate climate = with_moments(training, false);
  climate.persistence = climate.momentum = std::vector<float>(climate.size());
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
  archive.put("momentum", momentum);
  return archive;
}

Climate Climate::load(const Archive& archive) {
  const auto floats = [&](const char* name) { return archive.get<std::vector<float>>(name); };
  return {Climatology::load(archive.child("climatology")),
          floats("variance"),
          floats("persistence"),
          floats("momentum"),
          archive.counts("relatives"),
          archive.get<Matrix<float>>("relative_slopes")};
}

}  // namespace eofcast
