#include "learn/seasonal/stepwise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/error.hpp"
#include "core/linalg.hpp"
#include "core/statistics.hpp"

namespace eofcast::seasonal {
namespace {

/// What is left of a sum of squares, below this share of it, is rounding.
constexpr double rounding = 1e-10;

/// Centred sums of products, with the output last. Sweeping an input moves it into the equation, or out again.
class Sweeps {
 public:
  explicit Sweeps(const Sample& sample) : output_(sample.inputs.columns()), years_(sample.years()), inside_(output_) {
    Matrix<double> table(years_, output_ + 1);
    means_.resize(output_ + 1);
    for (size_t year = 0; year < years_; ++year) {
      std::ranges::copy(sample.inputs.row(year), table.row(year).begin());
      table(year, output_) = sample.outputs[year];
      for (size_t c = 0; c <= output_; ++c) means_[c] += table(year, c) / years_;
    }
    for (size_t year = 0; year < years_; ++year)
      for (size_t c = 0; c <= output_; ++c) table(year, c) -= means_[c];
    sums_ = original_ = linalg::gram(table);
  }

  /// The outside input that would lower the residual most, or the inside one whose loss would raise it least.
  std::optional<Move> best_move(bool entering) const {
    const double freedom = years_ - 1.0 - std::ranges::count(inside_, true) - entering;
    const double residual = sums_(output_, output_), floor = rounding * original_(output_, output_);
    if (freedom < 1 || (entering && residual <= floor)) return std::nullopt;
    std::optional<Move> best;
    for (size_t i = 0; i < output_; ++i) {
      if (inside_[i] == entering || (entering && sums_(i, i) <= rounding * original_(i, i))) continue;
      const double change = sums_(i, output_) * sums_(i, output_) / sums_(i, i);
      const double statistic = change * freedom / std::max(entering ? residual - change : residual, floor);
      if (!best || (entering ? statistic > best->statistic : statistic < best->statistic))
        best = {i, entering, statistic};
    }
    if (best) best->probability = f_test_probability(best->statistic, freedom);
    return best;
  }

  void sweep(size_t input) {
    const double pivot = sums_(input, input);
    for (double& value : sums_.row(input)) value /= pivot;
    for (size_t r = 0; r <= output_; ++r) {
      if (r == input) continue;
      const double factor = sums_(r, input);
      for (size_t c = 0; c <= output_; ++c) sums_(r, c) -= factor * sums_(input, c);
      sums_(r, input) = -factor / pivot;
    }
    sums_(input, input) = 1 / pivot;
    inside_[input] = !inside_[input];
  }

  StepwiseFit equation(std::vector<Move> moves) const {
    StepwiseFit fit{means_[output_], std::vector<double>(output_), std::move(moves)};
    for (size_t i = 0; i < output_; ++i) {
      if (inside_[i]) fit.slopes[i] = sums_(i, output_);
      fit.intercept -= fit.slopes[i] * means_[i];
    }
    return fit;
  }

 private:
  size_t output_, years_;
  std::vector<bool> inside_;
  std::vector<double> means_;
  Matrix<double> sums_, original_;
};

class Linear final : public Regressor {
 public:
  Linear(double intercept, std::vector<double> slopes) : intercept_(intercept), slopes_(std::move(slopes)) {}

  double predict(std::span<const double> inputs) const override {
    require_intact(inputs.size() == slopes_.size());
    return std::inner_product(inputs.begin(), inputs.end(), slopes_.begin(), intercept_);
  }

  Archive save() const override {
    Archive archive;
    archive.put("intercept", intercept_);
    archive.put("slopes", slopes_);
    return archive;
  }

 private:
  double intercept_;
  std::vector<double> slopes_;
};

Exhibit equation_exhibit(const StepwiseFit& fit, const std::string& name) {
  const std::string title = "Stepwise equation for " + name;
  if (fit.moves.empty()) return {title, "No input passed the F test, so the forecast is climatology."};
  std::string equation = fmt::format("y = {:.3f}", std::abs(fit.intercept) < 5e-4 ? 0 : fit.intercept);
  for (size_t i = 0; i < fit.slopes.size(); ++i)
    if (fit.slopes[i] != 0)
      equation += fmt::format(" {} {:.3f} x{}", fit.slopes[i] < 0 ? '-' : '+', std::abs(fit.slopes[i]), i + 1);
  Table table{.header = {"Input", "Move", "F", "Probability"}};
  for (const Move& move : fit.moves)
    table.rows.push_back(
        {fmt::format("x{}", move.input + 1), move.entered ? "entered" : "left", move.statistic, move.probability});
  return {title,
          equation +
              ", in standard deviations. The probabilities ignore the screening before them, and so overstate the "
              "evidence.",
          std::move(table)};
}

}  // namespace

StepwiseFit stepwise_regression(const Sample& sample, double enter, double leave) {
  Sweeps sweeps(sample);
  std::vector<Move> moves;
  // Equal levels could let rounding move one input in and out for ever.
  while (moves.size() < 10 * sample.inputs.columns()) {
    std::optional<Move> move = sweeps.best_move(false);
    if (!move || move->probability <= leave) move = sweeps.best_move(true);
    if (!move || (move->entered && move->probability >= enter)) break;
    sweeps.sweep(move->input);
    moves.push_back(*move);
  }
  return sweeps.equation(std::move(moves));
}

RegressorPointer fit_stepwise(const Sample& sample, const FitContext& context) {
  StepwiseFit fit = stepwise_regression(sample, context.seasonal.enter, context.seasonal.leave);
  if (context.exhibits) context.exhibits->push_back(equation_exhibit(fit, sample.name));
  return std::make_shared<Linear>(fit.intercept, std::move(fit.slopes));
}

RegressorPointer load_stepwise(const Archive& archive) {
  return std::make_shared<Linear>(archive.get<double>("intercept"), archive.get<std::vector<double>>("slopes"));
}

}  // namespace eofcast::seasonal
