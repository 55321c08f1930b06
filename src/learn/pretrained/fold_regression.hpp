#pragma once

#include <optional>
#include <vector>

#include "core/monitor.hpp"
#include "learn/pretrained/tracks.hpp"

namespace eofcast::pretrained {

/// The sums of products that a regression needs.
struct Products {
  /// Term x term, and term x outcome.
  Matrix<double> gram, cross;
  /// Of each outcome.
  std::vector<double> squares;
  double count = 0;

  void add(const Matrix<float>& terms, const Matrix<float>& outcomes);
  Products with(const Products& other, double sign) const;
  /// The squared errors of each outcome.
  std::vector<double> errors(const Matrix<double>& slopes) const;
};

/// A ridge regression whose penalties are chosen by holding out each fold in turn.
class FoldRegression {
 public:
  FoldRegression(const InputLayout& layout, std::vector<Products> folds, Monitor& monitor);

  /// Term x outcome, from all the folds or from all but one.
  Matrix<float> slopes(std::optional<size_t> without = {}) const;
  /// Of one example, over all its outcomes: the mean square, and the mean squared error when held out.
  double variance() const;
  double error() const { return error_; }

 private:
  /// How much more than the leading mode's newest value a term is penalised.
  struct Doubts {
    /// A factor for a slope that follows a condition, and one for each spell further back.
    double condition = 1, age = 1;
    /// A power of how much smaller a mode is.
    double smallness = 0;
  };

  Matrix<double> solve(const Products& products, double penalty, const Doubts& doubts) const;
  /// For each output, over all the leads.
  std::vector<double> held_out_errors(double penalty, const Doubts& doubts, Monitor& monitor) const;
  void choose_doubts(Monitor& monitor);
  void choose_penalties(Monitor& monitor);

  const InputLayout& layout_;
  std::vector<Products> folds_;
  Products all_;
  Doubts doubts_;
  /// For each output, per example.
  std::vector<double> penalties_;
  double error_ = 0;
};

}  // namespace eofcast::pretrained
