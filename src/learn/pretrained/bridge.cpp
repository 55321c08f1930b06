#include "learn/pretrained/bridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/archive_list.hpp"
#include "core/error.hpp"
#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"
#include "learn/damping.hpp"
#include "learn/modal_basis.hpp"
#include "transform/interpolation.hpp"

namespace eofcast::pretrained {
namespace {

constexpr size_t stencil_size = std::tuple_size_v<Stencil>;
constexpr size_t places_at_once = 2 * location_block;

/// The anomalies of an input's training period, at the places of its climate.
struct ObservedInput {
  Space space;
  const Climate& climate;
  ColumnSource anomalies;
  /// Variances are taken around a trailing mean this long.
  size_t span = 0;
};

ColumnSource columns_of(const Matrix<float>& scaled, const std::vector<float>& gain) {
  return {scaled.rows(), scaled.columns(), [&](size_t first, View<float> block) {
            for (size_t row = 0; row < block.rows(); ++row)
              for (size_t i = 0; i < block.columns(); ++i) block(row, i) = scaled(row, first + i) / gain[first + i];
          }};
}

ColumnSource columns_of(const Anomalies& anomalies) {
  return {anomalies.rows(), anomalies.places(),
          [&](size_t first, View<float> block) { anomalies.read(0, first, block); }};
}

ColumnSource target_columns(const TrainingSet& training) {
  const Frame& frame = training.frame;
  return frame.years.empty() ? columns_of(training.anomalies) : columns_of(frame.year_anomalies, frame.gain);
}

Matrix<float> products_with(const ColumnSource& data, const Matrix<float>& patterns) {
  Matrix<float> products(data.rows, patterns.rows());
  for (size_t first = 0; first < data.columns; first += places_at_once) {
    Matrix<float> block(data.rows, std::min(places_at_once, data.columns - first));
    data.fill(first, block);
    linalg::multiply_into(products, block, patterns.view().column_range(first, block.columns()),
                          {.transpose_b = true, .keep = 1});
  }
  return products;
}

/// Leaves the shared modes at the input's places in `patterns`, in the input's own units.
Encoding encode(const SharedModes& modes, const ObservedInput& input, Matrix<float>& patterns) {
  patterns = Interpolation::between(modes.nodes, input.space).apply(modes.patterns);
  std::vector<double> weight = input.space.weight;
  for (size_t place = 0; place < weight.size(); ++place) {
    const bool usable = input.climate.varies(place) && !std::isnan(patterns(0, place));
    const float size = !usable ? 0 : modes.standardised ? std::sqrt(input.climate.variance[place]) : 1;
    weight[place] = usable ? weight[place] / size / size : 0;
    for (size_t mode = 0; mode < modes.size(); ++mode)
      patterns(mode, place) = usable ? size * patterns(mode, place) : 0;
  }
  const auto project = [&](const Matrix<float>& projection) { return products_with(input.anomalies, projection); };
  Encoding encoding = Encoding::fit(modes, patterns, weight, project, input.span);
  for (float& value : patterns.flat()) value *= static_cast<float>(encoding.scale);
  return encoding;
}

/// From the scaled anomalies of a `History` straight to a learner's inputs.
Matrix<float> predictor_encoder(const SharedModes& modes, const TrainingSet& training, size_t index) {
  if (modes.size() == 0) return {};
  const PredictorTransform& transform = training.frame.predictors[index];
  const Input& input = training.task.predictors[index];
  if (transform.climate.size() == 0 || input.known_ahead) return {modes.size(), transform.climate.size()};
  const bool seasonal = !training.frame.years.empty();
  const size_t due = seasonal ? 0 : known_rows(input, training.task.target.series.time, training.rows() - 1).end;
  const Anomalies anomalies(Past(input.series, std::min(due, input.series.time.size())), transform.climate);
  Matrix<float> patterns;
  Matrix<float> encoder =
      encode(modes,
             {input.series.space.subset(transform.climate.climatology.locations()), transform.climate,
              seasonal ? columns_of(transform.years, transform.gain) : columns_of(anomalies)},
             patterns)
          .encoder;
  for (size_t mode = 0; mode < modes.size(); ++mode)
    for (size_t place = 0; place < encoder.columns(); ++place)
      encoder(mode, place) *= input_scale(modes.deviation, mode) / transform.gain[place];
  return encoder;
}

/// The rows at which a forecast could have been made, and most of whose outcomes were observed.
std::vector<size_t> observed_issues(const InputLayout& layout, const TrainingSet& training) {
  constexpr double least_observed = 0.7;
  std::vector<size_t> issues;
  const std::vector<size_t>& seasons = training.years.rows;
  for (const size_t row : seasons)
    if (layout.window == 0 || std::ranges::binary_search(seasons, row - 1)) issues.push_back(row - 1);
  if (!seasons.empty()) return issues;
  const std::vector<size_t> places = spread_over(0, training.frame.places(), 64);
  std::vector<double> seen(training.rows());
  for (size_t row = 0; row < seen.size(); ++row)
    seen[row] = static_cast<double>(
        std::ranges::count_if(places, [&](size_t place) { return training.anomalies.observed(row, place); }));
  std::vector<double> shown = seen;
  std::erase(shown, 0);
  const double usual = std::accumulate(shown.begin(), shown.end(), 0.0) / static_cast<double>(shown.size());
  for (size_t row = training.first_issue(layout.window); row + layout.leads < seen.size(); ++row)
    if (seen[row] > 0 && std::accumulate(&seen[row] + 1, &seen[row] + 1 + layout.leads, 0.0) >=
                             least_observed * usual * static_cast<double>(layout.leads))
      issues.push_back(row);
  return issues;
}

}  // namespace

Bridge Bridge::fit(const Pretraining& pretraining, const TrainingSet& training, bool keep_remainder) {
  const Frame& frame = training.frame;
  const SharedModes& modes = pretraining.modes.front();
  Bridge bridge;
  if (pretraining.dynamics.layout.by_site) {
    bridge.encoders_.emplace_back();
    const auto stride = std::max<size_t>(1, std::lround(spacing_of(modes.nodes) / spacing_of(frame.space)));
    for (const Stencil& stencil : stencils_of(frame.space, stride))
      bridge.stencils_.insert(bridge.stencils_.end(), stencil.begin(), stencil.end());
  } else {
    Space space = frame.space;
    space.weight = frame.weight;
    const Encoding encoding =
        encode(modes, {space, frame.climate, target_columns(training), frame.baseline_span()}, bridge.patterns_);
    bridge.encoders_.push_back(encoding.encoder);
    bridge.fit_way_back(modes, training, encoding.coefficients, keep_remainder);
  }
  for (size_t input = 1; input < pretraining.modes.size(); ++input)
    bridge.encoders_.push_back(predictor_encoder(pretraining.modes[input], training, input - 1));
  return bridge;
}

// Each place is regressed on the coefficients, and shrunk toward the runs' patterns. That adds the detail that the
// runs' grids lack, and moves what they misplace.
void Bridge::fit_way_back(const SharedModes& modes, const TrainingSet& training, const Matrix<float>& coefficients,
                          bool keep_remainder) {
  // The runs' patterns count as this many rows of the record.
  constexpr double prior_rows = 60;
  const size_t span = training.frame.baseline_span();
  const Matrix<float> departures = departures_from_trailing_mean(coefficients, span);
  const auto precise = Matrix<double>::copy_of(departures.view());
  Matrix<double> gram = linalg::gram(precise);
  for (size_t mode = 0; mode < modes.size(); ++mode)
    gram(mode, mode) += prior_rows * std::pow(modes.deviation[mode], 2);
  const auto inverse = Matrix<float>::copy_of(linalg::solve_symmetric(gram, linalg::transposed(precise)).view());
  const ColumnSource anomalies = target_columns(training);
  const auto take_out = [&](const Matrix<float>& explained, size_t first, View<float> block) {
    linalg::multiply_into(block, explained, patterns_.view().column_range(first, block.columns()),
                          {.scale = -1, .keep = 1});
  };
  parallel_blocks(anomalies.columns, location_block, [&](size_t first, size_t count) {
    Matrix<float> block(anomalies.rows, count);
    anomalies.fill(first, block);
    block = departures_from_trailing_mean(block, span);
    take_out(departures, first, block);
    linalg::multiply_into(patterns_.view().column_range(first, count), inverse, block, {.keep = 1});
  });
  if (keep_remainder && training.frame.years.empty())
    remainder_slopes_ =
        fit_damping(training, span, [&](size_t first, View<float> block) { take_out(coefficients, first, block); });
}

Matrix<float> Bridge::channels(View<const float> fields, const Frame& frame, std::span<const size_t> sites) const {
  if (stencils_.empty()) return linalg::multiply(fields, encoders_[0], {.transpose_b = true});
  Matrix<float> result(fields.rows(), sites.size() * stencil_size);
  for (size_t column = 0; column < result.columns(); ++column) {
    const size_t site = sites[column / stencil_size], place = stencils_[site * stencil_size + column % stencil_size];
    const float unit = frame.climate.varies(site) ? 1 / std::sqrt(frame.climate.variance[site]) : 0;
    for (size_t row = 0; row < fields.rows(); ++row) result(row, column) = unit * fields(row, place);
  }
  return result;
}

void Bridge::write_predictors(const std::vector<std::span<const float>>& fields, std::span<float> out) const {
  for (size_t input = 1, column = 0; input < encoders_.size(); ++input) {
    for (size_t mode = 0; mode < encoders_[input].rows(); ++mode) {
      require_intact(input <= fields.size() && fields[input - 1].size() == encoders_[input].columns());
      out[column++] = dot(fields[input - 1], encoders_[input].row(mode));
    }
  }
}

Track Bridge::track(const InputLayout& layout, const TrainingSet& training, bool normal_is_past) const {
  constexpr size_t sampled_sites = 64, rows_at_once = 32;
  const Frame& frame = training.frame;
  const std::vector<size_t>& seasons = training.years.rows;
  const size_t rows = seasons.empty() ? training.rows() : seasons.back() + 1;
  const std::vector<size_t> sites = spread_over(0, layout.by_site ? frame.places() : 0, sampled_sites);
  Track track{.predictors = {rows, layout.predictors()},
              .phases = training.phases,
              .issues = observed_issues(layout, training)};
  for (const size_t site : sites) track.persistence.push_back(frame.climate.persistence[site]);
  track.values = Matrix<float>(rows, track.sites() * layout.channels());
  std::vector<std::span<const float>> fields(frame.predictors.size());
  if (!seasons.empty()) {
    const Matrix<float> coefficients = products_with(target_columns(training), encoders_[0]);
    for (size_t year = 0; year < seasons.size(); ++year) {
      std::ranges::copy(coefficients.row(year), track.values.row(seasons[year]).begin());
      for (size_t i = 0; i < fields.size(); ++i) fields[i] = frame.predictors[i].years.row(year);
      write_predictors(fields, track.predictors.row(seasons[year] - 1));
    }
  }
  parallel_blocks(training.rows(), rows_at_once, [&](size_t first, size_t count) {
    Matrix<float> block(count, frame.places());
    training.anomalies.read(first, 0, block);
    std::ranges::copy(channels(block, frame, sites).flat(), track.values.row(first).begin());
  });
  PredictorRows predictors(frame, training.task, false);
  PredictorValues unused = predictors.blank(1);
  for (size_t row = 0; layout.predictors() > 0 && row < training.rows(); ++row) {
    predictors.read(row, 0, 0, unused);
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = predictors.readers()[i].field();
    write_predictors(fields, track.predictors.row(row));
  }
  track.level = track.baseline = trailing_means(track.values, frame.baseline_span());
  if (frame.has_baseline && !normal_is_past)
    add_scaled(track.level.flat(), -1, trailing_means(track.values, rows).flat());
  return track;
}

Matrix<float> Bridge::departures(const Dynamics& dynamics, const Frame& frame, const History& history,
                                 std::span<const size_t> sites) const {
  const InputLayout& layout = dynamics.layout;
  const size_t rows = std::max<size_t>(layout.window, 1);
  Track track{.values = channels(history.recent.view().row_range(history.recent.rows() - rows, rows), frame, sites),
              .predictors = {rows, layout.predictors()},
              .phases = std::vector(rows, history.phases[0])};
  track.baseline = Matrix<float>(rows, track.values.columns());
  std::ranges::copy(channels({history.baseline.data(), 1, frame.places()}, frame, sites).flat(),
                    track.baseline.row(rows - 1).begin());
  track.level = track.baseline;
  write_predictors(history.predictor_fields, track.predictors.row(rows - 1));
  for (const size_t site : sites) track.persistence.push_back(frame.climate.persistence[site]);
  track.issues = {rows - 1};
  return dynamics.forecast(layout.inputs(examples_of(track, track.sites())));
}

Matrix<float> Bridge::forecast(const Dynamics& dynamics, const Frame& frame, const History& history) const {
  const size_t places = frame.places(), leads = history.leads();
  const bool by_site = dynamics.layout.by_site;
  require_intact(leads <= dynamics.layout.leads &&
                 (by_site ? stencils_.size() == places * stencil_size : patterns_.columns() == places));
  Matrix<float> result(leads, places);
  for (size_t lead = 0; lead < leads; ++lead) std::ranges::copy(history.baseline, result.row(lead).begin());
  if (by_site) {
    parallel_blocks(places, location_block, [&](size_t first, size_t count) {
      const Matrix<float> found = departures(dynamics, frame, history, spread_over(first, first + count, count));
      for (size_t i = 0; i < count; ++i)
        for (size_t lead = 0; lead < leads; ++lead)
          result(lead, first + i) += found(i, lead) * std::sqrt(frame.climate.variance[first + i]);
    });
    return result;
  }
  const Matrix<float> found = departures(dynamics, frame, history, {});
  linalg::multiply_into(result, View<const float>(found.data(), leads, patterns_.rows()), patterns_, {.keep = 1});
  Matrix<float> left(1, places, {history.now().begin(), history.now().end()});
  add_scaled(left.flat(), -1, history.baseline);
  linalg::multiply_into(left, channels(left, frame, {}), patterns_, {.scale = -1, .keep = 1});
  for (size_t lead = 0; lead < std::min(leads, remainder_slopes_.rows()); ++lead)
    add_product(result.row(lead), remainder_slopes_.row(lead), left.flat());
  return result;
}

Archive Bridge::save() const {
  Archive archive;
  put_list(archive, "encoders", encoders_, [](const Matrix<float>& encoder) {
    Archive one;
    one.put("values", encoder);
    return one;
  });
  archive.put("patterns", patterns_);
  archive.put("remainder_slopes", remainder_slopes_);
  archive.put_counts("stencils", stencils_);
  return archive;
}

Bridge Bridge::load(const Archive& archive) {
  Bridge bridge;
  bridge.encoders_ =
      load_list(archive, "encoders", [](const Archive& one) { return one.get<Matrix<float>>("values"); });
  bridge.patterns_ = archive.get<Matrix<float>>("patterns");
  bridge.remainder_slopes_ = archive.get<Matrix<float>>("remainder_slopes");
  bridge.stencils_ = archive.counts("stencils");
  require_intact(!bridge.encoders_.empty() && bridge.encoders_[0].flat().size() == bridge.patterns_.flat().size() &&
                 std::ranges::all_of(bridge.stencils_,
                                     [&](size_t place) { return place * stencil_size < bridge.stencils_.size(); }));
  return bridge;
}

}  // namespace eofcast::pretrained
