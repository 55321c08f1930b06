#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "io/download.hpp"
#include "io/limits.hpp"
#include "io/source.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

/// The folder is not the user's pattern, though its name may have brackets.
std::string escaped(const std::string& folder) {
  std::string result;
  for (const char c : folder) {
    if (std::string_view("*?[]{}\\").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::vector<std::string> expand(const std::string& pattern, const std::string& folder) {
  const bool as_given = folder.empty() || folder == "." || pattern.starts_with("~/");
  const fs::path path = as_given ? fs::path(pattern) : fs::path(folder) / pattern;
  std::error_code ignored;
  if (fs::exists(path, ignored) || pattern.find_first_of("*?[{~") == pattern.npos) return {path.string()};

  // As much of the path as exists is taken literally.
  fs::path literal, rest;
  for (const fs::path& piece : path) {
    if (rest.empty() && fs::exists(literal / piece, ignored)) {
      literal /= piece;
    } else {
      rest /= piece;
    }
  }
  glob_t found{};
  glob((fs::path(escaped(literal.string())) / rest).c_str(), GLOB_BRACE | GLOB_TILDE | GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (paths.empty()) throw DataError("{}: no file matches", path.string());
  return paths;
}

}  // namespace

std::vector<std::string> resolve_files(const Source& source, const ReadOptions& options, Monitor& monitor) {
  if (source.files.empty()) throw UsageError("`files` is missing; give a path, a glob, a URL or a list of them");
  std::vector<std::string> paths;
  for (const std::string& entry : source.files) {
    if (entry.empty()) throw UsageError("`files` has an empty name");
    if (is_url(entry)) {
      paths.push_back(fetch(entry, monitor));
    } else {
      std::ranges::move(expand(entry, options.folder), std::back_inserter(paths));
    }
  }
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  require_at_most(static_cast<double>(paths.size()), most_files, "files", source.files.front());
  return paths;
}

}  // namespace eofcast::io
