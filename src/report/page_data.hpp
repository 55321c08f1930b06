#pragma once

#include <string>

#include "report/encode.hpp"
#include "report/report.hpp"

namespace eofcast::report {

/// All that the page draws. `more` joins the layers of the forecast's maps.
Json page_data(const ReportInput& input, Detail detail, std::span<const Layer> more = {});

/// As text that is safe inside a script element.
std::string script_text(const Json& data);

}  // namespace eofcast::report
