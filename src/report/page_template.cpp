#include "report/page_template.hpp"

#include "core/error.hpp"

namespace eofcast::report {
namespace {

/// Takes the text before `mark`, and the mark, off the front of the page, and returns the text.
std::string_view take_until(std::string_view& page, std::string_view mark) {
  const size_t at = page.find(mark);
  if (at == page.npos) throw Error("a page's template lacks {}", mark);
  const std::string_view text = page.substr(0, at);
  page.remove_prefix(at + mark.size());
  return text;
}

void append_escaped(std::string& html, std::string_view text) {
  constexpr std::string_view special = "&<>\"'", entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
  for (const char c : text)
    if (const size_t at = special.find(c); at != special.npos)
      html += entities[at];
    else
      html += c;
}

}  // namespace

/// A name means a slot of the innermost item that has it.
struct Slots::Scope {
  const Slots& item;
  const Scope* outer;

  const Slots& operator[](std::string_view name) const {
    static const Slots empty;
    if (name == ".") return item;
    if (const auto found = item.named_.find(name); found != item.named_.end()) return found->second;
    return outer != nullptr ? (*outer)[name] : empty;
  }
};

void Slots::fill(std::string_view page, const Scope& scope, std::string& html) {
  while (page.find("{{") != page.npos) {
    html += take_until(page, "{{");
    const std::string_view tag = take_until(page, page.starts_with('{') ? "}}}" : "}}");
    if (tag.starts_with('{')) {
      html += scope[tag.substr(1)].text_;
    } else if (tag.starts_with('>')) {
      fill(scope[tag.substr(1)].text_, scope, html);
    } else if (tag.starts_with('#') || tag.starts_with('^')) {
      const std::string_view name = tag.substr(1), body = take_until(page, "{{/" + std::string(name) + "}}");
      const std::vector<Slots>& items = scope[name].items_;
      if (tag.starts_with('#'))
        for (const Slots& item : items) fill(body, {item, &scope}, html);
      else if (items.empty())
        fill(body, scope, html);
    } else {
      append_escaped(html, scope[tag].text_);
    }
  }
  html += page;
}

std::string Slots::fill(std::string_view page) const {
  std::string html;
  fill(page, {*this, nullptr}, html);
  return html;
}

}  // namespace eofcast::report
