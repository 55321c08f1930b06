#pragma once

#include <string>

namespace eofcast::io {

/// Where the libraries' own data are, for a package that brings copies. Empty: the library's default.
/// Set them before the first read.
struct SupportFiles {
  std::string units_database, grib_definitions, certificates;
};

inline SupportFiles& support_files() {
  static SupportFiles files;
  return files;
}

}  // namespace eofcast::io
