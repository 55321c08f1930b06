#include "io/zarr/zarr_store.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "io/container/container.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

namespace fs = std::filesystem;

bool is_metadata(const fs::path& file) {
  return is_one_of(file.filename().string(), {".zgroup", ".zarray", "zarr.json"});
}

bool is_node(const fs::path& folder) {
  return fs::exists(folder / ".zgroup") || fs::exists(folder / ".zarray") || fs::exists(folder / "zarr.json");
}

ZarrStore store_in_folder(const std::string& path) {
  ZarrStore store{path, {""}};
  for (size_t i = 0; i < store.folders.size(); ++i) {
    const std::string parent = store.folders[i];
    if (fs::exists(fs::path(path) / parent / ".zarray")) continue;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(path) / parent, error))
      if (entry.is_directory() && is_node(entry.path()))
        store.folders.push_back(parent + entry.path().filename().string() + "/");
    if (error) throw DataError("{}: cannot list the store ({})", path, error.message());
  }
  store.size = [path](const std::string& key) -> std::optional<size_t> {
    std::error_code error;
    const size_t size = fs::file_size(fs::path(path) / key, error);
    if (error && error != std::errc::no_such_file_or_directory)
      throw DataError("{}: cannot read {} ({})", path, key, error.message());
    return error ? std::nullopt : std::optional(size);
  };
  store.read = [path](const std::string& key, size_t offset, size_t length) {
    require_memory(static_cast<double>(length), path);
    std::string bytes(length, '\0');
    std::ifstream file(fs::path(path) / key, std::ios::binary);
    if (!file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(length)))
      throw DataError("{}: cannot read {}", path, key);
    return bytes;
  };
  return store;
}

/// The store may lie in a folder of the archive.
ZarrStore store_in_archive(const std::string& path) {
  const auto container = Container::of_archive(path);
  ZarrStore store{path};
  for (const std::string& name : container->names())
    if (is_metadata(name)) store.folders.push_back(name.substr(0, name.rfind('/') + 1));
  if (store.folders.empty()) return store;
  const std::string root = std::ranges::min(store.folders, {}, &std::string::size);
  for (std::string& folder : store.folders) {
    if (!folder.starts_with(root)) throw DataError("{}: the archive holds several Zarr stores; unpack it", path);
    folder.erase(0, root.size());
  }
  store.size = [container, root](const std::string& key) {
    return container->has(root + key) ? std::optional(container->size(root + key)) : std::nullopt;
  };
  store.read = [container, root](const std::string& key, size_t offset, size_t length) {
    return container->read(root + key, offset, length);
  };
  return store;
}

}  // namespace

bool is_zarr_store(const std::string& path) {
  return fs::is_directory(path) ? is_node(path) : !store_in_archive(path).folders.empty();
}

std::unique_ptr<ArrayFile> open_zarr(const std::string& path) {
  return open_zarr(fs::is_directory(path) ? store_in_folder(path) : store_in_archive(path));
}

}  // namespace eofcast::io
