#include "app/workings_files.hpp"

#include "io/output/cf_file.hpp"
#include "io/output/csv.hpp"

namespace eofcast::app {
namespace {

void write_modes(const Workings& workings, const Series& record, io::CfFile file) {
  const TimeAxis& time = record.time;
  const int mode = file.dimension("mode", 0), fit = file.dimension("fit", 0);
  const int steps =
      file.axis("time", {time.stamps.begin(), time.stamps.end()},
                {{"long_name", time.dated() ? "time" : "step; those of earlier trajectories are negative"},
                 {"units", time.dated() ? "seconds since 1970-01-01 00:00:00" : "1"},
                 {"calendar", calendar_name(time.calendar)}});
  const std::string& units = record.variable.units;
  const auto numbers = file.integers("mode", {mode}, {{"long_name", "mode"}});
  const auto coefficients = file.floats("coefficients", {mode, steps},
                                        {{"long_name", "projection of the anomalies on the mode"}, {"units", units}});
  const auto values = file.floats("singular_values", {mode}, {{"long_name", "singular value"}, {"units", units}});
  const auto ric =
      file.floats("ric", {mode}, {{"long_name", "share of the variance in the modes up to this one"}, {"units", "1"}});
  const size_t patterns = file.field("modes", {mode}, {{"long_name", "POD mode"}, {"units", "1"}});
  file.put_field(file.field("mean", {fit}, {{"long_name", "mean of the training period"}, {"units", units}}), 0,
                 workings.mean);
  std::vector<float> track(time.size());
  for (size_t i = 0; i < workings.modes.rows(); ++i) {
    const int number = static_cast<int>(i) + 1;
    const auto value = static_cast<float>(workings.singular_values[i]), share = static_cast<float>(workings.ric[i]);
    for (size_t row = 0; row < track.size(); ++row) track[row] = workings.coefficients(row, i);
    file.put_integers(numbers, i, &number);
    file.put_floats(coefficients, i, track.data());
    file.put_floats(values, i, &value);
    file.put_floats(ric, i, &share);
    file.put_field(patterns, i, workings.modes.view().row_range(i, 1));
  }
  file.close();
}

void write_weights(const std::vector<Workings::Array>& arrays, io::CfFile file) {
  for (const auto& [name, meaning, values] : arrays) {
    const auto id =
        file.floats(name, {file.dimension(name + "_row", 0), file.dimension(name + "_column", values.columns())},
                    {{"long_name", meaning}});
    for (size_t row = 0; row < values.rows(); ++row) file.put_floats(id, row, values.row(row).data());
  }
  file.close();
}

}  // namespace

void write_workings(const Study& study, const Series& record, const Provenance& provenance, io::RunFolder& folder) {
  const Workings& workings = study.workings;
  if (!workings.modes.empty())
    write_modes(workings, record, {folder.draft("modes.nc"), record.space, provenance.attributes("modes")});
  if (!workings.weights.empty())
    write_weights(workings.weights, {folder.draft("weights.nc"), provenance.attributes("weights")});
  if (!workings.training.rows.empty()) io::write_text(folder.draft("training.csv"), io::csv_text(workings.training));
  if (!study.trials.rows.empty()) io::write_text(folder.draft("search.csv"), io::csv_text(study.trials));
}

}  // namespace eofcast::app
