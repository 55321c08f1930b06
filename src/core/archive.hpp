#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/matrix.hpp"

namespace eofcast {

/// A tree of named values: how a fitted object saves itself without knowing a file format. Names are lower-case
/// words joined by underscores, or digits. Reading a name that is absent or of another type throws `DataError`.
class Archive {
 public:
  using Integers = std::vector<std::int64_t>;
  using Texts = std::vector<std::string>;
  using Value = std::variant<std::int64_t, double, std::string, Integers, std::vector<float>, std::vector<double>,
                             Texts, Matrix<float>, Matrix<double>>;

  void put(const std::string& name, Value value);
  void put_count(const std::string& name, size_t count);
  void put_flag(const std::string& name, bool flag) { put_count(name, flag ? 1 : 0); }
  void put_counts(const std::string& name, const std::vector<size_t>& counts);
  void put_child(const std::string& name, Archive child);

  bool has(const std::string& name) const;
  /// T is one of the types of `Value`.
  template <class T>
  const T& get(const std::string& name) const {
    if (const T* found = std::get_if<T>(&value(name))) return *found;
    damaged(name);
  }
  size_t count(const std::string& name) const;
  bool flag(const std::string& name) const { return count(name) != 0; }
  std::vector<size_t> counts(const std::string& name) const;
  const Archive& child(const std::string& name) const;
  /// Removes a child and returns it, without a copy.
  Archive take(const std::string& name);

  const std::map<std::string, Value>& values() const { return values_; }
  const std::map<std::string, Archive>& children() const { return children_; }

 private:
  const Value& value(const std::string& name) const;
  [[noreturn]] static void damaged(const std::string& name);

  std::map<std::string, Value> values_;
  std::map<std::string, Archive> children_;
};

/// Throws `DataError` unless a part of a stored model fits the others.
void require_intact(bool intact);

}  // namespace eofcast
