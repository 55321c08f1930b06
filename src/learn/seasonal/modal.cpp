// Principal component regression and canonical correlation analysis.
#include <fmt/core.h>
#include <algorithm>
#include <numeric>

#include "core/linalg.hpp"
#include "learn/seasonal/canonical_exhibits.hpp"
#include "learn/seasonal/features.hpp"
#include "learn/seasonal/gram_modes.hpp"
#include "learn/seasonal/year_model.hpp"

namespace eofcast::seasonal {
namespace {

constexpr size_t most_predictor_modes = 8, most_target_modes = 5, counting_folds = 8;
constexpr size_t every = static_cast<size_t>(-1);

/// Regression on principal components is the case that keeps every mode of the target and every pair.
struct Counts {
  size_t predictor = 0, target = every, pairs = every;
};

class Modal final : public YearModel {
 public:
  Modal(std::vector<double> shares, GramModes modes, Matrix<double> weights)
      : shares_(std::move(shares)), modes_(std::move(modes)), weights_(std::move(weights)) {}

  std::vector<double> predict(const Frame& frame, const History& history) const override {
    if (weights_.empty()) return std::vector<double>(frame.places());
    require_intact(weights_.rows() == frame.years.size());
    return weighted_years(frame,
                          times(weights_, modes_.locate(mixed_products(products_with_years(frame, history), shares_))));
  }

  std::string description() const override { return "a regression between the modes of the predictors and the target"; }

  Archive save() const override {
    Archive archive;
    archive.put("shares", shares_);
    archive.put_child("modes", modes_.save());
    archive.put("weights", weights_);
    return archive;
  }

 private:
  std::vector<double> shares_;
  GramModes modes_;
  /// Training year x predictor mode.
  Matrix<double> weights_;
};

/// The modes of both sides, and the correlations between them.
struct CanonicalModes {
  CanonicalModes(Matrix<double> predictor_gram, Matrix<double> target_gram)
      : predictor(GramModes::fit(std::move(predictor_gram))),
        target(GramModes::fit(std::move(target_gram))),
        correlations(linalg::multiply(target.series, predictor.series, {.transpose_b = true})) {}

  /// Target mode x predictor mode. The singular vectors of the correlations are the canonical pairs.
  Matrix<double> slopes(const Counts& counts) const {
    const size_t rows = std::min(counts.target, target.size()), columns = std::min(counts.predictor, predictor.size());
    if (rows == 0 || columns == 0) return {};
    auto kept = Matrix<double>::copy_of(correlations.view().row_range(0, rows).column_range(0, columns));
    if (counts.pairs >= std::min(rows, columns)) return kept;
    linalg::Singular pairs = linalg::svd(std::move(kept));
    for (size_t pair = 0; pair < pairs.values.size(); ++pair)
      for (double& value : pairs.right.row(pair)) value *= pair < counts.pairs ? pairs.values[pair] : 0;
    return linalg::multiply(pairs.left, pairs.right);
  }

  GramModes predictor, target;
  Matrix<double> correlations;
};

std::vector<size_t> choices(std::optional<int> given, size_t least, size_t most) {
  if (given) return {static_cast<size_t>(*given)};
  std::vector<size_t> counts;
  for (size_t count = least; count <= most; ++count) counts.push_back(count);
  return counts;
}

/// The count of predictor modes that `model.modes` or `model.ric` asks for, if either does.
std::optional<int> given_modes(const ModelSettings& settings, const GramModes& modes) {
  if (settings.modes || !settings.ric) return settings.modes;
  double wanted = *settings.ric * std::accumulate(modes.squares.begin(), modes.squares.end(), 0.0);
  size_t count = 0;
  while (count < modes.size() && wanted > 0) wanted -= modes.squares[count++];
  return static_cast<int>(count);
}

struct Alternatives {
  std::vector<Counts> counts;
  /// Each count of predictor modes has the same prior in all.
  std::vector<double> priors;
};

Alternatives alternatives(bool canonical, const CanonicalModes& pairing, size_t years, const Learner& learner) {
  const size_t most_predictor = std::min({most_predictor_modes, years / 3, pairing.predictor.size()});
  const size_t most_target = std::clamp<size_t>(pairing.target.size(), 1, most_target_modes);
  Alternatives result;
  for (const size_t predictor : choices(given_modes(learner.settings, pairing.predictor), 0, most_predictor)) {
    const size_t before = result.counts.size();
    if (!canonical || predictor == 0) {
      result.counts.push_back({predictor});
    } else {
      for (const size_t target : choices(learner.seasonal.target_modes, 1, most_target))
        for (const size_t pairs : choices(learner.seasonal.canonical_modes, 1, std::min(predictor, target)))
          result.counts.push_back({predictor, target, std::min({pairs, predictor, target})});
    }
    result.priors.resize(result.counts.size(), 1.0 / (result.counts.size() - before));
  }
  return result;
}

Matrix<double> entries(const Matrix<double>& gram, const std::vector<size_t>& rows,
                       const std::vector<size_t>& columns) {
  Matrix<double> part(rows.size(), columns.size());
  for (size_t r = 0; r < rows.size(); ++r)
    for (size_t c = 0; c < columns.size(); ++c) part(r, c) = gram(rows[r], columns[c]);
  return part;
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

/// The squared error of each alternative on years that shaped neither the modes nor the slopes.
std::vector<double> validated_errors(const Matrix<double>& predictor_gram, const Matrix<double>& target_gram,
                                     const std::vector<Counts>& counts) {
  std::vector<double> errors(counts.size());
  const size_t years = target_gram.rows(), folds = std::min(counting_folds, years);
  for (size_t fold = 0; fold < folds; ++fold) {
    std::vector<size_t> kept, held;
    for (size_t year = 0; year < years; ++year) (year % folds == fold ? held : kept).push_back(year);
    const CanonicalModes pairing(entries(predictor_gram, kept, kept), entries(target_gram, kept, kept));
    std::vector<Matrix<double>> slopes(counts.size());
    std::ranges::transform(counts, slopes.begin(), [&](const Counts& each) { return pairing.slopes(each); });
    for (const size_t year : held) {
      const Matrix<double> products = entries(target_gram, {year}, kept);
      const auto given = pairing.predictor.locate(entries(predictor_gram, {year}, kept).flat());
      const auto observed = pairing.target.locate(products.flat());
      const double anomaly = target_gram(year, year) - 2 * mean_of(products.flat()) + mean_of(pairing.target.centre);
      for (size_t i = 0; i < counts.size(); ++i) {
        const auto predicted = times(slopes[i], std::span(given).first(slopes[i].columns()));
        errors[i] += anomaly;
        for (size_t mode = 0; mode < predicted.size(); ++mode)
          errors[i] += pairing.target.squares[mode] * predicted[mode] * (predicted[mode] - 2 * observed[mode]);
      }
    }
  }
  return errors;
}

Exhibit counts_exhibit(bool canonical, const std::vector<Counts>& counts, const std::vector<double>& weights,
                       const CanonicalModes& pairing) {
  std::vector<size_t> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return weights[i]; });
  Table table{.header = {"Weight", "Predictor modes"}};
  if (canonical) table.header.insert(table.header.end(), {"Target modes", "Canonical pairs", "Canonical correlations"});
  for (const size_t i : std::span(order).first(std::min<size_t>(order.size(), 5))) {
    const Matrix<double> slopes = pairing.slopes(counts[i]);
    auto& row = table.rows.emplace_back(std::vector<Table::Cell>{weights[i], std::to_string(slopes.columns())});
    if (!canonical) continue;
    std::vector<double> correlations = linalg::svd(slopes).values;
    correlations.resize(std::min(correlations.size(), counts[i].pairs));
    std::string listed;
    for (const double correlation : correlations)
      listed += fmt::format("{}{:.2f}", listed.empty() ? "" : ", ", correlation);
    row.insert(row.end(), {std::to_string(slopes.rows()), std::to_string(correlations.size()), listed});
  }
  return {canonical ? "Canonical correlation analysis" : "Principal component regression",
          "The mode counts with the most weight. Counts that the recipe leaves open are weighted by cross-validation "
          "within the training years; no modes means climatology.",
          std::move(table)};
}

/// Those of the weightiest counts that have any pair.
std::vector<Exhibit> pair_exhibits(const std::vector<Counts>& counts, std::vector<double> weights,
                                   const CanonicalModes& pairing, const TrainingSet& training) {
  for (size_t i = 0; i < counts.size(); ++i) weights[i] = counts[i].predictor > 0 ? weights[i] : -1;
  const Counts& best = counts[std::ranges::max_element(weights) - weights.begin()];
  const Matrix<double> slopes = pairing.slopes(best);
  if (slopes.empty()) return {};
  const linalg::Singular pairs = linalg::svd(slopes);
  const size_t kept = std::min(best.pairs, pairs.values.size());
  return canonical_exhibits(
      training,
      linalg::multiply(pairs.right.view().row_range(0, kept),
                       pairing.predictor.series.view().row_range(0, slopes.columns())),
      linalg::multiply(pairs.left.view().column_range(0, kept),
                       pairing.target.series.view().row_range(0, slopes.rows()), {.transpose_a = true}));
}

ModelPointer fit_modal(bool canonical, const Learner& learner, const TrainingSet& training) {
  show_correlations(learner, training);
  std::vector<double> shares = training.years.shares;
  const Matrix<double> gram = training.years.mixed(shares);
  CanonicalModes pairing(gram, training.years.target);
  const auto [counts, priors] = alternatives(canonical, pairing, training.years.size(), learner);
  const std::vector<double> weights =
      counts.size() == 1 ? priors
                         : training.years.plausibility(validated_errors(gram, training.years.target, counts), priors);
  if (learner.exhibits) learner.exhibits->push_back(counts_exhibit(canonical, counts, weights, pairing));
  if (learner.exhibits && canonical)
    std::ranges::move(pair_exhibits(counts, weights, pairing, training), std::back_inserter(*learner.exhibits));

  Matrix<double> mean_slopes(pairing.target.size(), pairing.predictor.size()), year_weights;
  for (size_t i = 0; i < counts.size(); ++i) {
    const Matrix<double> slopes = pairing.slopes(counts[i]);
    for (size_t r = 0; r < slopes.rows(); ++r)
      for (size_t c = 0; c < slopes.columns(); ++c) mean_slopes(r, c) += weights[i] * slopes(r, c);
  }
  if (!mean_slopes.empty()) year_weights = linalg::multiply(pairing.target.series, mean_slopes, {.transpose_a = true});
  return std::make_shared<Modal>(std::move(shares), std::move(pairing.predictor), std::move(year_weights));
}

}  // namespace

ModelPointer fit_pcr(const Learner& learner, const TrainingSet& training) {
  return fit_modal(false, learner, training);
}
ModelPointer fit_cca(const Learner& learner, const TrainingSet& training) { return fit_modal(true, learner, training); }

ModelPointer load_modal(const Archive& archive) {
  return std::make_shared<Modal>(archive.get<std::vector<double>>("shares"), GramModes::load(archive.child("modes")),
                                 archive.get<Matrix<double>>("weights"));
}

}  // namespace eofcast::seasonal
