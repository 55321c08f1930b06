#include "io/output/checksum.hpp"

#include <openssl/evp.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "core/error.hpp"
#include "io/opendap.hpp"

namespace eofcast::io {
namespace {

/// Of a Zarr store: that of a list of its files and their checksums.
std::string store_checksum(const std::string& path, Monitor& monitor) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path))
    if (entry.is_regular_file()) files[entry.path().lexically_relative(path)] = file_checksum(entry.path(), monitor);
  Checksum checksum;
  for (const auto& [name, own] : files) {
    const std::string line = fmt::format("{}  {}\n", own, name);
    checksum.add(std::as_bytes(std::span(line)));
  }
  return checksum.finish();
}

}  // namespace

Checksum::Checksum() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!state_ || EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr) != 1) throw Error("OpenSSL offers no SHA-256");
}

void Checksum::add(std::span<const std::byte> bytes) { EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()); }

std::string Checksum::finish() {
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal_ex(state_.get(), digest.data(), nullptr);
  std::string text;
  for (const unsigned char byte : digest) text += fmt::format("{:02x}", byte);
  return text;
}

std::string file_checksum(const std::string& path, Monitor& monitor) {
  if (is_opendap(path)) return "none";
  if (std::filesystem::is_directory(path)) return store_checksum(path, monitor);
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(1 << 18);
  Checksum checksum;
  while (file) {
    monitor.check();
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    checksum.add(std::as_bytes(std::span(block).first(file.gcount())));
  }
  if (!file.eof()) throw DataError("{}: cannot read the file", path);
  return checksum.finish();
}

}  // namespace eofcast::io
