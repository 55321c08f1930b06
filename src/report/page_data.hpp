#pragma once

#include <string>

#include "report/detail.hpp"
#include "report/report.hpp"

namespace eofcast::report {

/// All that the page draws, as JSON that is safe inside a script element.
std::string page_data(const ReportInput& input, Detail detail);

}  // namespace eofcast::report
