#include "study/tide_exhibits.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "transform/tide.hpp"

namespace eofcast {

std::vector<Exhibit> tide_exhibits(const Climatology& climatology, const Series& target) {
  constexpr size_t most_places = 8;
  if (!climatology.has_tide()) return {};
  const Space& space = target.space;
  Table table{.header = {"Place", "Constituent", "Period (hours)", "Amplitude", "Phase lag (degrees)"}};
  for (size_t place = 0; place < std::min(most_places, climatology.size()); ++place) {
    const size_t at = climatology.locations()[place];
    const std::string name =
        space.is_grid() ? fmt::format("{:g}, {:g}", space.latitude[at], space.longitude[at]) : space.names[at];
    for (size_t position = 0; const size_t constituent : climatology.constituents()) {
      const std::complex<double> constant = climatology.tidal_constant(position++, place);
      table.rows.push_back({name, constituent_name(constituent), constituent_period_hours(constituent),
                            std::abs(constant), std::fmod(std::arg(constant) * 180 / std::numbers::pi + 360, 360)});
    }
  }
  return {{"Tidal constituents",
           "Fitted to the training period, with nodal corrections. The phases are Greenwich lags if the record's times "
           "are UTC.",
           std::move(table)}};
}

}  // namespace eofcast
