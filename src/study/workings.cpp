#include "study/workings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "learn/modal_basis.hpp"
#include "learn/network_model.hpp"
#include "nn/layers.hpp"
#include "study/pipeline.hpp"

namespace eofcast {
namespace {

const Model* studied_model(const Parts& parts, const Task& record) {
  if (record.seasonal()) return nullptr;
  if (parts.models.size() == 1) return parts.models.front().get();
  const auto is_modal_network = [](const ModelPointer& model) {
    return model->basis() != nullptr && model->trains_on();
  };
  const auto found = std::ranges::find_if(parts.models, is_modal_network);
  return record.target.series.time.dated() || found == parts.models.end() ? nullptr : found->get();
}

void add_modes(const ModalBasis& basis, const Frame& frame, const Task& record, Monitor& monitor, Workings& workings) {
  const Series& series = record.target.series;
  const Climatology& normal = frame.climate.climatology;
  workings.modes = normal.on_locations(basis.patterns(), series.space.size());
  workings.mean =
      normal.on_locations({1, normal.size(), {normal.mean().begin(), normal.mean().end()}}, series.space.size());
  workings.coefficients = basis.track(TrainingSet(frame, record, {{series.time.size()}}, monitor));
  workings.singular_values = basis.pod().singular_values();
  workings.ric = basis.pod().ric();
}

/// The centre of each column, and then its scale.
Matrix<float> table_of(const Scaler& scaler) {
  Matrix<float> table(2, scaler.size());
  scaler.invert(table.row(0));
  for (size_t column = 0; column < scaler.size(); ++column) table(1, column) = scaler.scale(column);
  return table;
}

std::string describe_layer(const nn::Layer& layer) {
  const char* type = layer.type == nn::Layer::Type::lstm
                         ? "LSTM, with the input, forget, candidate and output gates side by side"
                     : layer.type == nn::Layer::Type::rnn ? "RNN"
                     : layer.taps > 1                     ? "convolution"
                                                          : "dense";
  return fmt::format(
      "{}; rows: {} for its input, {} for its own last output, {} for the static inputs, {} for the bias", type,
      layer.recurrent_row(), layer.static_row() - layer.recurrent_row(), layer.statics, layer.biased ? 1 : 0);
}

void add_weights(const NetworkModel& model, std::vector<Workings::Array>& arrays) {
  arrays.push_back({"input_scaling", "centre and scale of each input", table_of(model.framing.input_scaler())});
  arrays.push_back({"output_scaling", "centre and scale of each output", table_of(model.framing.target_scaler())});
  if (const std::span<const float> kept = model.framing.design().kept_shares(); !kept.empty())
    arrays.push_back({"kept",
                      "share of each newest coefficient that is added to the output",
                      {1, kept.size(), {kept.begin(), kept.end()}}});
  if (!model.regression.empty())
    arrays.push_back(
        {"regression", "added to the scaled outputs: the slopes of each, and then its intercept", model.regression});
  for (size_t member = 1; const nn::Network& network : model.members) {
    for (size_t number = 1; const nn::Layer& layer : nn::layers_of(network.architecture)) {
      if (layer.rows() == 0) continue;
      const View<const float> values(&network.parameters[layer.offset], layer.rows(), layer.columns());
      arrays.push_back(
          {fmt::format("member_{}_layer_{}", member, number++), describe_layer(layer), Matrix<float>::copy_of(values)});
    }
    ++member;
  }
}

Table curves_of(const std::vector<TrainingLog>& logs) {
  Table table{{"member", "spell", "epoch", "training_loss", "validation_loss"}};
  for (double member = 1; const TrainingLog& log : logs) {
    double epoch = 0;
    for (const TrainingLog::Entry& entry : log.entries)
      for (size_t i = 0; i < entry.training_loss.size(); ++i)
        table.rows.push_back({member, entry.spell, ++epoch, entry.training_loss[i],
                              i < entry.validation_loss.size() ? entry.validation_loss[i] : missing_value});
    ++member;
  }
  return table;
}

}  // namespace

Workings workings_of(const Parts& parts, const Task& record, Monitor& monitor) {
  Workings workings;
  const Model* model = studied_model(parts, record);
  if (model == nullptr) return workings;
  if (model->basis() != nullptr && model->basis()->size() > 0)
    add_modes(*model->basis(), parts.frame, record, monitor, workings);
  if (const auto* network = dynamic_cast<const NetworkModel*>(model); network != nullptr && !network->members.empty()) {
    add_weights(*network, workings.weights);
    workings.training = curves_of(network->logs);
  }
  return workings;
}

std::vector<Exhibit> training_exhibits(const Workings& workings) {
  Chart chart{"Epoch", "Mean squared error, scaled", {}, true};
  const auto add = [&](const std::string& name, double epoch, double loss) {
    if (!(loss > 0)) return;
    auto curve = std::ranges::find(chart.curves, name, &Curve::name);
    if (curve == chart.curves.end()) curve = chart.curves.insert(curve, Curve{name});
    curve->x.push_back(epoch);
    curve->y.push_back(loss);
  };
  for (const std::vector<Table::Cell>& row : workings.training.rows) {
    if (std::get<double>(row[0]) > 1) break;
    const auto& spell = std::get<std::string>(row[1]);
    add(spell, std::get<double>(row[2]), std::get<double>(row[3]));
    add(spell + ", rows held back", std::get<double>(row[2]), std::get<double>(row[4]));
  }
  if (chart.curves.empty()) return {};
  return {{"Training curves",
           "Of the first network. Rollouts are judged over all their steps. training.csv has every member.",
           std::move(chart)}};
}

}  // namespace eofcast
