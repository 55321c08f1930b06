#pragma once

#include "learn/design.hpp"
#include "transform/scaler.hpp"

namespace eofcast {

/// Some examples, stored.
struct ExampleTable {
  Matrix<float> inputs, targets;
  std::vector<float> weights;
  /// The row of issue of each, ascending.
  std::vector<size_t> rows;
};

/// Every example at some rows, or a random draw of `most` if there are more.
ExampleTable draw_examples(const Examples& examples, const ExampleShape& shape, std::span<const size_t> rows,
                           size_t most, Random random);

/// Every row of issue of some examples.
std::vector<size_t> rows_of(const Examples& examples);

/// A design with its inputs and targets scaled to the training period.
class Framing {
 public:
  /// Throws `DataError` if the training period holds too few examples. `basis` spares fitting the same modes
  /// again.
  static Framing fit(const Learner& learner, const TrainingSet& training, const ModalBasis* basis = nullptr);

  const Design& design() const { return *design_; }
  /// Scaled examples. They refer to the training period and to this framing.
  std::unique_ptr<Examples> examples(const TrainingSet& training) const;
  /// `map` works on scaled values.
  Matrix<float> forecast(const Frame& frame, const History& history, const Map& map) const;
  const Scaler& input_scaler() const { return inputs_; }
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
