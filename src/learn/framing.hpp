#pragma once

#include "learn/design.hpp"
#include "transform/scaler.hpp"

namespace eofcast {

/// Some cases, stored.
struct CaseTable {
  Matrix<float> inputs, targets;
  std::vector<float> weights;
  /// The row of issue of each, ascending.
  std::vector<size_t> rows;
};

/// Every case at some rows, or a random draw of `most` if there are more.
CaseTable draw_cases(const Cases& cases, const Shape& shape, std::span<const size_t> rows, size_t most, Random random);

/// Every row of issue of some cases.
std::vector<size_t> rows_of(const Cases& cases);

/// A design with its inputs and targets scaled to the training period.
class Framing {
 public:
  /// Throws `DataError` if the training period holds too few cases.
  static Framing fit(const Learner& learner, const Training& training);

  const Design& design() const { return *design_; }
  /// Scaled cases. They refer to the training period and to this framing.
  std::unique_ptr<Cases> cases(const Training& training) const;
  /// `map` works on scaled values.
  Matrix<float> forecast(const Frame& frame, const History& history, const Map& map) const;
  const Scaler& target_scaler() const { return targets_; }

  Archive save() const;
  static Framing load(const Archive& archive);

 private:
  Framing(DesignPointer design, Scaler inputs, Scaler targets)
      : design_(std::move(design)), inputs_(std::move(inputs)), targets_(std::move(targets)) {}

  DesignPointer design_;
  Scaler inputs_, targets_;
};

}  // namespace eofcast
