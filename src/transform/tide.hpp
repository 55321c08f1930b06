#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/time_axis.hpp"

namespace eofcast {

/// The constituents of the astronomical tide, by their numbers in one list, which model files store.

size_t constituent_count();
std::string constituent_name(size_t constituent);
double constituent_period_hours(size_t constituent);
/// Whether it needs the Moon. The others could as well be the daily cycle of the weather, changing with the season.
bool is_lunar(size_t constituent);

/// Those that a record of several steps a day can tell apart, the most important first. By Rayleigh's criterion, each
/// must gain a whole cycle over the record on every one before it, as the time step aliases them.
std::vector<size_t> resolved_constituents(const TimeAxis& time);

/// Appends f cos(V + u) and f sin(V + u) of each constituent: its equilibrium argument at Greenwich, with the nodal
/// corrections. The coefficients of these two are A cos(g) and A sin(g), for an amplitude A and a phase lag g.
void append_tidal_terms(std::span<const size_t> constituents, Instant instant, std::vector<float>& terms);

}  // namespace eofcast
