#pragma once

#include <string>
#include <vector>

#include "data/shape.hpp"
#include "report/report.hpp"

namespace eofcast {

/// One forecast, as a service publishes it.
struct Bulletin {
  /// Empty for the name of the variable.
  std::string title;
  bool simulated = false;
  /// Who issues it, and what the forecaster has to say.
  std::string issuer, remarks;
  /// As `bulletin.mask`.
  std::string mask;
  const Task& task;
  Forecast forecast;
  /// That of the hindcast. It has no issues if it is not known.
  const Verification& skill;
  const Boundaries& boundaries;
  std::vector<std::string> notes;
  std::string version;
  /// What a reader must not miss, such as that the model has seen the outcome.
  std::vector<std::string> cautions = {};
  /// What came of the forecast, as lead x location. With it, the page is a review.
  Matrix<float> observed = {};
  /// False if only the chances were issued, and the mean merely says where.
  bool has_values = true;
};

/// One page of HTML that works offline, and prints on A4 or Letter.
std::string render_bulletin(Bulletin bulletin);

/// What an overview shows of one bulletin.
struct OverviewSheet {
  /// The folder that holds the bulletin, and what it is forecast from.
  std::string folder, lead;
  std::string season, verdict;
  double rpss = 0, correlation = 0;
  /// The data of its map, as JSON. Empty if its predictors have not arrived.
  std::string page = {};
};

/// Sets the sheet's season and page.
void add_map(const Bulletin& bulletin, OverviewSheet& sheet);

/// The outlooks of several seasons and lead times, side by side. Of `common` it takes the title, task and boundaries.
std::string render_overview(const ReportInput& common, const std::string& issuer,
                            const std::vector<OverviewSheet>& sheets);

}  // namespace eofcast
