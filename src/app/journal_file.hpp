#pragma once

#include <mutex>
#include <string>

#include "core/platform.hpp"
#include "study/search/cooperation.hpp"

namespace eofcast::app {

/// search.jsonl. The file is made when the first line is added.
class JournalFile : public Journal {
 public:
  explicit JournalFile(std::string path) : path_(std::move(path)) {}

  std::vector<std::string> lines() override;
  void append(const std::string& line) override;

 private:
  /// Up to the last newline.
  std::string whole_lines() const;

  std::string path_;
  std::mutex mutex_;
  platform::File file_;
};

}  // namespace eofcast::app
