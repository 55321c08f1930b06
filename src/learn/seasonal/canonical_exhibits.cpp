#include "learn/seasonal/canonical_exhibits.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace eofcast::seasonal {
namespace {

/// The correlation of each place's anomalies, as year x place, with each series.
Maps loadings_of(const Matrix<double>& series, const Matrix<float>& years, Space space,
                 const std::vector<std::string>& names) {
  Maps maps{std::move(space), "correlation", names, {series.rows(), years.columns()}, true};
  for (size_t pair = 0; pair < series.rows(); ++pair) {
    for (size_t place = 0; place < years.columns(); ++place) {
      double product = 0, squares = 0;
      for (size_t year = 0; year < years.rows(); ++year) {
        product += series(pair, year) * years(year, place);
        squares += double{years(year, place)} * years(year, place);
      }
      maps.frames(pair, place) = static_cast<float>(product / std::sqrt(squares));
    }
  }
  return maps;
}

}  // namespace

std::vector<Exhibit> canonical_exhibits(const TrainingSet& training, const Matrix<double>& predictor_series,
                                        const Matrix<double>& target_series) {
  const Frame& frame = training.frame;
  const auto curve = [&](const char* name, std::span<const double> series) {
    Curve result{name, frame.years, {series.begin(), series.end()}};
    for (double& value : result.y) value *= std::sqrt(static_cast<double>(series.size()));
    return result;
  };
  ChartSet charts;
  for (size_t pair = 0; pair < predictor_series.rows(); ++pair) {
    const std::span<const double> given = predictor_series.row(pair), wanted = target_series.row(pair);
    charts.names.push_back(fmt::format("Pair {} (r = {:.2f})", pair + 1,
                                       std::inner_product(given.begin(), given.end(), wanted.begin(), 0.0)));
    charts.charts.push_back({"Year", "Standard deviations", {curve("Predictors", given), curve("Target", wanted)}});
  }
  const std::string caption =
      "The correlation of each place with its own side's canonical series, for the mode counts with the most weight. "
      "The sign of a pair is arbitrary.";
  std::vector<Exhibit> exhibits;
  for (size_t i = 0; i < frame.predictors.size(); ++i) {
    const Input& input = training.task.predictors[i];
    const PredictorTransform& own = frame.predictors[i];
    if (own.years.empty()) continue;
    exhibits.push_back({"CCA loadings of " + input.label, caption,
                        loadings_of(predictor_series, own.years,
                                    input.series.space.subset(own.climate.climatology.locations()), charts.names)});
  }
  exhibits.push_back({"CCA loadings of the target", caption,
                      loadings_of(target_series, frame.year_anomalies, frame.space, charts.names)});
  exhibits.push_back(
      {"Canonical series", "Over the training years, so their correlation overstates the skill.", std::move(charts)});
  return exhibits;
}

}  // namespace eofcast::seasonal
