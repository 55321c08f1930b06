#pragma once

#include <map>

#include "io/table/table.hpp"

namespace eofcast::io {

/// What some numbers, and some words in lower case, stand for.
struct Recoding {
  std::map<float, float> numbers;
  std::map<std::string, float> words;
};

/// By the column or station that they are for; the empty name is for all.
using Recodes = std::map<std::string, Recoding>;

/// Reads "32700 = 0", "Ip = 0" and "PRES: 9999 999.9 = NA". Throws `UsageError` for an entry of another form.
Recodes parse_recodes(const std::vector<std::string>& entries);

/// The entries for a station's quantity, for its name and for all, in that order of precedence.
Recoding recoding_for(const Station& station, const Recodes& recodes);

}  // namespace eofcast::io
