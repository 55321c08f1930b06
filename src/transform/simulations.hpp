#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/archive.hpp"
#include "data/task.hpp"

namespace eofcast {

/// "sea surface temperature" or "rain"; empty for any other.
std::string known_quantity(const Variable& variable);

/// How the simulations stand in for one input of a task.
struct Counterpart {
  /// Where runs are sampled: the input's locations, thinned to a few thousand, or else its boxes.
  Space nodes;
  /// Of the input, for each node; empty for boxes.
  std::vector<size_t> locations;
  /// The cells from one node to the next.
  size_t stride = 1;
  /// Whether each place is scaled to one variance, as stations and rain are: models misjudge their sizes most.
  bool standardised = false;
  /// In a task of seasons, the months that the input is taken over.
  std::optional<Season> season;
  /// "steps of month" or "the season Dec-Feb".
  std::string timing;
  /// As `known_quantity` gives it.
  std::string quantity;

  /// `trained` are the input's locations with a value in the training period.
  static Counterpart of(const Task& task, const Input& input, const std::vector<size_t>& trained);
};

/// A place, and its neighbours to the south, north, west and east. It stands in for any that it lacks.
using Stencil = std::array<size_t, 5>;
std::vector<Stencil> stencils_of(const Space& space, size_t stride);

/// One variable of a run, as anomalies from the run's own climatology, in a size that its grid has no part in.
struct ReducedRecord {
  TimeAxis time;
  /// For each row, whether the run has it.
  std::vector<bool> present;
  /// Row x mode and mode x node, in the run's own leading modes. Empty if it lacks the variable, or never varies.
  Matrix<float> coefficients, patterns;
  /// The area of each node; 0 where the run has no values.
  std::vector<double> weight;
  /// For models in cell space: row x (site, point of its stencil) at a few sites, each in units of its own deviation,
  /// and each site's correlation from one step to the next.
  Matrix<float> sites;
  std::vector<float> persistence;

  struct Options {
    bool cycle = true, with_sites = false;
    /// Chooses the sites, which differ from run to run.
    size_t number = 0;
  };
  /// The series lies on the nodes, and has the input's steps or seasons.
  static ReducedRecord of(const Series& series, const Counterpart& counterpart, const Options& options);
};

struct SimulatedRun {
  /// The climate model, which several runs may share.
  std::string model;
  /// The target, then the predictors.
  std::vector<ReducedRecord> records;
};

/// All that a task knows from simulations: their runs, or else what a stored model has learnt from others.
struct Simulations {
  /// The target, then the predictors.
  std::vector<Counterpart> counterparts;
  std::vector<SimulatedRun> runs;
  /// Whether the runs' seasonal cycles were removed.
  bool cycle = true;
  std::optional<Archive> learnt;
};

/// Whether a run on the nodes moves in step with an observed record on the dates that they share, as a reanalysis does.
bool follows_observations(const Series& run, const Series& observed, const Counterpart& counterpart);

}  // namespace eofcast
