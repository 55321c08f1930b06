#include <algorithm>
#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "core/platform.hpp"
#include "core/text.hpp"
#include "io/container/container.hpp"
#include "io/container/members.hpp"
#include "io/download.hpp"
#include "io/file_kind.hpp"
#include "io/limits.hpp"
#include "io/opendap.hpp"
#include "io/source.hpp"
#include "io/text.hpp"
#include "io/workbook/workbook.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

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
  std::vector<std::string> paths = platform::matching_paths(literal, rest);
  if (paths.empty()) throw DataError("{}: no file matches", path.string());
  return paths;
}

/// A DAP2 server describes a dataset at its address with ".dds" added.
bool describes_dataset(const std::string& url, Monitor& monitor) {
  const size_t end = std::min(url.find_first_of("?#"), url.size());
  try {
    return trim(unpacked_head(fetch(url.substr(0, end) + ".dds" + url.substr(end), monitor))).starts_with("Dataset");
  } catch (const DataError&) {
    return false;
  }
}

/// No rule tells a file from an OPeNDAP dataset by its address, and some servers offer both at one.
std::string resolve_url(const std::string& url, Monitor& monitor) {
  if (is_opendap(url)) return url;
  try {
    return fetch(url, monitor);
  } catch (const DataError&) {
    if (!describes_dataset(url, monitor)) throw;
  }
  return add_opendap(url, public_url(url));
}

}  // namespace

std::vector<std::string> resolve_files(const Source& source, const ReadOptions& options, Monitor& monitor) {
  if (source.files.empty()) throw UsageError("`files` is missing; give a path, a glob, a URL or a list of them");
  std::vector<std::string> paths;
  for (const std::string& entry : source.files) {
    if (entry.empty()) throw UsageError("`files` has an empty name");
    if (is_url(entry)) {
      paths.push_back(resolve_url(entry, monitor));
    } else {
      std::ranges::move(expand(entry, options.folder), std::back_inserter(paths));
    }
  }
  // Snapshots have no dates to put them in order, and it is the last that is tested.
  const auto undated = [](const std::string& path) { return lower_case(path).find(".npy") != std::string::npos; };
  if (!std::ranges::all_of(paths, undated)) std::ranges::sort(paths);
  std::set<std::string> seen;
  std::erase_if(paths, [&](const std::string& path) { return !seen.insert(path).second; });
  require_at_most(static_cast<double>(paths.size()), most_files, "files", source.files.front());
  return paths;
}

std::vector<std::string> data_files(const Source& source, const ReadOptions& options, Monitor& monitor) {
  const std::vector<std::string> paths = resolve_files(source, options, monitor);
  std::vector<std::string> files = with_members(paths, source.unpack);
  if (!options.decided && !options.found) return files;
  if (!source.unpack.empty() && files == paths)
    throw UsageError("`unpack` is for archives, and {} is none; remove it", paths.front());
  const auto has_sheets = [](const std::string& file) {
    return file_kind(file) == FileKind::table && is_workbook(file, unpacked_head(file));
  };
  if (!source.sheet.empty() && std::ranges::none_of(files, has_sheets))
    throw UsageError("`sheet` is for workbooks, and {} is none; remove it", files.front());
  return files;
}

}  // namespace eofcast::io
