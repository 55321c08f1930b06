#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

/// All that eofcast asks of the operating system beyond the standard library. core/linux/ answers it; another system
/// needs another such folder.
namespace eofcast::platform {

/// The cause that the C library last gave. A quota that is used up counts as `no_space_on_device`.
std::error_code last_error();

/// An open file. After a failure, `last_error` has the cause.
class File {
 public:
  enum class Mode {
    read,  ///< also for a folder, to lock or flush it
    replace,
    append,
    update,          ///< creates the file or keeps what it holds, and writes from its start
    create_private,  ///< a new file that only its owner may read
  };
  enum class Lock { taken, busy, unsupported };

  File() = default;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(); }

  bool open(const std::string& path, Mode mode);
  /// A private file to write and read. `path` gives the start of its name, and gets the rest.
  bool open_unique(std::string& path);
  bool is_open() const { return handle_ >= 0; }
  bool close();

  bool read_to_end(std::string& bytes) const;
  /// Any number of threads may call it at once.
  bool read_at(std::size_t offset, std::span<char> bytes) const;
  bool write(std::string_view bytes) const;
  bool truncate(std::size_t size) const;
  /// Returns once the bytes are on the disk itself.
  bool flush() const;

  /// These never wait. A lock lasts until the file is closed or the process ends.
  Lock lock() const;
  Lock lock_shared() const;
  /// Whether the path leads to this very file.
  bool has_name(const std::string& path) const;

 private:
  int handle_ = -1;
};

/// Tells a file from one that has replaced it, and survives a renaming. Empty if there is none.
std::string file_identity(const std::string& path);
/// Changes with anything that is done to the file, even if its date is put back.
std::string file_revision(const std::string& path);

/// Patterns are the shell's: * ? and [a-z].
bool name_matches(const std::string& pattern, const std::string& name);
/// run2 comes before run10.
void sort_naturally(std::vector<std::string>& names);
/// Takes {a,b} and ~ too. `folder` is no pattern, whatever its name. They are sorted naturally.
std::vector<std::string> matching_paths(const std::string& folder, const std::string& pattern);

std::string host_name();
long process_id();
bool process_exists(long id);
/// Leaves a variable that is set already as it is.
bool set_default_variable(const char* name, const char* value);
/// A limit on file size, or a reader that has left, becomes an error like any other and no longer ends the process.
void survive_failed_writes();
/// The columns of the terminal that standard error goes to, if it goes to one.
std::optional<std::size_t> terminal_width();
/// A function of some library that the process has loaded; null if none has it.
void* loaded_function(const char* name);
/// While the result lives, C libraries take this thread's text as UTF-8, whatever the program's locale.
std::shared_ptr<void> utf8_locale();
/// A program that calls this starts on one core, and so its libraries start no threads as they load. The call gives
/// the other cores back. A shared library cannot use it.
void reveal_cores();

/// Bytes that this process can still take: the least of what the machine, its control groups and `ulimit -v` allow.
/// `root` is where /proc and /sys are.
double memory_at_hand(const std::string& root = "");
/// Whether `ulimit -v` or `ulimit -d` is set.
bool address_space_is_limited();
bool can_map(std::size_t bytes);
/// For memory that has not been touched yet. If the advice is not taken, only speed is lost.
void advise_huge_pages(void* start, std::size_t bytes);

}  // namespace eofcast::platform
