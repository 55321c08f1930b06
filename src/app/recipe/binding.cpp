#include "app/recipe/binding.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/matrix.hpp"
#include "core/text.hpp"

namespace eofcast::app {
namespace {

/// Converts the values of one entry to the types that a key can hold.
class Converter {
 public:
  Converter(const Key& key, const Entry& entry, const std::string& table)
      : key_(key), entry_(entry), name_(qualified(table, key.name)) {}

  template <class T>
  void operator()(T* slot) const {
    if (entry_.list) refuse("a single value");
    convert(entry_.values.front(), *slot);
  }

  template <class T>
  void operator()(std::optional<T>* slot) const {
    (*this)(&slot->emplace());
  }

  template <class T>
  void operator()(std::vector<T>* slot) const {
    slot->resize(entry_.values.size());
    for (size_t i = 0; i < slot->size(); ++i) convert(entry_.values[i], (*slot)[i]);
  }

 private:
  [[noreturn]] void refuse(const std::string& expected, const std::string& advice = {}) const {
    throw UsageError("{}: {} must be {}; found {}{}", entry_.origin, name_, expected, toml_text(entry_), advice);
  }

  double number(const Scalar& value, const std::string& kind, double least, double most) const {
    if (std::holds_alternative<std::string>(value) || std::holds_alternative<bool>(value)) refuse(kind);
    const auto* count = std::get_if<std::int64_t>(&value);
    const double result = count ? static_cast<double>(*count) : std::get<double>(value);
    if (std::isnan(result) || (std::isinf(result) && !key_.may_be_infinite)) refuse(kind);
    if (result >= least && result <= most) return result;
    refuse(std::isinf(most) ? fmt::format("{} of at least {}", kind, least)
                            : fmt::format("{} from {} to {}", kind, least, most));
  }

  void convert(const Scalar& value, bool& out) const {
    if (!std::holds_alternative<bool>(value)) refuse("true or false");
    out = std::get<bool>(value);
  }

  /// `missing = nan` says that no code means missing.
  void convert(const Scalar& value, double& out) const {
    const auto* real = std::get_if<double>(&value);
    out =
        real && std::isnan(*real) && key_.name == "missing" ? *real : number(value, "a number", key_.least, key_.most);
  }

  void convert(const Scalar& value, int& out) const {
    const double result =
        number(value, "a whole number", std::max<double>(key_.least, INT_MIN), std::min<double>(key_.most, INT_MAX));
    if (result != std::floor(result)) refuse("a whole number");
    out = static_cast<int>(result);
  }

  /// A bare year, or a station's number, counts as text.
  void convert(const Scalar& value, std::string& out) const {
    const auto* text = std::get_if<std::string>(&value);
    if (!text && !std::holds_alternative<std::int64_t>(value)) refuse("text in quotes");
    out = text ? *text : toml_text(value);
    if (key_.choices.empty() || std::ranges::count(key_.choices, out) > 0) return;
    refuse("one of " + joined(key_.choices), fmt::format(". Did you mean \"{}\"?", nearest(out, key_.choices)));
  }

  const Key& key_;
  const Entry& entry_;
  std::string name_;
};

void collect(int value, Entry& entry) { entry.values.emplace_back(std::int64_t{value}); }
void collect(bool value, Entry& entry) { entry.values.emplace_back(value); }
void collect(double value, Entry& entry) { entry.values.emplace_back(value); }

void collect(const std::string& value, Entry& entry) {
  if (entry.list || !value.empty()) entry.values.emplace_back(value);
}

template <class T>
void collect(const std::optional<T>& value, Entry& entry) {
  if (value) collect(*value, entry);
}

template <class T>
void collect(const std::vector<T>& values, Entry& entry) {
  entry.list = true;
  for (const T& value : values) collect(value, entry);
}

Entry entry_of(const Key& key) {
  Entry entry{.name = key.name};
  std::visit([&](const auto* slot) { collect(*slot, entry); }, key.slot);
  return entry;
}

/// Two neighbours typed in the wrong order count as one edit.
size_t edit_distance(const std::string& typed, const std::string& b) {
  const std::string a = lower_case(typed);
  Matrix<size_t> edits(a.size() + 1, b.size() + 1);
  std::iota(edits.row(0).begin(), edits.row(0).end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    edits(i, 0) = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      edits(i, j) =
          std::min({edits(i - 1, j - 1) + (a[i - 1] == b[j - 1] ? 0 : 1), edits(i - 1, j) + 1, edits(i, j - 1) + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        edits(i, j) = std::min(edits(i, j), edits(i - 2, j - 2) + 1);
    }
  }
  return edits(a.size(), b.size());
}

}  // namespace

void assign(const Key& key, const Entry& entry, const std::string& table) {
  std::visit(Converter(key, entry, table), key.slot);
}

std::optional<Entry> current_value(const Key& key) {
  Entry entry = entry_of(key);
  if (entry.values.empty()) return std::nullopt;
  return entry;
}

bool holds_list(const Key& key) { return entry_of(key).list; }

std::string nearest(const std::string& word, const std::vector<std::string>& candidates) {
  // "lat" is nearer to "latitude" than to "mask", whatever the count of edits.
  const auto distance = [&](const std::string& candidate) {
    return word.size() > 2 && candidate.starts_with(word) ? size_t{1} : edit_distance(word, candidate);
  };
  return std::ranges::min(candidates, {}, distance);
}

std::string qualified(const std::string& table, const std::string& name) {
  return table.empty() ? name : table + "." + name;
}

std::string joined(const std::vector<std::string>& words, const std::string& separator) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) text += (i > 0 ? separator : "") + words[i];
  return text;
}

}  // namespace eofcast::app
