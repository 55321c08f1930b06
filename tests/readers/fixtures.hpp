#pragma once

#include <netcdf.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "io/source.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace eofcast::testing {

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;
inline const double gap = std::nan("");

struct Field {
  std::string name;
  Names dimensions;
  Numbers values;
  std::map<std::string, std::string> texts = {};
  /// Fills and valid ranges take the variable's type.
  std::map<std::string, Numbers> numbers = {};
  nc_type type = NC_DOUBLE;
  std::vector<size_t> chunks = {};
  /// In place of `values`.
  Names strings = {};
};

/// A NetCDF file to be written.
struct File {
  std::vector<Field> fields;
  /// Those without a field of their name.
  std::map<std::string, size_t> dimensions = {};
  int format = NC_64BIT_OFFSET;
  std::string unlimited = {};
  std::map<std::string, std::string> texts = {};

  Field& operator[](const std::string& name);
  std::string write(const std::string& path) const;
};

/// Daily `sst` from 2000-01-01 whose value is 100 x step + 10 x row + column.
File daily_grid(size_t steps, Numbers latitudes = {0, 10}, Numbers longitudes = {20, 30, 40});

/// `v` with a time axis alone, whose values count up from 1.
File time_only(const Numbers& times, const std::string& units, const std::string& calendar = "standard");

Numbers counting(size_t count, double first = 0, double step = 1);

Series read(const io::Source& source, const io::ReadOptions& options = {});
Series read(const std::string& path, io::Source source = {}, const io::ReadOptions& options = {});

/// Rows parted by " | ", with "-" for a missing value: "1 2 | 3 -".
std::string shown(const Series& series);
/// The stamps, parted by blanks.
std::string stamps(const Series& series);
/// "1999-12-01 to 2000-03-01".
std::string period(const Series& series, size_t row);
::testing::AssertionResult noted(const std::vector<std::string>& notes, const std::string& fragment);

class Reading : public ::testing::Test {
 protected:
  std::string write(const File& file, const std::string& name = "data.nc") const {
    return file.write(scratch.path(name));
  }
  Series read_file(const File& file, const io::Source& source = {}) const { return read(write(file), source); }
  Series read_table(const std::string& text, const io::Source& source = {}, const io::ReadOptions& options = {}) const {
    return read(scratch.write("data.csv", text), source, options);
  }

  Scratch scratch;
};

#define EXPECT_REFUSED(kind, fragment, ...) EXPECT_TRUE(fails_with<kind>(fragment, [&] { __VA_ARGS__; }))

}  // namespace eofcast::testing
