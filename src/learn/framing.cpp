#include "learn/framing.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "learn/kinds.hpp"

namespace eofcast {
namespace {

class ScaledExamples final : public Examples {
 public:
  ScaledExamples(std::unique_ptr<Examples> raw, const Scaler& inputs, const Scaler& targets)
      : Examples(*raw), raw_(std::move(raw)), inputs_(inputs), targets_(targets) {}

  float fill(size_t row, size_t site, std::span<float> input, std::span<float> target) const override {
    const float weight = raw_->fill(row, site, input, target);
    for (size_t first = 0; first < input.size(); first += inputs_.size())
      inputs_.apply(input.subspan(first, inputs_.size()));
    for (size_t first = 0; first < target.size(); first += targets_.size())
      targets_.apply(target.subspan(first, targets_.size()));
    return weight;
  }

 private:
  std::unique_ptr<Examples> raw_;
  const Scaler &inputs_, &targets_;
};

}  // namespace

std::vector<size_t> rows_of(const Examples& examples) {
  std::vector<size_t> rows(examples.end_row - examples.first_row);
  std::iota(rows.begin(), rows.end(), examples.first_row);
  return rows;
}

ExampleTable draw_examples(const Examples& examples, const ExampleShape& shape, std::span<const size_t> rows,
                           size_t most, Random random) {
  const size_t all = rows.size() * examples.sites, count = std::min(all, most);
  std::vector<size_t> picks(count);
  for (size_t i = 0; i < count; ++i) picks[i] = count == all ? i : random.below(all);
  std::ranges::sort(picks);
  ExampleTable table{
      {count, shape.input_size()}, {count, shape.output_size()}, std::vector<float>(count), std::vector<size_t>(count)};
  parallel_blocks(count, 1024, [&](size_t first, size_t size) {
    for (size_t i = first; i < first + size; ++i) {
      table.rows[i] = rows[picks[i] / examples.sites];
      table.weights[i] =
          examples.fill(table.rows[i], picks[i] % examples.sites, table.inputs.row(i), table.targets.row(i));
    }
  });
  return table;
}

Framing Framing::fit(const Learner& learner, const TrainingSet& training, const ModalBasis* basis) {
  DesignPointer design = learner.settings.space == "cells" ? fit_cell_design(learner, training)
                                                           : fit_modal_design(learner, training, basis);
  const ExampleShape shape = design->shape(training.frame);
  if (training.first_issue(design->lookback()) + shape.leads >= training.rows()) {
    throw DataError(
        "{} steps are too few to learn {} leads from a window of {}; use a longer record or a shorter window",
        training.rows(), shape.leads, shape.window);
  }
  const auto examples = design->examples(training);
  const ExampleTable sample =
      draw_examples(*examples, shape, rows_of(*examples), 20'000, training.random.fork("scaling"));

  using Method = Scaler::Method;
  const std::string& scaling = learner.kind->is(ModelKind::network) ? training.frame.settings.scaling : "standard";
  const Method method = scaling == "standard" ? Method::standard : scaling == "range" ? Method::range : Method::none;
  // An input keeps one scale through the window. Standard scaling gives all targets one scale, so that the loss is
  // the error of the field.
  std::vector<size_t> input_groups(shape.input_size()), target_groups(shape.output_size());
  for (size_t i = 0; i < input_groups.size(); ++i)
    input_groups[i] = i < shape.window * shape.inputs ? i % shape.inputs : i;
  // A network on its own output keeps the modes in proportion, so that its errors in the faint ones are not blown up.
  if (learner.kind->is(ModelKind::network) && method == Method::standard && !design->kept_shares().empty())
    std::ranges::replace_if(
        input_groups, [&](size_t group) { return group < shape.outputs_per_lead; }, 0);
  for (size_t i = 0; method == Method::range && i < target_groups.size(); ++i)
    target_groups[i] = i % shape.outputs_per_lead;
  return {std::move(design), Scaler::fit(sample.inputs, input_groups, method),
          Scaler::fit(sample.targets, target_groups, method == Method::standard ? Method::size : method)};
}

std::unique_ptr<Examples> Framing::examples(const TrainingSet& training) const {
  return std::make_unique<ScaledExamples>(design_->examples(training), inputs_, targets_);
}

Matrix<float> Framing::forecast(const Frame& frame, const History& history, const Map& map) const {
  return design_->forecast(frame, history, [&](size_t first_site, View<float> inputs, View<float> outputs) {
    if (outputs.empty()) return;
    for (size_t i = 0; i < inputs.rows(); ++i) inputs_.apply(inputs.row(i));
    map(first_site, inputs, outputs);
    for (size_t i = 0; i < outputs.rows(); ++i) targets_.invert(outputs.row(i));
  });
}

Archive Framing::save() const {
  Archive archive;
  archive.put_child("design", design_->save());
  archive.put_child("input_scaler", inputs_.save());
  archive.put_child("target_scaler", targets_.save());
  return archive;
}

Framing Framing::load(const Archive& archive) {
  const Archive& design = archive.child("design");
  return {design.get<std::string>("space") == "cells" ? load_cell_design(design) : load_modal_design(design),
          Scaler::load(archive.child("input_scaler")), Scaler::load(archive.child("target_scaler"))};
}

}  // namespace eofcast
