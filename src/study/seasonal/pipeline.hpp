#pragma once

#include <vector>

#include "learn/seasonal/model.hpp"
#include "study/settings.hpp"

namespace eofcast::seasonal {

/// The fewest years that a pipeline is fitted to.
inline constexpr size_t least_training_years = 10;

/// Everything fitted to one set of training years: the transforms, the models, their weights and their errors.
struct Pipeline {
  Fold fold;
  std::vector<std::string> kinds;
  std::vector<ModelPointer> models;
  std::vector<double> weights;
  bool rainfall = false;
  /// Training year x location: what was observed, and what was forecast when that year was held out of every step
  /// of the fit.
  Matrix<float> observed, held_out;

  /// If `exhibits` is not null, it receives what the models show of themselves.
  static Pipeline fit(const Layout& layout, std::span<const Example> examples, const Settings& settings,
                      Monitor& monitor, std::vector<Exhibit>* exhibits = nullptr);

  /// The point forecast at each location.
  std::vector<float> predict(const Outlook& outlook) const;

  Archive save() const;
  /// Also checks that the pipeline was fitted to sources of these sizes.
  static Pipeline load(const Archive& archive, const Layout& layout);
};

}  // namespace eofcast::seasonal
