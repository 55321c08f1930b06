#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "report/detail.hpp"
#include "report/page_template.hpp"
#include "report/report.hpp"

/// What the report and the bulletin have in common.
namespace eofcast::report {

/// Names and values.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// The title, notes, credits, libraries and lines of the maps.
Slots common_slots(const ReportInput& input);
Slots slots_of(const Facts& facts);
/// Fills a template, with less and less detail until the page is small enough.
std::string render_page(const char* page, Slots slots, const std::function<void(Slots&, Detail)>& add_detail);

}  // namespace eofcast::report
