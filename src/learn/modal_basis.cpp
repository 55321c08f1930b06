#include "learn/modal_basis.hpp"

#include <algorithm>
#include <numeric>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "learn/damping.hpp"

namespace eofcast {
namespace {

void read_departures(const TrainingSet& training, size_t span, size_t first, View<float> block) {
  training.anomalies.read(0, first, block);
  if (span == 0) return;
  const Matrix<float> baseline = trailing_means(block, span);
  for (size_t row = 0; row < block.rows(); ++row) add_scaled(block.row(row), -1, baseline.row(row));
}

/// Cells that are mostly filled in, under sea ice say, and places outside the focus have no say in the modes.
std::vector<double> mode_weights(const Frame& frame, const Learner& learner) {
  const std::optional<Box>& focus = learner.focus;
  const std::vector<float>& variance = frame.climate.variance;
  // Without a floor, the noise of places that hardly vary would fill the modes.
  const double floor =
      0.05 * std::accumulate(variance.begin(), variance.end(), 0.0) / static_cast<double>(variance.size());
  std::vector<double> weight = frame.weight;
  const std::vector<float>& coverage = frame.climate.climatology.coverage();
  const double needed = frame.space.is_grid() ? frame.settings.coverage * std::ranges::max(coverage) : 0;
  for (size_t place = 0; place < weight.size(); ++place) {
    const bool outside = focus && !focus->contains(frame.space.latitude[place], frame.space.longitude[place]);
    if (outside || coverage[place] < needed) weight[place] = 0;
    if (learner.standardised && floor > 0) weight[place] /= variance[place] + floor;
  }
  return std::ranges::max(weight) > 0 ? weight : frame.weight;
}

}  // namespace

Matrix<float> departures_from_trailing_mean(View<const float> values, size_t span) {
  Matrix<float> result = Matrix<float>::copy_of(values);
  add_scaled(result.flat(), -1, trailing_means(values, span).flat());
  return result;
}

ModalBasis ModalBasis::fit(const Learner& learner, const TrainingSet& training) {
  const Frame& frame = training.frame;
  const std::vector<double> weight = mode_weights(frame, learner);
  ModalBasis basis;
  basis.baseline_span_ = learner.follows_baseline ? frame.baseline_span() : 0;
  const auto fill = [&](size_t first, View<float> block) {
    training.monitor.check();
    read_departures(training, basis.baseline_span_, first, block);
  };
  basis.pod_ = Pod::fit(ColumnSource{training.rows(), frame.places(), fill}, weight,
                        {static_cast<size_t>(learner.settings.modes.value()), learner.settings.ric.value_or(0)});
  const bool partial = std::ranges::min(weight) == 0;
  const bool leaves_remainder = learner.settings.remainder && basis.size() < frame.places();
  if (!partial && !leaves_remainder) return basis;

  const Matrix<float> coefficients = basis.track(training);
  if (partial) basis.regress_patterns(training, coefficients);
  if (leaves_remainder) {
    basis.remainder_slopes_ = fit_damping(training, basis.baseline_span_, [&](size_t first, View<float> block) {
      linalg::multiply_into(block, coefficients, basis.patterns().view().column_range(first, block.columns()),
                            {.scale = -1, .keep = 1});
    });
  }
  return basis;
}

void ModalBasis::regress_patterns(const TrainingSet& training, View<const float> coefficients) {
  const auto departures = Matrix<double>::copy_of(departures_from_trailing_mean(coefficients, baseline_span_).view());
  const auto inverse =
      Matrix<float>::copy_of(linalg::solve_symmetric(linalg::gram(departures), linalg::transposed(departures)).view());
  patterns_ = Matrix<float>(size(), training.frame.places());
  parallel_blocks(patterns_.columns(), location_block, [&](size_t first, size_t count) {
    Matrix<float> block(training.rows(), count);
    read_departures(training, baseline_span_, first, block);
    linalg::multiply_into(patterns_.view().column_range(first, count), inverse, block);
  });
}

Matrix<float> ModalBasis::track(const TrainingSet& training) const {
  Matrix<float> coefficients(training.rows(), size());
  parallel_blocks(training.rows(), 8, [&](size_t first, size_t count) {
    training.monitor.check();
    Matrix<float> fields(count, training.frame.places());
    training.anomalies.read(first, 0, fields);
    std::ranges::copy(pod_.encode(fields).flat(), coefficients.row(first).begin());
  });
  return coefficients;
}

std::vector<float> ModalBasis::encode(std::span<const float> field) const {
  return pod_.encode({field.data(), 1, field.size()}).release();
}

std::vector<float> ModalBasis::departure(const History& history) const {
  std::vector<float> values(history.now().begin(), history.now().end());
  if (baseline_span_ > 0) add_scaled(values, -1, history.baseline);
  return values;
}

Matrix<float> ModalBasis::field(const History& history, View<const float> departures) const {
  const size_t places = history.baseline.size();
  std::vector<float> remainder = departure(history);
  std::vector<float> today = encode(remainder);
  for (float& coefficient : today) coefficient = -coefficient;

  Matrix<float> result(departures.rows(), places);
  parallel_blocks(places, 4 * location_block, [&](size_t first, size_t count) {
    const View<const float> modes = patterns().view().column_range(first, count);
    const std::span<float> left = std::span(remainder).subspan(first, count);
    add_rows(left, today, modes);
    for (size_t lead = 0; lead < result.rows(); ++lead) {
      const std::span<float> out = result.row(lead).subspan(first, count);
      if (baseline_span_ > 0) std::copy_n(history.baseline.data() + first, count, out.begin());
      add_rows(out, departures.row(lead), modes);
      if (lead < remainder_slopes_.rows()) add_product(out, remainder_slopes_.row(lead).subspan(first), left);
    }
  });
  return result;
}

Archive ModalBasis::save() const {
  Archive archive;
  archive.put_count("baseline_span", baseline_span_);
  archive.put_child("pod", pod_.save());
  archive.put("patterns", patterns_);
  archive.put("remainder_slopes", remainder_slopes_);
  return archive;
}

ModalBasis ModalBasis::load(const Archive& archive) {
  ModalBasis basis;
  basis.baseline_span_ = archive.count("baseline_span");
  basis.pod_ = Pod::load(archive.child("pod"));
  basis.patterns_ = archive.get<Matrix<float>>("patterns");
  basis.remainder_slopes_ = archive.get<Matrix<float>>("remainder_slopes");
  return basis;
}

}  // namespace eofcast
