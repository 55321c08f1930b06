#include <algorithm>
#include <array>
#include <string_view>

#include "core/error.hpp"
#include "nn/layers.hpp"
#include "nn/network.hpp"

namespace eofcast::nn {
namespace {

using namespace std::string_view_literals;

// In the order of the enumerations.
constexpr std::array kind_names{"lstm"sv, "rnn"sv, "tcn"sv, "mlp"sv};
constexpr std::array block_names{"none"sv, "skip_one"sv, "skip_two"sv, "projected_two"sv, "projected_one"sv};
constexpr std::array activation_names{"tanh"sv, "relu"sv, "leaky_relu"sv, "smooth_relu"sv};
constexpr std::array initialiser_names{"uniform"sv, "glorot_normal"sv, "normal"sv};

template <class Enum>
std::string name_of(Enum value, std::span<const std::string_view> names) {
  return std::string(names[static_cast<size_t>(value)]);
}

template <class Enum>
Enum named(const Archive& archive, const std::string& key, std::span<const std::string_view> names) {
  const auto& name = archive.get<std::string>(key);
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    throw DataError("the stored network has the unknown {} '{}'; fit the model again", key, name);
  return static_cast<Enum>(found - names.begin());
}

void check_range(std::string_view what, size_t found, size_t least, size_t most) {
  if (found < least || found > most)
    throw UsageError("a network's {} must be from {} to {}, but is {}", what, least, most, found);
}

}  // namespace

void Architecture::check() const {
  // The upper limits are far beyond use. They keep the sizes read from a damaged file from overflowing.
  constexpr size_t most_values = size_t{1} << 24;
  check_range("window", window, 1, kind == Kind::tcn ? kernels::Node::most_terms - 1 : size_t{1} << 16);
  check_range("number of inputs at each step", inputs, 0, most_values);
  check_range("number of static inputs", statics, 0, most_values);
  check_range("number of inputs", sample_size(), 1, most_values);
  check_range("number of outputs", outputs, 1, most_values);
  check_range("number of layers", widths.size(), block == Block::none ? 1 : 2, 1024);
  for (const size_t width : widths) check_range("number of units", width, 1, size_t{1} << 16);
  if (block != Block::skip_one && block != Block::skip_two) return;
  for (size_t level = 1; level + 1 < widths.size(); ++level)
    if (widths[level] != widths[0])
      throw UsageError(
          "block {} adds its input to its output, so it needs that input's {} units, but has {}; "
          "use equal widths, or block type 3 or 4",
          level, widths[0], widths[level]);
}

size_t Architecture::parameter_count() const { return layers_of(*this).back().end(); }

double Architecture::training_flops() const {
  const std::vector<Layer> layers = layers_of(*this);
  const std::vector<std::vector<bool>> needed = needed_steps(*this, layers);
  double products = 0;
  for (size_t i = 0; i < layers.size(); ++i) {
    const Layer& layer = layers[i];
    if (layer.type == Layer::Type::sum) continue;
    const size_t steps = std::count(needed[i + 1].begin(), needed[i + 1].end(), true);
    products += static_cast<double>(layer.columns()) * static_cast<double>(steps * layer.static_row() + layer.statics);
  }
  // A multiplication and an addition, once forward and twice backward.
  return 6 * products;
}

Archive Architecture::save() const {
  Archive archive;
  archive.put("kind", name_of(kind, kind_names));
  archive.put_count("window", window);
  archive.put_count("inputs", inputs);
  archive.put_count("statics", statics);
  archive.put_count("outputs", outputs);
  archive.put_counts("widths", widths);
  archive.put("block", name_of(block, block_names));
  archive.put("activation", name_of(activation, activation_names));
  archive.put("initialiser", name_of(initialiser, initialiser_names));
  return archive;
}

Architecture Architecture::load(const Archive& archive) {
  Architecture architecture{.kind = named<Kind>(archive, "kind", kind_names),
                            .window = archive.count("window"),
                            .inputs = archive.count("inputs"),
                            .statics = archive.count("statics"),
                            .outputs = archive.count("outputs"),
                            .widths = archive.counts("widths"),
                            .block = named<Block>(archive, "block", block_names),
                            .activation = named<Activation>(archive, "activation", activation_names),
                            .initialiser = named<Initialiser>(archive, "initialiser", initialiser_names)};
  try {
    architecture.check();
  } catch (const UsageError& error) {
    throw DataError("the stored network is damaged ({}); fit the model again", error.what());
  }
  return architecture;
}

}  // namespace eofcast::nn
