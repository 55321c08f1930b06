#pragma once

#include <optional>
#include <string>

#include "study/search/trial.hpp"

/// A trial as one line of JSON, for the journal and for other ranks. Numbers come back with the same bits.
namespace eofcast::search {

std::string write_line(const Finished& finished, const std::string& fingerprint);

/// Nothing unless the line is whole, of this format and of the search with this fingerprint.
std::optional<Finished> read_line(const std::string& line, const std::string& fingerprint);

}  // namespace eofcast::search
