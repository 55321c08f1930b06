#pragma once

#include <map>

#include "io/table/table.hpp"

namespace eofcast::io {

/// The entries of the key `recode`: "32700 = 0", "Ip = 0" or, for one column or station, "PRES: 9999 999.9 = NA".
class Recodes {
 public:
  /// Throws `UsageError` for an entry of another form.
  explicit Recodes(const std::vector<std::string>& entries);
  /// What numbers, and words in lower case, stand for at a station. An entry for that station comes before one for all.
  std::map<float, float> numbers_for(const Station& station) const { return entries_for(numbers_, station); }
  std::map<std::string, float> words_for(const Station& station) const { return entries_for(words_, station); }
  /// Throws `DataError` if an entry names none of the stations.
  void check_against(const std::vector<Station>& stations, const std::string& path) const;

 private:
  /// By the column or station that they are for; the empty name is for all.
  template <class From>
  using Entries = std::map<std::string, std::map<From, float>>;

  template <class From>
  static std::map<From, float> entries_for(const Entries<From>& entries, const Station& station) {
    std::map<From, float> own;
    for (const std::string& scope : {station.quantity.empty() ? station.name : station.quantity, station.name, {}})
      if (const auto found = entries.find(scope); found != entries.end()) own.merge(std::map(found->second));
    return own;
  }

  Entries<float> numbers_;
  Entries<std::string> words_;
};

}  // namespace eofcast::io
