#pragma once

#include "core/keys.hpp"

namespace eofcast {

/// The recipe's `[search]` table.
struct SearchSettings {
  /// "genetic" or "random"; empty for no search.
  std::string method;

  Keys keys() { return {choice("method", &method, {"genetic", "random"})}; }
};

}  // namespace eofcast
