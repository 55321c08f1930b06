#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/platform.hpp"

namespace eofcast::io {

/// A file under construction, and the name by which the user will know it.
struct Destination {
  std::string path;
  std::string shown_as;
};

/// Throws an `Error` that names the file and the cause. `action` completes "cannot ...".
[[noreturn]] void fail_on(const std::string& file, std::string_view action,
                          std::error_code cause = platform::last_error());

/// The whole file. Throws `Error`.
std::string read_text(const std::string& path);
void write_text(const Destination& file, std::string_view text);
/// Returns once the file or folder is on the disk itself.
void flush_to_disk(const Destination& file);
/// Gives the file its lasting name, in one step, in place of any file that has it.
void put_in_place(const Destination& file);
/// HDF5 cannot recover from a failed write, so writers ask first. Throws `Error` if the disk is too full.
void require_room(const Destination& file, double bytes);
/// Throws `UsageError` if writing `output` would destroy one of the inputs, under any of its names.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

enum class Output { netcdf, forecast, folder };
/// Throws `UsageError` if the suffix of `path` promises a format that this output does not have.
void refuse_other_format(const std::string& path, Output output);

/// Part of a file's name that no other writer uses, and that tells which process on which machine made it.
std::string writer_mark();
enum class Writer { this_process, another_process, ended, elsewhere };
Writer writer_state(const std::string& mark);

/// A file that takes the place of `path` whole or not at all. It clears the drafts that killed writers left beside it.
class Replacement {
 public:
  explicit Replacement(const std::string& path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  const Destination& draft() const { return draft_; }
  void commit();

 private:
  Destination draft_;
};

}  // namespace eofcast::io
