#include "io/opendap.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

namespace eofcast::io {
namespace {

struct Addresses {
  std::mutex mutex;
  std::map<std::string, std::string> whole;
};

Addresses& addresses() {
  static Addresses known;
  return known;
}

}  // namespace

std::string add_opendap(const std::string& url, const std::string& public_part) {
  const std::lock_guard lock(addresses().mutex);
  std::string name = public_part;
  // Two queries may take two parts of one dataset.
  for (int copy = 2; addresses().whole.try_emplace(name, url).first->second != url; ++copy)
    name = fmt::format("{} ({})", public_part, copy);
  return name;
}

bool is_opendap(const std::string& path) { return !opendap_url(path).empty(); }

std::string opendap_url(const std::string& path) {
  const std::lock_guard lock(addresses().mutex);
  const auto found = addresses().whole.find(path);
  return found == addresses().whole.end() ? "" : found->second;
}

}  // namespace eofcast::io
