#include "io/join/accumulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "io/join/sample.hpp"
#include "io/time/lattice.hpp"

namespace eofcast::io {
namespace {

struct StepOf {
  size_t part, step;
};

/// When the total of a step may have begun; `Times::unknown` if there is no telling.
using Origin = std::function<Instant(const Times&, size_t step)>;
/// The steps of the record, by origin and stamp. Files may overlap.
using Runs = std::map<std::pair<Instant, Instant>, std::vector<StepOf>>;

Instant stated_origin(const Times& times, size_t step) {
  if (times.bounds.empty()) return Times::unknown;
  const Period& bounds = times.bounds[step];
  if (bounds.end == times.stamps[step]) return bounds.start;
  return !times.starts.empty() && times.starts[step] == times.stamps[step] ? times.starts[step] : Times::unknown;
}

Instant forecast_start(const Times& times, size_t step) {
  return times.starts.empty() ? Times::unknown : times.starts[step];
}

Origin every(Instant interval) {
  return [interval](const Times& times, size_t step) { return floor_to(times.stamps[step] - 1, interval); };
}

/// 0 for a record of one time.
Instant step_of(const std::vector<Part>& parts) {
  std::vector<Instant> stamps, gaps;
  for (const Part& part : parts) stamps.insert(stamps.end(), part.times.stamps.begin(), part.times.stamps.end());
  std::erase(stamps, Times::unknown);
  std::ranges::sort(stamps);
  for (size_t i = 1; i < stamps.size(); ++i)
    if (stamps[i] != stamps[i - 1]) gaps.push_back(stamps[i] - stamps[i - 1]);
  return commonest(std::move(gaps));
}

/// Empty unless some total runs over two steps.
Runs runs_of(const std::vector<Part>& parts, const Origin& origin_of, Instant step) {
  Runs runs;
  for (size_t part = 0; part < parts.size(); ++part) {
    const Times& times = parts[part].times;
    for (size_t i = 0; parts[part].accumulated && i < times.stamps.size(); ++i)
      if (times.stamps[i] != Times::unknown && origin_of(times, i) != Times::unknown)
        runs[{origin_of(times, i), times.stamps[i]}].push_back({part, i});
  }
  const auto goes_on = [&](const auto& entry) {
    const auto [origin, stamp] = entry.first;
    return stamp > origin && runs.contains({origin, stamp + step});
  };
  return std::ranges::any_of(runs, goes_on) ? runs : Runs{};
}

/// How the sizes of some values move within their supposed runs.
class Growth {
 public:
  /// One cell's run.
  void add(const std::vector<float>& sizes) {
    if (sizes.size() < 2) return;
    const auto [least, peak] = std::ranges::minmax(sizes);
    if (peak - least <= noise_) return;
    for (size_t i = 1; i < sizes.size(); ++i)
      if (sizes[i - 1] > noise_) ++(sizes[i] < sizes[i - 1] - noise_ ? falls_ : holds_);
    if (sizes.size() < long_run) return;
    firsts_ += sizes.front();
    lasts_ += sizes.back();
    peaks_ += peak;
    ++long_runs_;
  }

  explicit Growth(float largest) : noise_(largest * 1e-3F) {}  // well above that of packing in 16 bits

  /// A total of rain never falls. One of a flux that changes sign does, but still starts small and ends near its peak.
  /// Amounts do neither: midnight is an hour like any other.
  bool shows_totals() const {
    return (holds_ >= 6 && 50 * falls_ <= holds_) ||
           (long_runs_ >= 5 && lasts_ > 0.75 * peaks_ && firsts_ < 0.2 * lasts_);
  }

 private:
  static constexpr size_t long_run = 8;
  float noise_;
  size_t holds_ = 0, falls_ = 0, long_runs_ = 0;
  double firsts_ = 0, lasts_ = 0, peaks_ = 0;
};

/// The window's values at the first steps of the record that show anything, by part and step.
using SampledTotals = std::map<std::pair<size_t, size_t>, std::vector<float>>;

SampledTotals sample_of(const std::vector<Part>& parts) {
  // Ten days of hours, not counting those in which nothing moves.
  constexpr size_t enough = 240;
  const Window window = find_window(parts);
  SampledTotals sample;
  for (size_t part = window.part, lively = 0; part < parts.size() && lively < enough; ++part) {
    if (!same_layout(*parts[part].layout, *parts[window.part].layout)) continue;
    const size_t steps = parts[part].times.stamps.size();
    for (size_t first = part == window.part ? window.slab.steps.first : 0;
         first < steps && lively < enough && sample.size() < 20 * enough; first += enough) {
      const std::vector<float> values = window.read(parts[part], {first, std::min(steps, first + enough)});
      for (size_t at = 0; at < values.size(); at += window.cells()) {
        const std::span<const float> own(&values[at], window.cells());
        lively += std::ranges::any_of(own, [](float value) { return std::abs(value) > 0; });
        sample[{part, first + at / window.cells()}] = {own.begin(), own.end()};
      }
    }
  }
  return sample;
}

bool shows_totals(const SampledTotals& sample, const Runs& runs) {
  float largest = 0;
  for (const auto& [where, values] : sample)
    for (const float value : values) largest = std::fmax(largest, std::abs(value));
  std::map<Instant, std::vector<const std::vector<float>*>> by_origin;
  for (const auto& [key, steps] : runs)
    for (const auto [part, step] : steps)
      if (const auto found = sample.find({part, step}); found != sample.end())
        by_origin[key.first].push_back(&found->second);
  Growth growth(largest);
  for (const auto& [origin, steps] : by_origin) {
    for (size_t cell = 0; cell < steps.front()->size(); ++cell) {
      std::vector<float> sizes;
      for (const std::vector<float>* values : steps)
        if (!std::isnan((*values)[cell])) sizes.push_back(std::abs((*values)[cell]));
      growth.add(sizes);
    }
  }
  return growth.shows_totals();
}

/// The parts as they were, and their runs.
struct RunningTotals {
  std::vector<Part> parts;
  Runs runs;
  Origin origin_of;
  Instant step;
};

/// Takes from each total the one before it, which may be in another file.
class AmountReader : public SlabReader {
 public:
  AmountReader(std::shared_ptr<const RunningTotals> totals, size_t part)
      : totals_(std::move(totals)), part_(totals_->parts[part]), reader_(part_.open()) {}

  Chunk chunk() const override { return reader_->chunk(); }
  std::vector<std::string> notes() const override { return reader_->notes(); }

  void read(const Slab& slab, std::span<float> values) override {
    reader_->read(slab, values);
    const std::vector<float> totals(values.begin(), values.end());
    const size_t width = slab.rows.size() * slab.columns.size();
    // Packing makes a total of rain waver.
    const float least = is_rainfall(part_.variable) ? 0 : -INFINITY;
    for (size_t step = slab.steps.first; step < slab.steps.end; ++step) {
      const std::vector<float> before = total_before(step, slab, totals);
      const std::span<float> own = values.subspan((step - slab.steps.first) * width, width);
      for (size_t i = 0; i < width; ++i) own[i] = std::max(own[i] - before[i], least);
    }
  }

 private:
  std::vector<float> total_before(size_t step, const Slab& slab, std::span<const float> totals) {
    std::vector<float> before(slab.rows.size() * slab.columns.size(), missing_value);
    const Instant stamp = part_.times.stamps[step];
    const Instant origin = stamp == Times::unknown ? stamp : totals_->origin_of(part_.times, step);
    if (origin == Times::unknown || stamp <= origin) return before;
    if (stamp - totals_->step <= origin) return std::vector<float>(before.size());
    const auto found = totals_->runs.find({origin, stamp - totals_->step});
    if (found == totals_->runs.end()) return before;
    std::vector<StepOf> candidates = found->second;
    std::stable_partition(candidates.begin(), candidates.end(),
                          [&](StepOf other) { return &totals_->parts[other.part] == &part_; });
    for (const auto [part, at] : candidates) {
      const Part& other = totals_->parts[part];
      const Slab wanted{{at, at + 1}, slab.rows, slab.columns, slab.level};
      if (&other == &part_ && slab.steps.contains(at)) {
        std::ranges::copy(totals.subspan((at - slab.steps.first) * before.size(), before.size()), before.begin());
      } else if (&other == &part_) {
        reader_->read(wanted, before);
      } else if (same_layout(*other.layout, *part_.layout) && other.levels.values == part_.levels.values &&
                 other.variable.units == part_.variable.units) {
        other.open()->read(wanted, before);
      }
      if (has_value(before)) break;
    }
    return before;
  }

  std::shared_ptr<const RunningTotals> totals_;
  const Part& part_;
  std::unique_ptr<SlabReader> reader_;
};

/// Null if the values are amounts already. ERA5's are, and ERA5-Land's are totals since midnight, and their files are
/// labelled alike; so where the bounds do not tell, the first values must.
std::shared_ptr<RunningTotals> find_totals(const std::vector<Part>& parts, Instant step) {
  if (Runs runs = runs_of(parts, stated_origin, step); !runs.empty())
    return std::make_shared<RunningTotals>(RunningTotals{parts, std::move(runs), stated_origin, step});
  if (step >= parts.front().times.ends_steps_under) return nullptr;
  std::optional<SampledTotals> sample;
  // ERA-Interim starts afresh at noon too.
  for (const Origin& origin : {Origin(forecast_start), every(seconds_per_day), every(seconds_per_day / 2)}) {
    Runs runs = runs_of(parts, origin, step);
    if (runs.empty()) continue;
    if (!sample) sample = sample_of(parts);
    if (shows_totals(*sample, runs))
      return std::make_shared<RunningTotals>(RunningTotals{parts, std::move(runs), origin, step});
  }
  return nullptr;
}

}  // namespace

void settle_accumulations(std::vector<Part>& parts, std::vector<std::string>& notes) {
  if (std::ranges::none_of(parts, [](const Part& part) { return part.accumulated || part.times.ends_steps_under > 0; }))
    return;
  const Instant step = step_of(parts);
  if (step == 0) return;
  const std::shared_ptr<const RunningTotals> totals = find_totals(parts, step);
  if (totals)
    notes.push_back(fmt::format("The values of {} are running totals, so each step's amount is taken.",
                                parts.front().variable.name));
  for (size_t part = 0; part < parts.size(); ++part) {
    Times& times = parts[part].times;
    const bool differenced = totals && parts[part].accumulated;
    if (differenced) parts[part].open = [totals, part] { return std::make_unique<AmountReader>(totals, part); };
    if (!differenced && step >= times.ends_steps_under) continue;
    times.bounds.resize(times.stamps.size());
    for (size_t i = 0; i < times.stamps.size(); ++i)
      if (times.stamps[i] != Times::unknown && (differenced || times.bounds[i].end - times.bounds[i].start < step))
        times.bounds[i] = {times.stamps[i] - step, times.stamps[i]};
  }
}

}  // namespace eofcast::io
