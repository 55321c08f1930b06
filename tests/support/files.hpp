#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace eofcast::testing {

/// A real file. Tests run from the top of the checkout.
inline std::string shared_file(const std::string& name) { return "../shared/" + name; }

#define EOFCAST_NEEDS_SHARED_DATA() \
  if (!std::filesystem::exists("../shared/data")) GTEST_SKIP() << "../shared/data is not here"

inline std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A fresh folder that is removed with its contents at the end of a test.
class Scratch {
 public:
  Scratch() : folder_(::testing::TempDir() + "eofcast-XXXXXX") { EXPECT_NE(mkdtemp(folder_.data()), nullptr); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  /// Writes a file and returns its path.
  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

 private:
  std::string folder_;
};

}  // namespace eofcast::testing
