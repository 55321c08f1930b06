#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace eofcast::report {

/// What fills a template: a text, a list, or named slots. A flag is a list of one item or none.
class Slots {
 public:
  Slots() = default;
  Slots(std::string text) : text_(std::move(text)) {}
  Slots(const char* text) : text_(text) {}
  Slots(bool flag) : items_(flag ? 1 : 0) {}
  Slots(const std::string& name, Slots value) { set(name, std::move(value)); }

  void set(const std::string& name, Slots value) { named_.insert_or_assign(name, std::move(value)); }
  void push_back(Slots item) { items_.push_back(std::move(item)); }

  /// The template is in Mustache's notation: {{name}} is text, escaped for HTML, {{{name}}} is markup, and {{>name}} is
  /// a further template. {{#name}}...{{/name}} is repeated for each item, {{.}}, and {{^name}}...{{/name}} stands if
  /// there is none. A slot that is not set is empty. Throws `Error` if a tag or a section is not closed.
  std::string fill(std::string_view page) const;

 private:
  struct Scope;
  static void fill(std::string_view page, const Scope& scope, std::string& html);

  std::string text_;
  std::vector<Slots> items_;
  std::map<std::string, Slots, std::less<>> named_;
};

}  // namespace eofcast::report
