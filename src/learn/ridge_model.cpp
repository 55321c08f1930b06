#include "learn/ridge_model.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "learn/framing.hpp"
#include "learn/regression.hpp"

namespace eofcast {
namespace {

/// Neighbouring cells behave so much alike that each block of two by two can share a regression.
std::vector<std::vector<size_t>> groups_of(const Frame& frame, size_t sites) {
  const Space& space = frame.space;
  std::map<size_t, std::vector<size_t>> blocks;
  for (size_t site = 0; site < sites; ++site) {
    const size_t columns = space.grid.columns();
    const bool shares = space.is_grid() && sites > Frame::few_places;
    blocks[shares ? space.cells[site] / columns / 2 * columns + space.cells[site] % columns / 2 : site].push_back(site);
  }
  std::vector<std::vector<size_t>> groups;
  groups.reserve(blocks.size());
  for (auto& [corner, members] : blocks) groups.push_back(std::move(members));
  return groups;
}

class RidgeModel final : public Model {
 public:
  /// `group_of` gives each site's place in the stack of weights, and is empty if all share one.
  RidgeModel(Framing framing, Weights weights, std::vector<size_t> group_of)
      : framing_(std::move(framing)), weights_(std::move(weights)), group_of_(std::move(group_of)) {}

  Matrix<float> forecast(const Frame& frame, const History& history) const override {
    return framing_.forecast(frame, history, [&](size_t first_site, View<float> inputs, View<float> outputs) {
      for (size_t i = 0; i < inputs.rows(); ++i) {
        const size_t first = group_of_.empty() ? 0 : group_of_[first_site + i] * outputs.columns();
        std::ranges::fill(outputs.row(i), 0);
        add_prediction(weights_.view().row_range(first, outputs.columns()), inputs.row(i), 1, outputs.row(i));
      }
    });
  }

  size_t lookback() const override { return framing_.design().lookback(); }
  const ModalBasis* basis() const override { return framing_.design().basis(); }
  std::string description() const override {
    return group_of_.empty() ? "one ridge regression in " + framing_.design().description() : "local ridge regressions";
  }

  Archive save() const override {
    Archive archive;
    archive.put_child("framing", framing_.save());
    archive.put("weights", weights_);
    archive.put_counts("groups", group_of_);
    return archive;
  }

 private:
  Framing framing_;
  Weights weights_;
  std::vector<size_t> group_of_;
};

}  // namespace

ModelPointer fit_ridge_model(const Learner& learner, const TrainingSet& training) {
  Framing framing = Framing::fit(learner, training);
  const ExampleShape shape = framing.design().shape(training.frame);
  const auto examples = framing.examples(training);
  const auto groups = groups_of(training.frame, examples->sites);
  Weights shared = fit_shared_regression(*examples, shape, training.random.fork("regression"));
  Weights local = fit_local_regressions(*examples, shape, shared, groups, training.monitor);
  std::vector<size_t> group_of(local.empty() ? 0 : examples->sites);
  for (size_t group = 0; !local.empty() && group < groups.size(); ++group)
    for (const size_t site : groups[group]) group_of[site] = group;
  return std::make_shared<RidgeModel>(std::move(framing), std::move(local.empty() ? shared : local),
                                      std::move(group_of));
}

ModelPointer load_ridge_model(const Archive& archive) {
  return std::make_shared<RidgeModel>(Framing::load(archive.child("framing")), archive.get<Weights>("weights"),
                                      archive.counts("groups"));
}

}  // namespace eofcast
