#include "io/netcdf/forecast_times.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/netcdf/netcdf_time.hpp"
#include "io/netcdf/packing.hpp"
#include "io/text.hpp"
#include "io/time/lead.hpp"

namespace eofcast::io {
namespace {

/// One lead for each start, if the two share their dimension.
size_t lead_count(const ArrayFile& file, const AxisRoles& axes) {
  return axes.lead_dimension == axes.start_dimension ? 1 : length_of(file, axes.lead_dimension);
}

/// Where a coordinate has its value for a pair.
size_t index_in(const ArrayFile& file, const NetcdfVariable& coordinate, const AxisRoles& axes, size_t start,
                size_t lead) {
  size_t index = 0;
  for (const int dimension : coordinate.dimensions)
    index = index * file.dimension_length(dimension) + (dimension == axes.start_dimension ? start : lead);
  return index;
}

/// Its steps are some of the pairs of another reader's steps and levels.
class PairReader : public SlabReader {
 public:
  PairReader(std::unique_ptr<SlabReader> reader, std::vector<size_t> pairs, size_t leads)
      : reader_(std::move(reader)), pairs_(std::move(pairs)), leads_(leads) {}

  Chunk chunk() const override { return reader_->chunk(); }
  std::vector<std::string> notes() const override { return reader_->notes(); }

  void read(const Slab& slab, std::span<float> values) override {
    const size_t width = slab.rows.size() * slab.columns.size();
    for (size_t i = 0; i < slab.steps.size(); ++i) {
      const size_t pair = pairs_[slab.steps.first + i], start = pair / leads_;
      reader_->read({{start, start + 1}, slab.rows, slab.columns, pair % leads_}, values.subspan(i * width, width));
    }
  }

 private:
  std::unique_ptr<SlabReader> reader_;
  std::vector<size_t> pairs_;
  size_t leads_;
};

}  // namespace

std::vector<LeadTime> read_leads(const ArrayFile& file, const NetcdfVariable& axis) {
  const std::vector<double> values = unpacked_values(file, axis.id);
  const std::vector<double> edges = bound_numbers(file, axis.id, values);
  std::vector<LeadTime> leads;
  for (size_t i = 0; i < values.size(); ++i) {
    leads.push_back({values[i], units_of(file, axis.id), numbers_months(axis)});
    if (edges.size() == 2 * values.size())
      std::tie(leads[i].first, leads[i].last) = std::minmax(edges[2 * i], edges[2 * i + 1]);
  }
  return leads;
}

Times forecast_times(const ArrayFile& file, const NetcdfVariable& variable, const AxisRoles& axes,
                     const std::vector<LeadTime>& leads, std::optional<Calendar> calendar) {
  const Times starts = read_times(file, axes.start->id, calendar);
  // The valid time beside ECMWF's forecastMonth is the end of that month.
  const bool stated = axes.time != axes.start && !numbers_months(*axes.lead);
  const Times valid = stated ? read_times(file, axes.time->id, calendar) : Times{};
  require_at_most(static_cast<double>(starts.stamps.size()) * static_cast<double>(lead_count(file, axes)), most_steps,
                  "pairs of start and lead", file.path());

  Times times{stated ? valid.calendar : starts.calendar};
  for (size_t start = 0; start < starts.stamps.size(); ++start) {
    for (size_t lead = 0; lead < lead_count(file, axes); ++lead) {
      std::optional<Moment> moment =
          valid_moment(starts.stamps[start], leads[index_in(file, *axes.lead, axes, start, lead)], starts.calendar);
      if (stated) {
        const size_t at = index_in(file, *axes.time, axes, start, lead);
        if (!moment || moment->stamp != valid.stamps[at] || !valid.bounds.empty())
          moment = {valid.stamps[at], valid.bounds.empty() ? Period{} : valid.bounds[at]};
      }
      if (!moment)
        throw DataError(
            "{}: cannot tell what time {} is for: expected its lead {} in units such as months or hours, found '{}'",
            file.path(), variable.name, axes.lead->name, excerpt(leads.front().units));
      times.stamps.push_back(moment->stamp);
      times.bounds.push_back(moment->bounds);
      times.starts.push_back(starts.stamps[start]);
    }
  }
  return times;
}

void make_record(Part& part, const ArrayFile& file, const AxisRoles& axes, size_t lead) {
  const size_t leads = lead_count(file, axes);
  const Times pairs = part.times;
  if (leads == 1 || axes.time_dimension != axes.start_dimension) return;

  std::vector<size_t> steps;
  std::set<Instant> distinct;
  for (size_t pair = 0; pair < pairs.stamps.size(); ++pair) {
    if (pairs.stamps[pair] == Times::unknown) continue;
    steps.push_back(pair);
    distinct.insert(pairs.stamps[pair]);
  }
  if (lead == none && !part.several_level_axes && distinct.size() == steps.size()) {
    part.open = [open = part.open, steps, leads] { return std::make_unique<PairReader>(open(), steps, leads); };
    part.levels = {};
    part.preliminary_steps.clear();
  } else {
    if (lead == none)
      part.notes.push_back(fmt::format("The times are those of the first value of {}.", axes.lead->name));
    steps.clear();
    for (size_t pair = lead == none ? 0 : lead; pair < pairs.stamps.size(); pair += leads) steps.push_back(pair);
  }
  for (auto* list : {&part.times.stamps, &part.times.starts}) list->clear();
  part.times.bounds.clear();
  for (const size_t pair : steps) {
    part.times.stamps.push_back(pairs.stamps[pair]);
    part.times.bounds.push_back(pairs.bounds[pair]);
    part.times.starts.push_back(pairs.starts[pair]);
  }
}

}  // namespace eofcast::io
