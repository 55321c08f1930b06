#include "io/container/members.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/platform.hpp"
#include "io/container/container.hpp"
#include "io/file_kind.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

std::string leaf_of(const std::string& name) { return std::filesystem::path(name).filename(); }

std::string suffix_of(const std::string& name) { return uncompressed_name(lower_case(name)).extension(); }

/// Producers pack notes and lists of stations beside the data.
enum class Promise { paperwork, text, table, grid };

Promise promise_of(const std::string& name) {
  const std::string suffix = suffix_of(name), leaf = lower_case(leaf_of(name));
  if (is_one_of(suffix, {".pdf", ".html", ".htm", ".xml", ".json", ".md", ".png", ".jpg", ".doc", ".docx", ".idx"}) ||
      leaf.starts_with("readme") || leaf.starts_with("licen") || leaf.starts_with("metadat"))
    return Promise::paperwork;
  if (is_gridded_suffix(suffix)) return Promise::grid;
  return is_one_of(suffix, {".csv", ".tsv", ".xlsx", ".xls", ".ods"}) ? Promise::table : Promise::text;
}

std::string without_digits(std::string name) {
  std::erase_if(name, is_digit);
  return name;
}

std::vector<std::string> choose_members(const std::string& path, const std::string& pattern) {
  std::vector<std::string> all = Container::of_archive(path)->names(), chosen;
  std::erase_if(all, [](const std::string& name) { return leaf_of(name).starts_with('.'); });
  // NumPy numbers its arrays without leading zeros, and the last trajectory is the one that is tested.
  const bool arrays = std::ranges::all_of(all, [](const std::string& name) { return suffix_of(name) == ".npy"; });
  if (arrays) platform::sort_naturally(all);
  Promise best = Promise::text;
  for (const std::string& name : all) best = std::max(best, promise_of(name));
  std::ranges::copy_if(all, std::back_inserter(chosen), [&](const std::string& name) {
    if (pattern.empty()) return promise_of(name) == best;
    return platform::name_matches(pattern, name) || platform::name_matches(pattern, leaf_of(name));
  });
  const auto unlike = [&](const std::string& name) { return without_digits(name) != without_digits(chosen.front()); };
  if (chosen.empty() || (pattern.empty() && best == Promise::text && std::ranges::any_of(chosen, unlike)))
    throw DataError("{}: {}; it holds {}. Name the files to read with a pattern such as unpack = \"{}\"", path,
                    pattern.empty() ? "cannot tell which files of the archive are the data"
                                    : fmt::format("no file of the archive matches '{}'", pattern),
                    all.empty() ? "nothing" : listed(all), arrays && !all.empty() ? all.back() : "*.csv");
  return chosen;
}

bool is_plain_archive(const std::string& path, bool expected) {
  // A record may have thousands of files, of which a forecast opens a few.
  if (!expected && !is_one_of(suffix_of(path), {".zip", ".tar", ".tgz"})) return false;
  try {
    return file_kind(path) == FileKind::archive;
  } catch (const DataError&) {
    return false;  // it is refused if it is needed
  }
}

}  // namespace

std::filesystem::path uncompressed_name(const std::filesystem::path& path) {
  const bool compressed = is_one_of(lower_case(path.extension().string()), {".gz", ".bz2", ".xz", ".zst", ".z"});
  return compressed ? path.stem() : path.filename();
}

std::vector<std::string> with_members(const std::vector<std::string>& paths, const std::string& pattern) {
  // Copernicus sends zip archives under whatever name was asked for.
  const bool expected = file_kind(paths.back()) == FileKind::archive;
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!is_plain_archive(path, expected)) {
      files.push_back(path);
      continue;
    }
    for (const std::string& name : choose_members(path, pattern)) files.push_back(fmt::format("{}/{}", path, name));
    require_at_most(static_cast<double>(files.size()), most_files, "files", path);
  }
  return files;
}

}  // namespace eofcast::io
