#include "io/simulation_runs.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "io/file_kind.hpp"
#include "io/join/catalogue.hpp"
#include "io/join/gather.hpp"
#include "io/table/tables.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// A date is four or more digits, with any "-MM-DD" after them. What parts the words of a name does not count.
std::string family_by_name(const std::string& path, const std::string& variable) {
  std::string name = std::filesystem::path(path).filename(), family;
  if (const size_t at = name.find(variable); at != std::string::npos) name.erase(at, variable.size());
  bool in_date = false;
  for (size_t at = 0; at < name.size();) {
    const size_t digits = std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
    if (digits > 0) in_date = digits >= 4 || (in_date && digits == 2 && name[at - 1] == '-');
    if (digits == 0 && name[at] != '-') in_date = false;
    const size_t length = std::max<size_t>(digits, 1);
    if (!in_date && name[at] != '_' && name[at] != '-') family += name.substr(at, length);
    at += length;
  }
  return family;
}

bool is_member_axis(const Axis& axis) {
  const std::string name = lower_case(axis.name);
  return is_one_of(name, {"number", "m", "run"}) || name.starts_with("member") || name.starts_with("ens") ||
         name.starts_with("reali");
}

/// Adds a file as a run, or as one for each of its members.
void add_file(RunFiles file, Part part, std::vector<RunFiles>& files) {
  std::vector<Instant> stamps = part.times.stamps;
  std::erase(stamps, Times::unknown);
  if (stamps.empty()) throw DataError("{}: {} has no time axis, so it is no run", part.path, part.variable.name);
  file.first = std::ranges::min(stamps);
  file.last = std::ranges::max(stamps);
  if (file.family.empty()) file.family = family_by_name(part.path, part.variable.name);
  if (file.model.empty()) file.model = file.family;
  if (!files.empty() && same_layout(*part.layout, *files.back().parts[0].layout))
    part.layout = files.back().parts[0].layout;
  file.parts = {std::move(part)};
  const Axis& members = file.parts[0].levels;
  if (file.source.level || members.values.size() < 2 || !is_member_axis(members)) return files.push_back(file);
  for (const double member : members.values) {
    file.member = file.source.level = member;
    files.push_back(file);
  }
}

/// The time from one step to the next: the file's own or, if it has just one, that to the nearest of its family.
Instant step_of(const RunFiles& file, std::span<const RunFiles> family) {
  if (const auto steps = std::ssize(file.parts[0].times.stamps); steps > 1)
    return (file.last - file.first) / (steps - 1);
  const auto at = std::ranges::lower_bound(family, file.first, {}, &RunFiles::first);
  return at == family.begin() ? 0 : file.first - at[-1].first;
}

bool continues(const RunFiles& file, Instant step, const RunFiles& run) {
  const Part &next = file.parts[0], &last = run.parts.back();
  const Instant gap = file.first - run.last;
  return gap > 0 && 2 * gap < 3 * step && next.times.calendar == last.times.calendar &&
         same_layout(*next.layout, *last.layout);
}

std::vector<RunFiles> joined_runs(std::span<const RunFiles> family) {
  std::vector<RunFiles> runs;
  for (const RunFiles& file : family) {
    const Instant step = step_of(file, family);
    const auto claim = [&](const RunFiles& run) { return continues(file, step, run) ? file.kinship(run) : 0; };
    const auto best = std::ranges::max_element(runs, {}, claim);
    if (best == runs.end() || claim(*best) == 0) {
      runs.push_back(file);
      continue;
    }
    best->parts.push_back(file.parts[0]);
    best->last = file.last;
  }
  return runs;
}

std::string average_to(Step step) {
  return step == Step{.months = 1}                      ? "month"
         : step == Step{.seconds = 7 * seconds_per_day} ? "week"
         : step == Step{.seconds = seconds_per_day}     ? "day"
                                                        : "";
}

}  // namespace

int RunFiles::kinship(const RunFiles& other) const {
  if (family != other.family || member != other.member) return 0;
  const std::filesystem::path own = parts.front().path, theirs = other.parts.front().path;
  return 1 + (own.parent_path() == theirs.parent_path() ? 1 : 0) + (experiment == other.experiment ? 2 : 0) +
         (own == theirs ? 4 : 0);
}

std::vector<Offer> offers_of(const std::vector<std::string>& files, const Source& source, Monitor& monitor) {
  std::vector<Offer> all;
  if (file_kind(files.back()) == FileKind::table) return all;
  for_each_dataset(files, source, monitor, [&](const Dataset& dataset, const std::string& /*path*/) {
    for (Offer& offer : dataset.offers())
      if (find_offer(all, offer.variable.name) == nullptr) all.push_back(std::move(offer));
  });
  return all;
}

std::vector<RunFiles> find_runs(const std::vector<std::string>& files, const Source& source, Monitor& monitor) {
  std::vector<RunFiles> found;
  RunFiles blank{.source = source};
  blank.source.files.clear();
  if (file_kind(files.back()) == FileKind::table) {
    for (const std::string& path : files)
      add_file({.family = family_by_name(path, ""), .source = blank.source}, read_tables({path}, source, {}, monitor),
               found);
  } else {
    for_each_dataset(files, source, monitor, [&](const Dataset& dataset, const std::string& /*path*/) {
      const std::vector<Offer> offers = dataset.offers();
      const Offer* offer = find_offer(offers, source.variable.front());
      if (offer == nullptr) return;
      RunFiles file = blank;
      // CMIP5 calls it model_id.
      file.model =
          dataset.attribute("source_id").empty() ? dataset.attribute("model_id") : dataset.attribute("source_id");
      file.experiment = dataset.attribute("experiment_id");
      if (const std::string variant = dataset.attribute("variant_label"); !file.model.empty() && !variant.empty())
        file.family = file.model + " " + variant;
      add_file(std::move(file), dataset.part(offer->variable.name), found);
    });
  }
  std::ranges::stable_sort(found, {},
                           [](const RunFiles& file) { return std::tie(file.family, file.member, file.first); });
  std::vector<RunFiles> runs;
  for (auto first = found.begin(), end = first; first != found.end(); first = end) {
    end = std::find_if(first, found.end(), [&](const RunFiles& file) { return file.kinship(*first) == 0; });
    std::ranges::move(joined_runs({first, end}), std::back_inserter(runs));
  }
  return runs;
}

RunReader::RunReader(const RunFiles& run, std::optional<Step> step, Monitor& monitor) : monitor_(monitor) {
  std::vector<Part> parts = run.parts;
  keep_level(parts, run.source.level);
  plan_ = make_plan(std::move(parts), run.source, {}, monitor);
  plan_.timeline = make_timeline(plan_.parts, {run.source.from, run.source.until});
  const TimeAxis& own = plan_.timeline.axis;
  const bool is_finer = step && own.size() > 1 && own.steps_per_year() > TimeAxis{.step = *step}.steps_per_year();
  bins_ = make_bins(own, is_finer && run.source.average.empty() ? average_to(*step) : run.source.average);
}

void RunReader::read(IndexRange rows, const std::function<void(const Series&)>& on_stretch) const {
  constexpr size_t values_at_once = 8'000'000;
  const size_t length = std::max<size_t>(1, values_at_once / plan_.places.space.size());
  for (size_t first = rows.first; first < rows.end; first += length)
    if (const Series stretch = gather(plan_, bins_, {first, std::min(first + length, rows.end)}, monitor_);
        !stretch.values.empty())
      on_stretch(stretch);
}

}  // namespace eofcast::io
