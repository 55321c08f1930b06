#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/dataset.hpp"

namespace eofcast::io {

/// Opens files one at a time, with progress if they are many.
void for_each_dataset(std::span<const std::string> paths, const Source& source, Monitor& monitor,
                      const std::function<void(const Dataset&, const std::string& path)>& visit);

/// One variable's parts in the files looked at so far.
class Catalogue {
 public:
  /// With no `name`, the obvious variable of the first file is taken.
  Catalogue(const Source& source, std::string name) : source_(source), name_(std::move(name)) {}

  void add(std::span<const std::string> paths, Monitor& monitor);
  /// Keeps a failure to read the variable for `parts` to throw.
  void add_or_remember(const Dataset& dataset, const std::vector<Offer>& offers, const std::string& path);
  const std::string& name() const { return name_; }
  const std::vector<Part>& found() const { return parts_; }
  /// With notes on what was chosen and skipped. Throws a `DataError` if no file has the variable.
  std::vector<Part> parts() const;
  /// Throws a `DataError` if the record seems to go on under another name.
  void refuse_renamed() const;

 private:
  /// False if the file lacks the variable.
  bool add_file(const Dataset& dataset, const std::vector<Offer>& offers, const std::string& path);
  void remember_others(const Dataset& dataset, const std::vector<Offer>& offers);

  /// The earliest step of a variable in the files that lack ours.
  struct Other {
    Instant first;
    std::string path;
    Variable variable;
  };

  const Source& source_;
  std::string name_, complaint_, failure_;
  std::vector<Part> parts_;
  std::vector<std::string> lacking_, notes_;
  std::map<std::string, Other> others_;
};

}  // namespace eofcast::io
