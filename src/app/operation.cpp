#include "app/operation.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "app/conform.hpp"
#include "app/data_shares.hpp"
#include "app/guidance_inputs.hpp"
#include "app/inputs.hpp"
#include "app/stored_recipe.hpp"
#include "core/error.hpp"
#include "io/inspect.hpp"
#include "io/output/checksum.hpp"

namespace eofcast::app {
namespace {

namespace fs = std::filesystem;

/// A nightly forecast must not read a whole archive just to name it.
constexpr double most_bytes_to_checksum = 1 << 30;

/// A gauge that is down has a column with no value, which the reader leaves out. It still gets its forecast.
void add_silent_stations(Series& series, const Space& wanted, io::Source source, Monitor& monitor) {
  if (wanted.is_grid() || series.space.is_grid() || !series.time.dated()) return;
  std::vector<size_t> columns(series.space.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<std::string> names = series.space.names;
  for (const std::string& name : wanted.names) {
    if (std::ranges::count(names, name) > 0) continue;
    source.variable = {name};
    try {
      const std::vector<io::VariableSummary> found = io::inspect(source, {}, monitor);
      if (found.size() != 1 || found.front().locations > 0 || found.front().grid.empty()) break;
    } catch (const DataError&) {
      break;
    }
    names.push_back(name);
    columns.push_back(unobserved);
    series.notes.push_back(fmt::format("The station {} has no value in these data.", name));
  }
  if (names.size() == series.space.size()) return;
  series.values = pick_columns(series.values, columns);
  series.space = Space::of_stations(std::move(names));
}

}  // namespace

Operation::Operation(const ModelRequest& request, Monitor& monitor)
    : request_(request),
      monitor_(monitor),
      model_(StoredModel::load(request.model)),
      recipe_(recipe_to_operate(model_, request, monitor)) {
  share_out_data(model_, request, recipe_, monitor);
  forecaster_ = load_forecaster(model_.pipeline, recipe_.settings);
  local_ = with_local_files(recipe_, monitor, &notes_);
  files_ = input_files(local_);
  if (!request.out.empty()) io::refuse_to_overwrite(request.out, files_);
}

Task Operation::read(size_t rows) {
  Task task{.indices = model_.indices};
  for (size_t position = 0; position < model_.inputs.size(); ++position) {
    const KnownInput& known = model_.inputs[position];
    io::ReadOptions options;
    // Three rows tell the time step.
    if (position == 0 && rows > 0 && known.space.is_grid()) options.last_rows = std::max<size_t>(rows, 3);
    const io::Source& local = local_.inputs()[position]->source;
    Series series = io::read_series(local, options, monitor_);
    if (const size_t more = forecaster_->rows_needed(&series.time); options.last_rows && more > rows)
      series = io::read_series(local, {.last_rows = more}, monitor_);
    // A gap at the start of those rows was trimmed away.
    if (options.last_rows && series.time.size() < rows) series = io::read_series(local, {}, monitor_);
    add_silent_stations(series, known.space, local, monitor_);
    const std::string label = fmt::format("{} ({})", input_label(position), local.files.front());
    series = conform(std::move(series), known, label);
    known.values.check(series, {label, request_.trust_values});
    (position == 0 ? task.target : task.predictors.emplace_back()) =
        input_of(*recipe_.inputs()[position], position, std::move(series));
  }
  GuidanceInputs guidance = GuidanceInputs::at_hand(local_.guidance, task.target, monitor_);
  task.guidance = std::move(guidance.sources);
  for (const auto& more : {reading_notes(task), guidance.notes}) notes_.insert(notes_.end(), more.begin(), more.end());
  for (const std::string& note : notes_) monitor_.say(note);
  return task;
}

Provenance Operation::provenance(const std::string& command, const Task& task) const {
  Provenance result{command, title_of(recipe_, task), recipe_.simulated, public_recipe_text(recipe_), {}};
  double bytes = 0;
  std::error_code unsized;  // a Zarr store or an OPeNDAP dataset counts as too large
  for (const std::string& file : files_) bytes += static_cast<double>(fs::file_size(file, unsized));
  if (bytes <= most_bytes_to_checksum || command == "update") {
    result.inputs = checksums_of(files_, monitor_);
    return result;
  }
  for (const Input* input : inputs_of(task)) {
    io::Checksum checksum;
    checksum.add(std::as_bytes(input->series.values.flat()));
    result.inputs.push_back({fmt::format("values read for the {}", input->label), checksum.finish()});
  }
  for (const Guidance& source : task.guidance) {
    io::Checksum checksum;
    for (const Guidance::Start& start : source.starts)
      for (const auto* values : {&start.mean, &start.spread}) checksum.add(std::as_bytes(values->flat()));
    result.inputs.push_back({fmt::format("values read for the guidance {}", source.name), checksum.finish()});
  }
  return result;
}

}  // namespace eofcast::app
