#include "study/search/fingerprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"
#include "study/study.hpp"
#include "transform/predictor.hpp"

namespace eofcast::search {
namespace {

/// Forking a random stream by a key is a good hash of the key.
class Digest {
 public:
  void add(std::integral auto number) { state_ = state_.fork(static_cast<std::uint64_t>(number)); }
  void add(double number) { add(std::isnan(number) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(number)); }
  void add(const std::string& text) { state_ = state_.fork(text); }

  template <class T>
  void add(const std::optional<T>& value) {
    add(value.has_value());
    if (value) add(*value);
  }

  template <class T>
  void add(const std::vector<T>& values) {
    add(values.size());
    for (const T& value : values) add(value);
  }

  void add(const Key& key) {
    add(key.name);
    std::visit([&](const auto* value) { add(*value); }, key.slot);
  }

  void add(const Series& series, size_t rows) {
    add(static_cast<int>(series.time.calendar));
    add(rows);
    for (size_t row = 0; row < rows; ++row) {
      add(series.time.periods[row].start);
      add(series.time.periods[row].end);
      for (const float value : series.values.row(row)) add(double{value});
    }
    const Space& space = series.space;
    add(space.grid.columns());
    add(space.grid.wraps);
    add(space.cells);
    add(space.latitude);
    add(space.longitude);
    add(space.weight);
  }

  std::string text() { return fmt::format("{:016x}", state_.bits()); }

 private:
  Random state_{0};
};

}  // namespace

std::string fingerprint(const Task& task, const Settings& settings) {
  Digest digest;
  digest.add(std::string(EOFCAST_VERSION));
  digest.add(settings.seed);
  digest.add(settings.forecast.leads);
  Settings copy = settings;
  // Trials learn from the record alone, and from Python this is another temporary file each time.
  copy.model.start_from.clear();
  digest.add(copy.transform.keys());
  digest.add(copy.model.keys());
  digest.add(settings.search.preset);
  digest.add(settings.search.folds);
  digest.add(settings.search.epochs.size() == 1 ? settings.search.epochs[0] : 0);
  digest.add(settings.search.gap);

  const TimeAxis& time = task.target.series.time;
  const size_t rows = training_rows(time, settings.hindcast);
  digest.add(task.target.series, rows);
  for (const Input& predictor : task.predictors) {
    if (predictor.known_ahead) digest.add(std::string("known ahead"));
    const TimeAxis& axis = predictor.series.time;
    digest.add(predictor.series, std::min(axis.size(), known_rows(predictor, time, rows - 1).end));
  }
  return digest.text();
}

}  // namespace eofcast::search
