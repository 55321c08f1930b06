#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/recipe/document.hpp"
#include "core/keys.hpp"

/// Moves values between recipe entries and the option structs that list their keys.
namespace eofcast::app {

/// Checks an entry's type and range, and stores it. `table` is for messages, and empty at the top of a recipe.
void assign(const Key& key, const Entry& entry, const std::string& table);

/// The key's present value, unless it is "not given".
std::optional<Entry> current_value(const Key& key);

bool holds_list(const Key& key);

/// The candidate that takes the fewest edits to reach.
std::string nearest(const std::string& word, const std::vector<std::string>& candidates);

/// "model.kind", or the bare name at the top of a recipe.
std::string qualified(const std::string& table, const std::string& name);

std::string joined(const std::vector<std::string>& words, const std::string& separator = ", ");

}  // namespace eofcast::app
