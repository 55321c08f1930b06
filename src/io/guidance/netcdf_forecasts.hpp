#pragma once

#include "io/guidance/forecast_part.hpp"
#include "io/netcdf/structure.hpp"
#include "io/time/lead.hpp"

namespace eofcast::io {

/// The starts, leads, members and models of a variable in a NetCDF file or its kin.
class NetcdfForecasts {
 public:
  /// Throws `DataError` if the variable holds no forecasts that can be used.
  NetcdfForecasts(const Structure& structure, const NetcdfVariable& variable, const ForecastTarget& target);

  /// The starts are the steps, and leads, members and models are among the levels.
  const AxisRoles& axes() const { return axes_; }
  /// For each pair of start and lead, start by start.
  Times times(std::optional<Calendar> calendar) const;
  /// `part` has those times.
  ForecastPart maps(Part part, std::optional<Calendar> calendar, std::optional<double> level) const;

 private:
  /// Whether the leads count on from a last observation, which is stamped `init`.
  bool counts_from_observation() const;
  LeadTime lead_unit() const;
  std::optional<Calendar> calendar_for(std::optional<Calendar> stated) const;
  /// One for each of the times, with no member or model yet.
  std::vector<ForecastMap> pairs_of(const Times& times, std::optional<Calendar> calendar) const;
  void count_from_observation(std::vector<ForecastMap>& pairs, Calendar own, std::optional<Calendar> stated) const;
  std::vector<double> member_numbers() const;
  std::vector<std::string> model_names() const;
  size_t length(int dimension) const { return dimension < 0 ? 1 : file_.dimension_length(dimension); }

  const Structure& structure_;
  const ArrayFile& file_;
  const NetcdfVariable& variable_;
  ForecastTarget target_;
  int member_dimension_ = -1, model_dimension_ = -1;
  AxisRoles axes_;
};

}  // namespace eofcast::io
