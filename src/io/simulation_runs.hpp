#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/dataset.hpp"
#include "io/join/bins.hpp"
#include "io/join/plan.hpp"

namespace eofcast::io {

/// The files that hold one variable of one simulated run.
struct RunFiles {
  /// The model and its variant, or else the files' name without its dates and its variable.
  std::string family;
  /// The family again, unless the files name their model.
  std::string model, experiment;
  /// In order of time.
  std::vector<Part> parts;
  /// The first stamp, and the last.
  Instant first = 0, last = 0;
  /// The reading keys. `level` also chooses among the members of a file.
  Source source;
  std::optional<double> member;

  /// How surely two variables or files are of one run, the higher the surer; 0 if they are not.
  int kinship(const RunFiles& other) const;
};

/// The variables of some files, each once. Tables have none.
std::vector<Offer> offers_of(const std::vector<std::string>& files, const Source& source, Monitor& monitor);

/// Sorts the files that have `source.variable` into runs. Files of one family form a run if they continue one another,
/// and each member of an ensemble is a run.
std::vector<RunFiles> find_runs(const std::vector<std::string>& files, const Source& source, Monitor& monitor);

/// Reads a run a stretch at a time.
class RunReader {
 public:
  /// Shorter steps are averaged to `step`, if that is a day, a week or a month.
  RunReader(const RunFiles& run, std::optional<Step> step, Monitor& monitor);

  const TimeAxis& time() const { return bins_.axis; }
  const Variable& variable() const { return plan_.variable; }
  /// The file, or the first of several, for messages.
  std::string subject() const { return plan_.subject(); }
  /// Gives some rows in stretches of bounded size. A stretch has only its rows and locations with data.
  void read(IndexRange rows, const std::function<void(const Series&)>& on_stretch) const;

 private:
  Monitor& monitor_;
  ReadingPlan plan_;
  Bins bins_;
};

}  // namespace eofcast::io
