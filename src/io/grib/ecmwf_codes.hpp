#pragma once

#include <string_view>

#include "io/text.hpp"

namespace eofcast::io {

/// ERA5T, which final ERA5 replaces some months later.
inline constexpr int preliminary_expver = 5;

/// Whether a value of this `stepType` is made of the time up to its stamp.
inline bool covers_its_step(std::string_view step_type) { return is_one_of(step_type, {"accum", "avg", "max", "min"}); }

/// By short name, for files that do not say so themselves.
inline bool is_ecmwf_accumulation(std::string_view name) {
  return is_one_of(name, {"tp", "cp", "lsp", "sf", "e", "pev", "ro", "sro", "ssro", "smlt", "ssrd", "strd", "ssr",
                          "str", "sshf", "slhf", "tisr", "tsr", "ttr"});
}

}  // namespace eofcast::io
