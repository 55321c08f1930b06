#pragma once

#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace eofcast {

/// Binds one key of a recipe table to the member of an option struct that holds it. Each option struct lists its
/// own keys, and the recipe reader parses, checks, suggests and writes from that list alone.
struct Key {
  /// An empty optional, string or list is "not given". A list also accepts a single value.
  using Slot = std::variant<bool*, int*, double*, std::string*, std::optional<bool>*, std::optional<int>*,
                            std::optional<double>*, std::vector<int>*, std::vector<double>*, std::vector<std::string>*>;

  std::string name;
  Slot slot;
  /// Inclusive bounds of a number, or of each number in a list.
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  /// The values that a string, or each string in a list, may take; any if empty.
  std::vector<std::string> choices = {};
  bool may_be_infinite = false;
};

using Keys = std::vector<Key>;

inline Key choice(std::string name, Key::Slot slot, std::vector<std::string> choices) {
  return {.name = std::move(name), .slot = slot, .choices = std::move(choices)};
}

}  // namespace eofcast
