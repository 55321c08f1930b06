#include "core/archive.hpp"

#include "core/error.hpp"

namespace eofcast {

void Archive::put(const std::string& name, Value value) { values_[name] = std::move(value); }

void Archive::put_count(const std::string& name, size_t count) { put(name, static_cast<std::int64_t>(count)); }

void Archive::put_counts(const std::string& name, const std::vector<size_t>& counts) {
  put(name, Integers(counts.begin(), counts.end()));
}

void Archive::put_child(const std::string& name, Archive child) { children_[name] = std::move(child); }

bool Archive::has(const std::string& name) const { return values_.contains(name) || children_.contains(name); }

size_t Archive::count(const std::string& name) const {
  const std::int64_t stored = get<std::int64_t>(name);
  if (stored < 0) damaged(name);
  return static_cast<size_t>(stored);
}

std::vector<size_t> Archive::counts(const std::string& name) const {
  const auto& stored = get<Integers>(name);
  return {stored.begin(), stored.end()};
}

const Archive& Archive::child(const std::string& name) const {
  const auto found = children_.find(name);
  if (found == children_.end()) damaged(name);
  return found->second;
}

Archive Archive::take(const std::string& name) {
  auto node = children_.extract(name);
  if (node.empty()) damaged(name);
  return std::move(node.mapped());
}

void require_intact(bool intact) {
  if (!intact) throw DataError("the stored model is damaged: its parts do not fit together; run its recipe again");
}

const Archive::Value& Archive::value(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) damaged(name);
  return found->second;
}

void Archive::damaged(const std::string& name) {
  throw DataError("the stored model is damaged: its entry '{}' is absent or of the wrong type; run its recipe again",
                  name);
}

}  // namespace eofcast
