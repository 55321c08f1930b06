#pragma once

#include <string>
#include <vector>

#include "report/bulletin/outlook.hpp"

namespace eofcast::report {

/// The few sentences that a reader should take away.
std::vector<std::string> key_messages(const Outlook& outlook);

/// Paragraphs on how to read the page, and how far to trust it.
std::vector<std::string> explanations(const Outlook& outlook);

}  // namespace eofcast::report
