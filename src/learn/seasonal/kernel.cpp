// Ridge regression in its dual form, on whole fields, on curved functions of them and on time.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/archive_list.hpp"
#include "core/linalg.hpp"
#include "learn/seasonal/features.hpp"
#include "learn/seasonal/gram_modes.hpp"
#include "learn/seasonal/year_model.hpp"

namespace eofcast::seasonal {
namespace {

/// The years over which a slow departure from normal fades.
constexpr double memory_years = 15;
/// Leaving a year out tests only interpolation, where a fading memory does as well as a straight line. Warming
/// carries on, so the line starts with the advantage. In rainfall it is mostly a passing swing, and is not tried.
constexpr double line_prior = 10;
/// Penalties are powers of two, against a mean square of 1 for the predictors.
constexpr int strongest_penalty = 8, weakest_usual_penalty = -1, weakest_penalty = -12;

/// How alike two years are.
struct Kernel {
  /// The weight of each predictor.
  std::vector<double> shares;
  /// Of the predictors under those weights. Only a curved kernel has them.
  GramModes modes;
  /// The weights of nearness in time, which fades, and of a straight line through time, which carries on.
  double trend = 0, line = 0;

  /// Rainfall answers a strong El Niño out of all proportion to a weak one, and La Niña is not its mirror. A bell
  /// around each year and the square of the two leading modes let the regression bend that way.
  std::vector<double> curved(std::span<const double> products) const {
    const std::vector<double> place = modes.locate(products);
    const size_t years = products.size();
    std::vector<double> distance(years), leading(years);
    double leading_variance = 0;
    for (size_t mode = 0; mode < modes.size(); ++mode) {
      const auto series = modes.series.row(mode);
      for (size_t year = 0; year < years; ++year)
        distance[year] += modes.squares[mode] * (place[mode] - series[year]) * (place[mode] - series[year]);
      if (mode >= 2) continue;
      leading_variance += modes.squares[mode] / years;
      for (size_t year = 0; year < years; ++year) leading[year] += modes.squares[mode] * place[mode] * series[year];
    }
    for (size_t year = 0; year < years; ++year)
      distance[year] = 2 * std::exp(-distance[year] / 4) + 0.1 * leading[year] * leading[year] / leading_variance;
    return distance;
  }

  std::vector<double> row(std::span<const double> products, double year, const Frame& frame) const {
    auto result = modes.size() > 0 ? curved(products) : std::vector<double>(products.begin(), products.end());
    const double middle = (frame.years.front() + frame.years.back()) / 2, reach = frame.years.back() - middle;
    for (size_t i = 0; trend > 0 && i < result.size(); ++i) {
      result[i] += trend * std::exp(-std::abs(year - frame.years[i]) / memory_years) +
                   line * (year - middle) * (frame.years[i] - middle) / (reach * reach);
    }
    return result;
  }
};

/// One kernel's regression, averaged over penalties.
struct KernelTerm {
  Kernel kernel;
  GramModes modes;
  /// The share of each mode that the penalties let through, times the term's weight.
  std::vector<double> gains;

  Archive save() const {
    Archive archive;
    archive.put("shares", kernel.shares);
    archive.put_child("predictor_modes", kernel.modes.save());
    archive.put("trend", kernel.trend);
    archive.put("line", kernel.line);
    archive.put_child("modes", modes.save());
    archive.put("gains", gains);
    return archive;
  }

  static KernelTerm load(const Archive& archive) {
    KernelTerm term{{archive.get<std::vector<double>>("shares"), GramModes::load(archive.child("predictor_modes")),
                     archive.get<double>("trend"), archive.get<double>("line")},
                    GramModes::load(archive.child("modes")),
                    archive.get<std::vector<double>>("gains")};
    require_intact(term.gains.size() == term.modes.size());
    return term;
  }
};

class KernelRegression final : public YearModel {
 public:
  explicit KernelRegression(std::vector<KernelTerm> terms) : terms_(std::move(terms)) {}

  std::vector<double> predict(const Frame& frame, const History& history) const override {
    std::vector<double> weights(frame.years.size());
    const Matrix<double> all_products = products_with_years(frame, history);
    for (const KernelTerm& term : terms_) {
      const auto products = mixed_products(all_products, term.kernel.shares);
      const auto place = term.modes.locate(term.kernel.row(products, history.year, frame));
      for (size_t mode = 0; mode < place.size(); ++mode)
        for (size_t year = 0; year < weights.size(); ++year)
          weights[year] += term.gains[mode] * place[mode] * term.modes.series(mode, year);
    }
    return weighted_years(frame, weights);
  }

  std::string description() const override {
    const auto any = [&](auto has) {
      return std::ranges::any_of(terms_, [&](const KernelTerm& term) { return has(term.kernel); });
    };
    if (any([](const Kernel& kernel) { return kernel.modes.size() > 0; }))
      return "a ridge regression that can bend and drift";
    return any([](const Kernel& kernel) { return kernel.trend > 0; }) ? "a mean that favours recent years"
                                                                      : "a ridge regression on whole fields";
  }

  Archive save() const override {
    Archive archive;
    put_list(archive, "terms", terms_, &KernelTerm::save);
    return archive;
  }

 private:
  std::vector<KernelTerm> terms_;
};

std::vector<Kernel> flexible_kernels(const TrainingSet& training) {
  const std::vector<double> together = training.years.shares;
  std::vector<std::vector<double>> mixtures = {together};
  // Each predictor alone too, in case the others are only noise.
  for (size_t p = 0; p < together.size(); ++p)
    if (together[p] > 0 && together[p] < 1) mixtures.emplace_back(together.size())[p] = 1;
  std::vector<Kernel> kernels;
  for (const auto& shares : mixtures)
    for (const GramModes& modes : {GramModes(), GramModes::fit(training.years.mixed(shares))})
      for (const auto& [trend, line] :
           {std::pair(0.0, 0.0), std::pair(0.3, 0.0), std::pair(1.5, 0.0), std::pair(0.1, 1.0)})
        kernels.push_back({shares, modes, trend, line});
  return kernels;
}

KernelTerm term_of(Kernel kernel, const TrainingSet& training) {
  Matrix<double> gram = training.years.mixed(kernel.shares);
  for (size_t year = 0; year < gram.rows(); ++year)
    std::ranges::copy(kernel.row(gram.row(year), training.frame.years[year], training.frame), gram.row(year).begin());
  KernelTerm term{std::move(kernel), GramModes::fit(std::move(gram))};
  term.gains.resize(term.modes.size());
  return term;
}

double gain(double squares, double penalty) { return squares / (squares + penalty); }

/// Leaving a year out divides its residual by one minus its leverage, so no refit is needed.
double leave_one_out_error(const GramModes& modes, double penalty, const Matrix<double>& target_gram) {
  const size_t years = target_gram.rows();
  Matrix<double> residual(years, years, -1.0 / years), passed = modes.series;
  for (size_t year = 0; year < years; ++year) residual(year, year) += 1;
  for (size_t mode = 0; mode < modes.size(); ++mode)
    for (double& value : passed.row(mode)) value *= gain(modes.squares[mode], penalty);
  if (modes.size() > 0)
    linalg::multiply_into(residual, passed, modes.series, {.transpose_a = true, .scale = -1, .keep = 1});
  const Matrix<double> product = linalg::multiply(residual, target_gram);
  double error = 0;
  for (size_t year = 0; year < years; ++year) {
    const auto row = residual.row(year);
    error += std::inner_product(row.begin(), row.end(), product.row(year).begin(), 0.0) / (row[year] * row[year]);
  }
  return error;
}

/// Every pair of a term and a penalty that was tried.
struct Candidates {
  std::vector<size_t> terms;
  std::vector<double> penalties, errors;

  void add(size_t term, double penalty, double error) {
    terms.push_back(term);
    penalties.push_back(penalty);
    errors.push_back(error);
  }
};

void try_penalties(const std::vector<KernelTerm>& terms, size_t index, const TrainingSet& training,
                   Candidates& trials) {
  const auto error_at = [&](double penalty) {
    return leave_one_out_error(terms[index].modes, penalty, training.years.target);
  };
  trials.add(index, HUGE_VAL, error_at(HUGE_VAL));
  for (int power = strongest_penalty; power >= weakest_penalty; --power) {
    const double penalty = std::ldexp(1.0, power), error = error_at(penalty);
    // The weakest penalties all give much the same fit, and would outvote the others.
    if (power < weakest_usual_penalty && error > 0.98 * trials.errors.back()) break;
    trials.add(index, penalty, error);
  }
}

Exhibit penalty_exhibit(const Candidates& trials) {
  Curve curve{.name = "ridge"};
  for (size_t i = trials.errors.size() - 1; i > 0; --i) {
    curve.x.push_back(std::log2(trials.penalties[i]));
    curve.y.push_back(trials.errors[0] > 0 ? std::sqrt(std::max(trials.errors[i], 0.0) / trials.errors[0]) : 1);
  }
  return {
      "Ridge penalty",
      "The error on each training year when it is left out, as a share of climatology's. The forecast averages over "
      "penalties, with most weight on those of least error.",
      Chart{"Penalty, as a power of two", "RMSE relative to climatology", {std::move(curve)}}};
}

ModelPointer fit_kernels(std::vector<Kernel> kernels, const TrainingSet& training, std::vector<Exhibit>* exhibits) {
  std::vector<KernelTerm> terms;
  Candidates trials;
  for (Kernel& kernel : kernels) {
    if (kernel.line > 0 && training.years.is_amount) continue;
    training.monitor.check();
    terms.push_back(term_of(std::move(kernel), training));
    try_penalties(terms, terms.size() - 1, training, trials);
  }
  std::vector<double> priors(trials.terms.size());
  std::ranges::transform(trials.terms, priors.begin(),
                         [&](size_t i) { return terms[i].kernel.line > 0 ? line_prior : 1; });
  const auto weights = training.years.plausibility(trials.errors, priors);
  for (size_t i = 0; i < weights.size(); ++i) {
    KernelTerm& term = terms[trials.terms[i]];
    for (size_t mode = 0; mode < term.gains.size(); ++mode)
      term.gains[mode] += weights[i] * gain(term.modes.squares[mode], trials.penalties[i]);
  }
  if (exhibits) exhibits->push_back(penalty_exhibit(trials));
  return std::make_shared<KernelRegression>(std::move(terms));
}

}  // namespace

ModelPointer fit_dual_ridge(const Learner& learner, const TrainingSet& training) {
  show_correlations(learner, training);
  return fit_kernels({{training.years.shares}}, training, learner.exhibits);
}

ModelPointer fit_kernel(const Learner& /*learner*/, const TrainingSet& training) {
  return fit_kernels(flexible_kernels(training), training, nullptr);
}

ModelPointer fit_trend(const Learner& /*learner*/, const TrainingSet& training) {
  const std::vector<double> none(training.years.shares.size());
  return fit_kernels({{.shares = none, .trend = 1}, {.shares = none, .trend = 0.3, .line = 1}}, training, nullptr);
}

ModelPointer load_kernel(const Archive& archive) {
  return std::make_shared<KernelRegression>(load_list(archive, "terms", KernelTerm::load));
}

}  // namespace eofcast::seasonal
