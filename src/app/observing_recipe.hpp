#pragma once

#include <string>
#include <vector>

#include "app/recipe/recipe.hpp"
#include "app/verify.hpp"
#include "io/output/forecast_source.hpp"

namespace eofcast::app {

/// How to read the observations: as the forecast's own run did, if it says, and else over the forecast's area. Stations
/// that a grid is verified at are read by the request's keys alone. `shown_as` names the forecasts.
Recipe observing_recipe(const VerifyRequest& request, const io::ForecastSource& file,
                        const std::vector<std::string>& observations, const std::string& shown_as, Monitor& monitor);

}  // namespace eofcast::app
