#pragma once

#include <string>
#include <vector>

#include "app/recipe/document.hpp"
#include "core/keys.hpp"

/// What the readers of a recipe's tables share. Each throws `UsageError`, and says where the fault was written.
namespace eofcast::app {

/// For an unknown key, the error gives the table that has it or else the nearest name.
const Key& find_key(const Keys& keys, const Entry& entry, const std::string& table);
void assign_all(const Section& section, const Keys& keys, const std::string& table);
/// `known` are the tables that could stand there, beside those of the settings.
[[noreturn]] void unknown_table(const std::string& name, const std::string& origin, std::vector<std::string> known);
void refuse_nesting(const Section& child, const std::string& table);
/// Where a key was given, which may be `--set`; or else where its table was.
const std::string& origin_of(const Section& section, const std::string& key);
void check_date(const std::string& text, const std::string& key, const std::string& origin);

}  // namespace eofcast::app
