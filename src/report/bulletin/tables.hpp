#pragma once

#include "report/bulletin/outlook.hpp"
#include "report/page_shell.hpp"

namespace eofcast::report {

/// One for each group of places. They are written into the page as text, so that they print and paste.
Slots place_tables(const Outlook& outlook, Detail detail);

/// A row for each outlook of an overview.
Slots overview_tables(const std::vector<OverviewSheet>& sheets);

}  // namespace eofcast::report
