#pragma once

#include "io/output/forecast_writer.hpp"

namespace eofcast::io {

/// Throws `UsageError`, naming `path`, unless the space is a grid that is even in latitude and longitude.
void require_raster(const Space& space, const std::string& path);

/// One forecast in WGS 84, with a named band for each of `all_fields` and lead. The mean's leads come first.
void write_geotiff(const Destination& destination, const ForecastLayout& layout, const Forecast& forecast);

}  // namespace eofcast::io
