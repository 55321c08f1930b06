#include "learn/pretrained/shared_modes.hpp"

#include <algorithm>
#include <numeric>

#include "core/linalg.hpp"
#include "core/vector_math.hpp"
#include "learn/modal_basis.hpp"
#include "transform/pod.hpp"

namespace eofcast::pretrained {
namespace {

/// The modes are settled long before this many runs have had their say.
constexpr size_t runs_for_modes = 128;

/// Appends a few maps that have the covariance of a run's anomalies, scaled to a total variance of its length.
void add_covariance(const ReducedRecord& record, double trailing_years, std::vector<float>& maps) {
  const Matrix<float> departures =
      departures_from_trailing_mean(record.coefficients, rows_in(trailing_years, record.time));
  linalg::Spectrum spectrum = linalg::eigen_symmetric(linalg::gram(Matrix<double>::copy_of(departures.view())));
  const double total = std::accumulate(spectrum.values.begin(), spectrum.values.end(), 0.0);
  for (size_t i = 0; i < spectrum.values.size(); ++i) {
    const double length = std::sqrt(std::max(spectrum.values[i], 0.0) / total * static_cast<double>(departures.rows()));
    for (double& value : spectrum.vectors.row(i)) value *= total > 0 ? length : 0;
  }
  const Matrix<float> own = linalg::multiply(Matrix<float>::copy_of(spectrum.vectors.view()), record.patterns);
  maps.insert(maps.end(), own.flat().begin(), own.flat().end());
}

}  // namespace

SharedModes SharedModes::fit(const Simulations& simulations, const Options& options) {
  const Counterpart& counterpart = simulations.counterparts[options.input];
  SharedModes modes{counterpart.nodes, counterpart.standardised, counterpart.timing, counterpart.quantity};
  std::vector<const ReducedRecord*> records;
  for (const SimulatedRun& run : simulations.runs)
    if (!run.records[options.input].coefficients.empty()) records.push_back(&run.records[options.input]);
  if (records.empty()) return modes;

  std::vector<float> maps;
  std::vector<double> weight(modes.nodes.size());
  for (const size_t pick : spread_over(0, records.size(), runs_for_modes)) {
    add_covariance(*records[pick], options.trailing_years, maps);
    for (size_t node = 0; node < weight.size(); ++node) weight[node] += records[pick]->weight[node];
  }
  const Pod pod =
      Pod::fit({maps.data(), maps.size() / weight.size(), weight.size()}, weight, {options.most, options.ric});
  const std::vector<double>& values = pod.singular_values();
  const double total = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  for (const double value : values) modes.deviation.push_back(static_cast<float>(value / total));
  modes.patterns = pod.modes();
  for (size_t mode = 0; mode < modes.size(); ++mode)
    for (size_t node = 0; node < weight.size(); ++node)
      if (weight[node] == 0) modes.patterns(mode, node) = missing_value;
  return modes;
}

Archive SharedModes::save() const {
  Archive archive;
  archive.put_child("nodes", nodes.save());
  archive.put_flag("standardised", standardised);
  archive.put("timing", timing);
  archive.put("quantity", quantity);
  archive.put("patterns", patterns);
  archive.put("deviation", deviation);
  return archive;
}

SharedModes SharedModes::load(const Archive& archive) {
  SharedModes modes{Space::load(archive.child("nodes")),    archive.flag("standardised"),
                    archive.get<std::string>("timing"),     archive.get<std::string>("quantity"),
                    archive.get<Matrix<float>>("patterns"), archive.get<std::vector<float>>("deviation")};
  require_intact(modes.patterns.flat().size() == modes.size() * modes.nodes.size());
  return modes;
}

// The modes are first turned into those of the area that the record covers, each with a variance of 1 in the runs. The
// record's own variances in those give its scale and a Wiener filter, and the way back gives the expected coefficients.
Encoding Encoding::fit(const SharedModes& modes, const Matrix<float>& patterns, const std::vector<double>& weight,
                       const Projector& project, size_t span) {
  // Below this share of the first mode's variance, the area shows nothing of a mode.
  constexpr double least_variance = 1e-5;
  // A record's variance in a mode exceeds the runs' by this much through chance and honest difference.
  constexpr double usual_excess = 1.4;
  const size_t count = modes.size(), places = weight.size();
  Matrix<double> sized(count, places), weighted(count, places);
  for (size_t mode = 0; mode < count; ++mode) {
    for (size_t place = 0; place < places; ++place) {
      sized(mode, place) = std::isnan(patterns(mode, place)) ? 0 : modes.deviation[mode] * patterns(mode, place);
      weighted(mode, place) = weight[place] * sized(mode, place);
    }
  }
  const linalg::Spectrum regional = linalg::eigen_symmetric(linalg::multiply(weighted, sized, {.transpose_b = true}));
  Matrix<double> turn = regional.vectors;
  for (size_t i = 0; i < count; ++i)
    for (double& value : turn.row(i))
      value = regional.values[i] > least_variance * regional.values[0] ? value / regional.values[i] : 0;
  const auto projection = Matrix<float>::copy_of(linalg::multiply(turn, weighted).view());

  const Matrix<float> products = project(projection), departures = departures_from_trailing_mean(products, span);
  std::vector<double> variance(count);
  for (size_t row = 0; row < departures.rows(); ++row)
    for (size_t i = 0; i < count; ++i)
      variance[i] += std::pow(departures(row, i), 2) / static_cast<double>(departures.rows());
  const double usual = std::inner_product(variance.begin(), variance.end(), regional.values.begin(), 0.0) /
                       std::accumulate(regional.values.begin(), regional.values.end(), 0.0);
  Encoding encoding{.scale = usual > 0 ? std::sqrt(usual) : 0};
  Matrix<float> back(count, count);
  for (size_t i = 0; encoding.scale > 0 && i < count; ++i) {
    const double gain = usual_excess * usual / std::max(variance[i], usual_excess * usual) / encoding.scale;
    for (size_t mode = 0; mode < count; ++mode)
      back(mode, i) = static_cast<float>(modes.deviation[mode] * regional.vectors(i, mode) * gain);
  }
  encoding.encoder = linalg::multiply(back, projection);
  encoding.coefficients = linalg::multiply(products, back, {.transpose_b = true});
  return encoding;
}

Encoding Encoding::of_run(const SharedModes& modes, const ReducedRecord& record, double trailing_years) {
  const auto project = [&](const Matrix<float>& projection) {
    return linalg::multiply(record.coefficients, linalg::multiply(record.patterns, projection, {.transpose_b = true}));
  };
  return fit(modes, modes.patterns, record.weight, project, rows_in(trailing_years, record.time));
}

}  // namespace eofcast::pretrained
