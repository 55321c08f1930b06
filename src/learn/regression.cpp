#include "learn/regression.hpp"

#include <algorithm>
#include <array>

#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

constexpr size_t regression_folds = 5;
/// Enough to choose one strength by. It is a prime, so that the sample does not fall into columns of a grid.
constexpr size_t sampled_groups = 31;
/// A hundred or so weights gain nothing from more examples than these: for all sites, and for a group of cells.
constexpr size_t most_shared_examples = 60'000, most_local_examples = 5000;

/// The normal equations of some examples.
struct Moments {
  Matrix<double> gram, cross;

  void add(const Moments& other, double sign) {
    for (size_t i = 0; i < gram.flat().size(); ++i) gram.flat()[i] += sign * other.gram.flat()[i];
    for (size_t i = 0; i < cross.flat().size(); ++i) cross.flat()[i] += sign * other.cross.flat()[i];
  }

  /// Input x output. The penalty on each input is `strength` times its own sum of squares.
  Matrix<double> solve(double strength) const {
    Matrix<double> penalised = gram;
    // The intercept's entry counts the examples. It sets a floor for inputs that hardly vary in these.
    const double floor = 1e-3 * gram(gram.rows() - 1, gram.rows() - 1);
    for (size_t i = 0; i < gram.rows(); ++i) penalised(i, i) += strength * (gram(i, i) + floor);
    return linalg::solve_symmetric(penalised, cross);
  }

  /// The sum of squared errors, less that of predicting zero.
  double excess_error(const Matrix<double>& weights) const {
    const Matrix<double> fitted = linalg::multiply(gram, weights);
    double sum = 0;
    for (size_t i = 0; i < fitted.flat().size(); ++i)
      sum += weights.flat()[i] * (fitted.flat()[i] - 2 * cross.flat()[i]);
    return sum;
  }
};

Moments total_of(const std::vector<Moments>& folds) {
  Moments total = folds.front();
  for (size_t fold = 1; fold < folds.size(); ++fold) total.add(folds[fold], 1);
  return total;
}

/// The excess error on held-out folds, for each strength.
std::vector<double> cross_validate(const std::vector<Moments>& folds, std::span<const double> strengths) {
  const Moments total = total_of(folds);
  std::vector<double> errors(strengths.size());
  for (const Moments& held_out : folds) {
    Moments rest = total;
    rest.add(held_out, -1);
    for (size_t i = 0; i < strengths.size(); ++i) errors[i] += held_out.excess_error(rest.solve(strengths[i]));
  }
  return errors;
}

/// The moments of one fold for each lead. An example counts toward the leads at which it was observed.
std::vector<Moments> moments_by_lead(const ExampleTable& table, const ExampleShape& shape, size_t first, size_t count) {
  const size_t size = shape.input_size() + 1;
  Matrix<double> inputs(count, size), targets(count, shape.output_size());
  for (size_t r = 0; r < count; ++r) {
    const double root = std::sqrt(table.weights[first + r]);
    for (size_t i = 0; i < size; ++i) inputs(r, i) = i + 1 < size ? root * table.inputs(first + r, i) : root;
    for (size_t i = 0; i < targets.columns(); ++i)
      targets(r, i) = std::isnan(table.targets(first + r, i)) ? 0 : root * table.targets(first + r, i);
  }
  const Matrix<double> gram = linalg::gram(inputs), cross = linalg::multiply(inputs, targets, {.transpose_a = true});
  std::vector<Moments> result;
  for (size_t output = 0; output < shape.output_size(); output += shape.outputs_per_lead) {
    Moments moments{gram, Matrix<double>::copy_of(cross.view().column_range(output, shape.outputs_per_lead))};
    std::vector<double> unobserved;
    for (size_t r = 0; r < count; ++r) {
      if (std::isnan(table.targets(first + r, output)))
        unobserved.insert(unobserved.end(), inputs.row(r).begin(), inputs.row(r).end());
    }
    const View<const double> gaps(unobserved.data(), unobserved.size() / size, size);
    moments.add({linalg::gram(gaps), Matrix<double>(size, shape.outputs_per_lead)}, -1);
    result.push_back(std::move(moments));
  }
  return result;
}

/// The moments of a group's errors under the shared regression, in `folds` blocks of time. Its sites take the
/// rows in turn. A target that was not observed counts as no error, so it pulls nowhere but toward the shared weights.
std::vector<Moments> site_moments(const Examples& examples, const Weights& shared, std::span<const size_t> rows,
                                  const std::vector<size_t>& sites, size_t folds) {
  Matrix<float> inputs(rows.size(), shared.columns(), 1.0F), errors(rows.size(), shared.rows());
  for (size_t turn = 0; turn < sites.size(); ++turn)
    for (size_t r = 0; r < rows.size(); ++r)
      if ((r + r / sites.size()) % sites.size() == turn)
        examples.fill(rows[r], sites[turn], inputs.row(r).first(shared.columns() - 1), errors.row(r));
  linalg::multiply_into(errors.view(), inputs, shared, {.transpose_b = true, .scale = -1, .keep = 1});
  for (size_t r = 0; r < rows.size(); ++r) {
    const auto is_gap = [](float error) { return std::isnan(error); };
    if (std::ranges::all_of(errors.row(r), is_gap)) std::ranges::fill(inputs.row(r), 0);
    std::ranges::replace_if(errors.row(r), is_gap, 0.0F);
  }
  std::vector<Moments> result;
  for (size_t fold = 0; fold < folds; ++fold) {
    const size_t first = fold * rows.size() / folds, count = (fold + 1) * rows.size() / folds - first;
    const View<const float> x = inputs.view().row_range(first, count), y = errors.view().row_range(first, count);
    result.push_back({Matrix<double>::copy_of(linalg::gram(x).view()),
                      Matrix<double>::copy_of(linalg::multiply(x, y, {.transpose_a = true}).view())});
  }
  return result;
}

/// The best strength on a sample of sites, or none if the shared regression is better.
std::optional<double> choose_local_strength(const Examples& examples, const Weights& shared,
                                            std::span<const size_t> rows,
                                            const std::vector<std::vector<size_t>>& groups) {
  constexpr std::array strengths{0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0};
  const std::vector<size_t> sites = spread_over(0, groups.size(), sampled_groups);
  Matrix<double> errors(sites.size(), strengths.size());
  parallel_for(sites.size(), [&](size_t i) {
    std::vector<float> input(shared.columns() - 1), target(shared.rows());
    const float weight = examples.fill(rows[0], groups[sites[i]][0], input, target);
    const auto site_errors =
        cross_validate(site_moments(examples, shared, rows, groups[sites[i]], regression_folds), strengths);
    for (size_t k = 0; k < strengths.size(); ++k) errors(i, k) = weight * site_errors[k];
  });
  std::optional<double> best;
  double least = 0;
  for (size_t k = 0; k < strengths.size(); ++k) {
    double error = 0;
    for (size_t i = 0; i < sites.size(); ++i) error += errors(i, k);
    if (error < least) std::tie(least, best) = std::pair(error, strengths[k]);
  }
  return best;
}

}  // namespace

EOFCAST_WIDE void add_prediction(View<const float> weights, std::span<const float> input, float sign,
                                 std::span<float> outputs) {
  // Four outputs at a time share each load of the input, and hide the latency of the sums.
  using Lanes = float __attribute__((vector_size(32), aligned(4), may_alias));
  constexpr size_t lanes = sizeof(Lanes) / sizeof(float), together = 4;
  const size_t size = input.size(), whole = size / lanes * lanes;
  if (whole == 0) {
    for (size_t i = 0; i < outputs.size(); ++i) outputs[i] += sign * (dot(input, weights.row(i)) + weights(i, size));
    return;
  }
  // The last lanes of a row end with its intercept. The inputs among them that the loop has had count as zero.
  Lanes tail = {};
  for (size_t i = whole; i < size; ++i) tail[i + lanes - 1 - size] = input[i];
  tail[lanes - 1] = 1;
  for (size_t first = 0; first < outputs.size(); first += together) {
    const float* rows[together];
    Lanes sums[together];
#pragma GCC unroll 4
    for (size_t k = 0; k < together; ++k) {
      rows[k] = weights.row(std::min(first + k, outputs.size() - 1)).data();
      sums[k] = tail * *reinterpret_cast<const Lanes*>(rows[k] + size + 1 - lanes);
    }
    for (size_t i = 0; i < whole; i += lanes) {
      const Lanes values = *reinterpret_cast<const Lanes*>(&input[i]);
#pragma GCC unroll 4
      for (size_t k = 0; k < together; ++k) sums[k] += values * *reinterpret_cast<const Lanes*>(rows[k] + i);
    }
    // Adding neighbouring lanes twice leaves the two halves of each output's sum four lanes apart.
    const auto add_neighbours = [](const Lanes& a, const Lanes& b, Lanes& sum) {
      sum =
          Lanes{a[0], a[2], b[0], b[2], a[4], a[6], b[4], b[6]} + Lanes{a[1], a[3], b[1], b[3], a[5], a[7], b[5], b[7]};
    };
    Lanes halves[2], totals;
    add_neighbours(sums[0], sums[1], halves[0]);
    add_neighbours(sums[2], sums[3], halves[1]);
    add_neighbours(halves[0], halves[1], totals);
    for (size_t k = 0; k < together && first + k < outputs.size(); ++k)
      outputs[first + k] += sign * (totals[k] + totals[k + 4]);
  }
}

Weights fit_shared_regression(const Examples& examples, const ExampleShape& shape, Random random) {
  constexpr std::array strengths{1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0};
  Weights weights(shape.output_size(), shape.input_size() + 1);
  if (weights.empty()) return weights;
  const ExampleTable table = draw_examples(examples, shape, rows_of(examples), most_shared_examples, random);
  const size_t count = table.rows.size();
  std::vector<std::vector<Moments>> by_fold(regression_folds);
  parallel_for(regression_folds, [&](size_t fold) {
    const size_t first = fold * count / regression_folds;
    by_fold[fold] = moments_by_lead(table, shape, first, (fold + 1) * count / regression_folds - first);
  });
  parallel_for(shape.leads, [&](size_t lead) {
    std::vector<Moments> folds;
    folds.reserve(by_fold.size());
    for (auto& fold : by_fold) folds.push_back(std::move(fold[lead]));
    const std::vector<double> errors = cross_validate(folds, strengths);
    const Matrix<double> solution = total_of(folds).solve(strengths[std::ranges::min_element(errors) - errors.begin()]);
    for (size_t output = 0; output < solution.columns(); ++output)
      for (size_t i = 0; i < solution.rows(); ++i)
        weights(lead * shape.outputs_per_lead + output, i) = static_cast<float>(solution(i, output));
  });
  return weights;
}

Weights fit_local_regressions(const Examples& examples, const ExampleShape& shape, const Weights& shared,
                              const std::vector<std::vector<size_t>>& groups, Monitor& monitor) {
  constexpr size_t most_weights = 100'000'000;
  const size_t all_rows = examples.end_row - examples.first_row;
  if (examples.sites == 1 || all_rows < 2 * shape.input_size() || groups.size() * shared.flat().size() > most_weights)
    return {};
  // On a grid with a long record, every second or third step says nearly as much as all of them.
  const std::vector<size_t> rows = spread_over(examples.first_row, examples.end_row,
                                               examples.sites > Frame::few_places ? most_local_examples : all_rows);
  const std::optional<double> strength = choose_local_strength(examples, shared, rows, groups);
  if (!strength) return {};

  Weights weights(groups.size() * shared.rows(), shared.columns());
  parallel_for(groups.size(), [&](size_t group) {
    monitor.check();
    const Matrix<double> change = site_moments(examples, shared, rows, groups[group], 1).front().solve(*strength);
    for (size_t output = 0; output < shared.rows(); ++output)
      for (size_t i = 0; i < shared.columns(); ++i)
        weights(group * shared.rows() + output, i) = shared(output, i) + static_cast<float>(change(i, output));
  });
  return weights;
}

}  // namespace eofcast
