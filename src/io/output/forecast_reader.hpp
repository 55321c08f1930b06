#pragma once

#include <string>
#include <vector>

#include "io/netcdf_file.hpp"
#include "io/output/forecast_source.hpp"

namespace eofcast::io {

/// Whether a file can be read as NetCDF, and has a variable over `init` and `lead`.
bool holds_forecasts(const std::string& path);

/// Reads a file in the layout of `ForecastWriter` an issue at a time. Other systems' files may order their
/// dimensions in any way, pack their values, leave out `valid_time`, have a scalar `init` or `lead`, and give members
/// in place of a mean.
class ForecastReader final : public ForecastSource {
 public:
  /// `variable` may be empty if the file names its forecast, or has only one.
  ForecastReader(const std::string& path, const std::string& variable);

  Forecast read(size_t issue) const override;
  std::string attribute(const std::string& name) const override { return file_.text(NetcdfFile::global, name); }
  Reference reference(size_t issue) const override;
  Matrix<float> hindcast_score(size_t issue, const std::string& metric, bool of_boxes) const override;

 private:
  int choose_variable(const std::string& wanted) const;
  int coordinate(const std::string& name) const;
  void read_times();
  void read_space();
  void read_grid();
  /// One matrix of lead x place for each point of the dimension `layer`, or just one if the variable lacks it.
  /// None if there is no such variable. With no `places`, they are the index boxes or else a lone series.
  std::vector<Matrix<float>> read_layers(const std::string& name, size_t issue, const std::string& layer,
                                         std::vector<int> places) const;

  NetcdfFile file_;
  int variable_;
  std::string member_dimension_ = "member";
  std::vector<int> space_dimensions_;
};

}  // namespace eofcast::io
