#include "io/output/checksum.hpp"

#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <vector>

#include "core/error.hpp"

namespace eofcast::io {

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
