#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

/// TOML as plain structs, so that one file alone depends on the parser.
namespace eofcast::app {

/// A TOML date is held as its ISO text.
using Scalar = std::variant<bool, std::int64_t, double, std::string>;

struct Entry {
  std::string name;
  std::vector<Scalar> values;
  bool list = false;
  /// Where a message points: "recipe.toml, line 3", or "--set".
  std::string origin;
};

/// A table. Each element of an array of tables is a child of its own, under the same name.
struct Section {
  std::string name;
  std::vector<Entry> entries;
  std::vector<Section> children;
  std::string origin;

  /// Adds an entry, or replaces the one of that name.
  void set(Entry entry);
};

/// `origin` names the text in messages. Throws `UsageError`.
Section parse_document(const std::string& text, const std::string& origin);

/// A value as typed on a command line: TOML if it parses, else a string or a bracketed list of strings.
Entry parse_entry(std::string name, const std::string& text, const std::string& origin);

std::string toml_text(const Scalar& value);
std::string toml_text(const Entry& entry);

}  // namespace eofcast::app
