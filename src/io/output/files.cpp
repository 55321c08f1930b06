#include "io/output/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>

#include "core/error.hpp"

namespace eofcast::io {

namespace fs = std::filesystem;

void fail_on(const std::string& file, std::string_view action) {
  const int cause = errno;
  throw Error("{}: cannot {}: {}", file, action,
              cause == ENOSPC || cause == EDQUOT ? "the disk is full" : std::generic_category().message(cause));
}

void Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

void Descriptor::write_all(std::string_view bytes, const std::string& shown_as) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_on(shown_as, "write the file");
    if (written > 0) bytes.remove_prefix(written);
  }
}

std::string read_text(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail_on(path, "read the file");
  std::string text;
  std::array<char, 1 << 16> block{};
  while (const ssize_t size = read(file.get(), block.data(), block.size())) {
    if (size < 0 && errno != EINTR) fail_on(path, "read the file");
    if (size > 0) text.append(block.data(), size);
  }
  return text;
}

void write_text(const Destination& file, std::string_view text) {
  const Descriptor out(open(file.path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (out.get() < 0) fail_on(file.shown_as, "create the file");
  out.write_all(text, file.shown_as);
}

void flush_to_disk(const Destination& file) {
  const Descriptor opened(open(file.path.c_str(), O_RDONLY | O_CLOEXEC));
  // EINVAL: this file system has nothing to flush.
  if (opened.get() < 0 || (fsync(opened.get()) != 0 && errno != EINVAL)) fail_on(file.shown_as, "finish writing");
}

void require_room(const Destination& file, double bytes) {
  constexpr double bookkeeping = 1 << 20;
  std::error_code unknown;
  const fs::space_info space = fs::space(fs::absolute(file.path).parent_path(), unknown);
  if (!unknown && space.capacity > 0 && static_cast<double>(space.available) < bytes + bookkeeping)
    throw Error("{}: cannot write the file: the disk is full", file.shown_as);
}

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code absent;
  if (fs::is_directory(output, absent))
    throw UsageError("{}: a file is to be written here, but this is a folder", output);
  if (!fs::exists(output, absent)) return;
  if (!fs::is_regular_file(output, absent))
    throw UsageError("{}: a file is to be written here, but this is a device or a pipe", output);
  for (const std::string& input : inputs)
    if (fs::equivalent(output, input, absent))
      throw UsageError("{} is an input, and the results would overwrite it; choose another --out", output);
}

Replacement::Replacement(const std::string& path) {
  const fs::path target = fs::absolute(path);
  std::error_code failure;
  fs::create_directories(target.parent_path(), failure);
  if (failure) throw Error("{}: cannot create its folder: {}", path, failure.message());
  // A name of its own, so that two writers never share a draft.
  draft_ = {target.parent_path() / fmt::format(".eofcast-{:08x}.partial", std::random_device()()), path};
}

Replacement::~Replacement() { unlink(draft_.path.c_str()); }

void Replacement::commit() {
  flush_to_disk(draft_);
  if (rename(draft_.path.c_str(), draft_.shown_as.c_str()) != 0) fail_on(draft_.shown_as, "replace the file");
}

}  // namespace eofcast::io
