#include "app/journal_file.hpp"

#include <filesystem>

#include "io/output/files.hpp"
#include "io/text.hpp"

namespace eofcast::app {

std::string JournalFile::whole_lines() const {
  if (!std::filesystem::exists(path_)) return {};
  const std::string text = io::read_text(path_);
  return text.substr(0, text.rfind('\n') + 1);
}

std::vector<std::string> JournalFile::lines() {
  const std::lock_guard lock(mutex_);
  const std::string text = whole_lines();
  const std::vector<std::string_view> pieces = io::split(text, "\n");
  return {pieces.begin(), pieces.end()};
}

void JournalFile::append(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (!file_.is_open()) {
    // A torn last line would swallow the next one.
    const size_t whole = whole_lines().size();
    if (!file_.open(path_, platform::File::Mode::append) || !file_.truncate(whole))
      io::fail_on(path_, "open the search journal");
  }
  if (!file_.write(line + '\n') || !file_.flush()) io::fail_on(path_, "write the search journal");
}

}  // namespace eofcast::app
