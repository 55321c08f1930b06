#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/monitor.hpp"

/// The commands that start from a stored model.
namespace eofcast::app {

struct ModelRequest {
  std::string model;
  /// Paths, globs or URLs. Each goes to the inputs of the model that it fits; an input that gets none is read from
  /// where the model's recipe says.
  std::vector<std::string> data;
  std::string out;
  /// As `--set`, for `[target]`, `[[predictor]]`, `[[guidance]]`, `[bulletin]` and the title alone.
  std::vector<std::string> overrides = {};
  /// Skip the check of the values against the range that the model was fitted to.
  bool trust_values = false;
};

struct IssueOptions {
  /// Partial dates. If either is given, there is a forecast for each issue time from one to the other.
  std::string from, until;
  /// Refuse data whose newest step ended more than this many days ago.
  std::optional<double> max_age_days;
  /// In place of the dates, for a seasonal model: the year in which the season to forecast ends.
  std::optional<int> year = {};
};

/// What `forecast` writes.
struct Products {
  /// Each is NetCDF unless it ends in .csv, .tsv (CPT) or .tif.
  std::vector<std::string> files = {};
  /// The bulletin, and a table of the districts and index boxes. Either may be empty.
  std::string report = {}, areas = {};
};

/// Forecasts with no training. The request's `out`, if it has one, is one more of the files.
void forecast(const ModelRequest& request, const IssueOptions& issues, Monitor& monitor, Products products = {});

/// Writes the model, trained on with the data. `out` may be the model itself.
void update(const ModelRequest& request, Monitor& monitor);

}  // namespace eofcast::app
