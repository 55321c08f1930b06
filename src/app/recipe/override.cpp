#include <algorithm>
#include <sstream>

#include "app/recipe/recipe.hpp"
#include "core/error.hpp"

namespace eofcast::app {
namespace {

bool is_position(const std::string& word) {
  return !word.empty() && word.size() < 5 && word.find_first_not_of("0123456789") == std::string::npos;
}

/// The child of that name at a position from 1, or the only one if the position is absent. One past the last is made.
Section& child_at(Section& parent, const std::string& name, std::optional<size_t> position, const std::string& origin) {
  std::vector<Section*> found;
  for (Section& child : parent.children)
    if (child.name == name) found.push_back(&child);
  if (!position && found.size() > 1)
    throw UsageError("{}: there are {} [[{}]] tables; say which, as in {}.1.KEY", origin, found.size(), name, name);
  const size_t wanted = position.value_or(1);
  if (wanted == found.size() + 1) return parent.children.emplace_back(Section{.name = name, .origin = origin});
  if (wanted == 0 || wanted > found.size())
    throw UsageError("{}: there is no {} {}; the recipe has {}, counted from 1", origin, name, wanted, found.size());
  return *found[wanted - 1];
}

}  // namespace

void apply_override(const std::string& assignment, Section& document) {
  const size_t equals = assignment.find('=');
  std::vector<std::string> words;
  std::istringstream path(assignment.substr(0, equals));
  for (std::string word; std::getline(path, word, '.');) words.push_back(word);
  if (equals == std::string::npos || words.empty())
    throw UsageError("--set needs table.key=value, such as model.kind=lim; found \"{}\"", assignment);

  const std::string origin = "--set";
  Section* section = &document;
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string& name = words[i];
    std::optional<size_t> position;
    if (i + 2 < words.size() && is_position(words[i + 1])) position = std::stoul(words[++i]);
    section = &child_at(*section, name, position, origin);
  }
  Entry entry = parse_entry(words.back(), assignment.substr(equals + 1), origin);
  const auto is_path = [&](const std::string& text) {
    return section->name == "bulletin" ? names_shapes(entry.name, text)
                                       : !text.empty() && (entry.name == "files" || entry.name == "mask" ||
                                                           entry.name == "rivals" || entry.name == "start_from");
  };
  for (Scalar& value : entry.values)
    if (auto* text = std::get_if<std::string>(&value); text && is_path(*text)) *text = anchored(*text);
  section->set(std::move(entry));
}

}  // namespace eofcast::app
