#include "io/join/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "io/limits.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// Values in a slab, unless one chunk of the file is larger.
constexpr size_t usual_slab = size_t{1} << 20, largest_slab = size_t{1} << 24;

/// Slabs are whole chunks, so that each is decompressed once however the file is chunked.
SlabReader::Chunk slab_shape(SlabReader::Chunk shape, const Slab& whole) {
  const auto size = [&] {
    return std::min(shape.steps, whole.steps.size()) * std::min(shape.rows, whole.rows.size()) *
           std::min(shape.columns, whole.columns.size());
  };
  for (auto [side, end] : {std::pair(&shape.columns, whole.columns.end), std::pair(&shape.rows, whole.rows.end),
                           std::pair(&shape.steps, whole.steps.end)})
    while (*side < end && 2 * size() <= usual_slab) *side *= 2;
  for (size_t* side : {&shape.steps, &shape.rows})
    while (*side > 1 && size() > largest_slab) *side = (*side + 1) / 2;
  return shape;
}

/// A range, cut at the multiples of `side`.
std::vector<IndexRange> pieces(IndexRange range, size_t side) {
  std::vector<IndexRange> result;
  for (size_t first = range.first; first < range.end; first = result.back().end)
    result.push_back({first, std::min(range.end, (first / side + 1) * side)});
  return result;
}

class Scanner {
 public:
  Scanner(const ReadingPlan& plan, IndexRange rows, const std::function<void(const Line&)>& visit, Monitor& monitor)
      : plan_(plan), rows_(rows), visit_(visit), monitor_(monitor) {
    coverage_.filled.resize(plan.timeline.axis.size());
    coverage_.repeated.resize(plan.timeline.axis.size());
  }

  Coverage run() && {
    // Final data go first, and so claim their steps.
    std::set<std::pair<int, size_t>> turns;
    for (size_t part = 0; part < plan_.parts.size(); ++part) {
      const Part& own = plan_.parts[part];
      turns.emplace(own.preliminary_signs, part);
      if (!own.preliminary_steps.empty()) turns.emplace(own.preliminary_signs + 1, part);
    }
    double total = 0;
    for (const auto& [signs, part] : turns) total += size_of(wanted(part, signs));
    require_at_most(total, most_values, "values to read", plan_.subject());
    // A glance is not worth a line of progress.
    reports_ = total > 2e7 && rows_.size() > 1;
    if (reports_) monitor_.stage("Reading " + plan_.variable.name, total);
    for (const auto& [signs, part] : turns) scan_part(part, signs);
    return std::move(coverage_);
  }

 private:
  /// A part and one of its steps.
  using Owner = std::pair<size_t, size_t>;

  static double size_of(const Slab& slab) {
    return static_cast<double>(slab.steps.size()) * static_cast<double>(slab.rows.size() * slab.columns.size());
  }

  const Placement& placement(size_t part) const { return plan_.places.placements[plan_.places.placement_of[part]]; }

  /// Whether a step is to be read in the turn of those with so many signs of being preliminary.
  bool is_due(size_t part, size_t step, int signs) const {
    const Part& own = plan_.parts[part];
    return rows_.contains(plan_.timeline.rows[part][step]) &&
           signs == own.preliminary_signs + (step < own.preliminary_steps.size() && own.preliminary_steps[step]);
  }

  Slab wanted(size_t part, int signs) const {
    IndexRange steps{0, plan_.timeline.rows[part].size()};
    while (steps.size() > 0 && !is_due(part, steps.first, signs)) ++steps.first;
    while (steps.size() > 0 && !is_due(part, steps.end - 1, signs)) --steps.end;
    const size_t level = level_index(plan_.parts[part], plan_.level);
    return {level == none ? IndexRange{} : steps, placement(part).rows, placement(part).columns, level};
  }

  void scan_part(size_t part, int signs) {
    const Slab whole = wanted(part, signs);
    if (whole.size() == 0) return;
    const std::unique_ptr<SlabReader> reader = plan_.parts[part].open();
    const SlabReader::Chunk shape = slab_shape(reader->chunk(), whole);
    for (const IndexRange steps : pieces(whole.steps, shape.steps)) {
      for (const IndexRange rows : pieces(whole.rows, shape.rows)) {
        for (const IndexRange columns : pieces(whole.columns, shape.columns)) {
          monitor_.check();
          const Slab slab{steps, rows, columns, whole.level};
          values_.resize(slab.size());
          reader->read(slab, values_);
          drop_impossible(part);
          convert(part, slab);
          pass_on(part, slab, signs);
          if (reports_) monitor_.advance(size_of(slab));
        }
      }
    }
    add_notes(coverage_.notes, reader->notes());
  }

  void drop_impossible(size_t part) {
    const float floor = plan_.floors[part];
    if (std::isinf(floor)) return;
    size_t count = 0;
    for (float& value : values_) {
      count += value < floor;
      value = value < floor ? missing_value : value;
    }
    if (count > 0)
      add_notes(coverage_.notes,
                {fmt::format("Values of {} at or below absolute zero are treated as missing.", plan_.variable.name)});
  }

  void convert(size_t part, const Slab& slab) {
    const size_t width = slab.rows.size() * slab.columns.size();
    for (size_t step = slab.steps.first; step < slab.steps.end; ++step) {
      const std::span<float> values = std::span(values_).subspan((step - slab.steps.first) * width, width);
      if (const size_t row = plan_.timeline.rows[part][step]; rows_.contains(row))
        plan_.conversions[part].apply(values, plan_.timeline.axis, row);
    }
  }

  void pass_on(size_t part, const Slab& slab, int signs) {
    const Placement& where = placement(part);
    std::vector<Owner>& owners = owners_.try_emplace(where.group, rows_.size(), Owner{none, none}).first->second;
    const float* values = values_.data();
    for (size_t step = slab.steps.first; step < slab.steps.end; ++step) {
      const size_t row = plan_.timeline.rows[part][step];
      for (size_t y = slab.rows.first; y < slab.rows.end; ++y, values += slab.columns.size()) {
        if (!is_due(part, step, signs)) continue;
        const size_t at = (y - where.rows.first) * where.columns.size() + slab.columns.first - where.columns.first;
        const Line line{
            row, {values, slab.columns.size()}, &where.location[at], where.area.empty() ? nullptr : &where.area[at]};
        if (claim(owners[row - rows_.first], {part, step}, line)) visit_(line);
      }
    }
  }

  bool claim(Owner& owner, Owner claimant, const Line& line) {
    if (owner == claimant) return true;
    bool has_value = false;
    line.for_each([&](size_t, size_t) { has_value = true; });
    if (!has_value) return false;
    if (owner.first != none) {
      coverage_.repeated[line.row] = true;
      return false;
    }
    owner = claimant;
    coverage_.filled[line.row] = true;
    return true;
  }

  const ReadingPlan& plan_;
  IndexRange rows_;
  const std::function<void(const Line&)>& visit_;
  Monitor& monitor_;
  bool reports_ = false;
  std::vector<float> values_;
  /// By group, then row.
  std::map<size_t, std::vector<Owner>> owners_;
  Coverage coverage_;
};

}  // namespace

IndexRange Coverage::span() const {
  IndexRange rows{0, filled.size()};
  while (rows.size() > 0 && !filled[rows.end - 1]) --rows.end;
  while (rows.size() > 0 && !filled[rows.first]) ++rows.first;
  return rows;
}

void Coverage::report(const Timeline& timeline, IndexRange rows, std::vector<std::string>& sentences) const {
  add_notes(sentences, timeline.notes);
  add_notes(sentences, notes);
  const auto tell = [&](const char* opening, const char* closing, auto applies) {
    std::vector<size_t> found;
    for (size_t row = rows.first; row < rows.end; ++row)
      if (applies(row)) found.push_back(row);
    if (!found.empty())
      sentences.push_back(fmt::format("{} {} ({}){}.", opening, counted(found.size(), "step"),
                                      describe_rows(timeline.axis, found), closing));
  };
  tell("The data overlap at", "; final data are used before preliminary ones, and then the file that starts first",
       [&](size_t row) { return repeated[row]; });
  tell("Gaps in time leave out", ", kept as missing", [&](size_t row) { return !timeline.held[row]; });
  tell("All values are missing at", "", [&](size_t row) { return timeline.held[row] && !filled[row]; });
}

Coverage scan(const ReadingPlan& plan, IndexRange rows, const std::function<void(const Line&)>& visit,
              Monitor& monitor) {
  return Scanner(plan, rows, visit, monitor).run();
}

}  // namespace eofcast::io
