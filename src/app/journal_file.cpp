#include "app/journal_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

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
  if (file_.get() < 0) {
    // A torn last line would swallow the next one.
    const auto whole = static_cast<off_t>(whole_lines().size());
    file_.reset(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (file_.get() < 0 || ftruncate(file_.get(), whole) != 0) io::fail_on(path_, "open the search journal");
  }
  file_.write_all(line + '\n', path_);
  if (fdatasync(file_.get()) != 0) io::fail_on(path_, "write the search journal");
}

}  // namespace eofcast::app
