#pragma once

#include "data/shape.hpp"
#include "report/encode.hpp"

namespace eofcast::report {

/// The districts and borders, in the form of the coastlines but in ten-thousandths of a degree, and with no more points
/// than a map of the space can show.
Json encode(const Boundaries& boundaries, const Space& space, Detail detail);

}  // namespace eofcast::report
