#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/monitor.hpp"

struct evp_md_ctx_st;

namespace eofcast::io {

/// SHA-256.
class Checksum {
 public:
  Checksum();

  void add(std::span<const std::byte> bytes);
  /// In hexadecimal, as `sha256sum` prints it.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

std::string file_checksum(const std::string& path, Monitor& monitor);

}  // namespace eofcast::io
