#include "learn/pretrained/tracks.hpp"

#include <bit>

#include "core/random.hpp"
#include "core/vector_math.hpp"
#include "transform/year_waves.hpp"

namespace eofcast::pretrained {

std::vector<Example> examples_of(const Track& track, size_t most) {
  const size_t sites = track.sites(), all = track.issues.size() * sites;
  std::vector<Example> examples;
  // A regular choice could fall on the same sites and months again and again.
  Random random(all);
  for (size_t i = 0, count = std::min(all, most); i < count; ++i) {
    const size_t first = i * all / count, index = first + random.below((i + 1) * all / count - first);
    examples.push_back({&track, track.issues[index / sites], index % sites});
  }
  return examples;
}

size_t InputLayout::spells() const { return window == 0 ? 0 : 1 + std::bit_width(window - 1); }

double InputLayout::size_of(size_t amount) const {
  const size_t own = amounts() - predictors();
  return amount < own ? deviations[amount % channels()] / deviations[0] : predictor_sizes[amount - own];
}

void InputLayout::write_inputs(const Example& example, std::span<float> inputs) const {
  const Track& track = *example.track;
  const size_t count = channels(), row = example.row, column = example.site * count;
  float* out = inputs.data();
  thread_local std::vector<float> shares;
  for (size_t spell = spells(); spell-- > 0; out += count) {
    const size_t newest = (size_t{1} << spell) / 2, steps = std::min(size_t{1} << spell, window) - newest;
    shares.assign(steps, 1 / static_cast<float>(steps));
    std::ranges::transform(track.baseline.row(row).subspan(column, count), out, std::negate());
    add_rows({out, count}, shares,
             track.values.view().row_range(row + 1 - newest - steps, steps).column_range(column, count));
  }
  // A slow level varies about half as much as a single step does.
  for (size_t i = 0; has_level && i < count; ++i) *out++ = 2 * track.level(row, column + i);
  for (size_t i = 0; i < count; ++i) {
    const float scale = input_scale(deviations, i);
    for (float* value = inputs.data() + i; value < out; value += count) *value *= scale;
  }
  out = std::ranges::copy(track.predictors.row(row), out).out;
  if (has_cycle) {
    const YearWaves waves = year_waves(track.phases[row], 1);
    out = std::copy_n(waves.begin(), 2, out);
  }
  // From -1 to 1 between the usual extremes.
  if (by_site) *out = 4 * track.persistence[example.site] - 3;
}

Matrix<float> InputLayout::inputs(std::span<const Example> examples) const {
  Matrix<float> result(examples.size(), amounts() + conditions());
  for (size_t i = 0; i < examples.size(); ++i) write_inputs(examples[i], result.row(i));
  return result;
}

Matrix<float> InputLayout::outcomes(std::span<const Example> examples) const {
  Matrix<float> result(examples.size(), leads * outputs());
  float* out = result.data();
  for (const auto& [track, row, site] : examples)
    for (size_t lead = 1; lead <= leads; ++lead)
      for (size_t i = site * channels(); i < site * channels() + outputs(); ++i)
        *out++ = track->values(row + lead, i) - track->baseline(row, i);
  return result;
}

std::vector<float> InputLayout::emphasis() const {
  constexpr float of_conditions = 3;
  std::vector<float> factors(amounts());
  for (size_t i = 0; i < amounts(); ++i) factors[i] = static_cast<float>(std::sqrt(size_of(i)));
  factors.resize(amounts() + conditions(), of_conditions);
  return factors;
}

Archive InputLayout::save() const {
  Archive archive;
  archive.put_count("window", window);
  archive.put_count("leads", leads);
  archive.put("deviations", deviations);
  archive.put("predictor_sizes", predictor_sizes);
  archive.put_flag("by_site", by_site);
  archive.put_flag("has_level", has_level);
  archive.put_flag("has_cycle", has_cycle);
  return archive;
}

InputLayout InputLayout::load(const Archive& archive) {
  return {archive.count("window"),
          archive.count("leads"),
          archive.get<std::vector<float>>("deviations"),
          archive.get<std::vector<float>>("predictor_sizes"),
          archive.flag("by_site"),
          archive.flag("has_level"),
          archive.flag("has_cycle")};
}

}  // namespace eofcast::pretrained
