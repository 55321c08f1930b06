// Usage: eofcast_coastlines binned_GSHHS_l.nc|binned_border_l.nc OUT.json
// Writes the shores of seas and large lakes, or the borders of countries, as lines in hundredths of a degree:
// longitude and latitude of the first point, then the step to each next one.
#include <netcdf.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void check(int status) {
  if (status != NC_NOERR) throw std::runtime_error(nc_strerror(status));
}

std::vector<int> read(int file, const char* name) {
  int variable = 0, dimension = 0;
  size_t length = 0;
  check(nc_inq_varid(file, name, &variable));
  check(nc_inq_vardimid(file, variable, &dimension));
  check(nc_inq_dimlen(file, dimension, &length));
  std::vector<int> values(length);
  check(nc_get_var_int(file, variable, values.data()));
  return values;
}

bool has_shores(int file) {
  int variable = 0;
  return nc_inq_varid(file, "Id_of_GSHHS_ID", &variable) == NC_NOERR;
}

std::vector<int> shore_points(int file) {
  constexpr int sea = 1, lake = 2, large_lake = 5000;
  const std::vector<int> polygon = read(file, "Id_of_GSHHS_ID"), area = read(file, "The_km_squared_area_of_polygons");
  std::vector<int> counts = read(file, "Embedded_npts_levels_exit_entry_for_a_segment");
  for (size_t segment = 0; segment < counts.size(); ++segment) {
    const int level = counts[segment] >> 6 & 7;
    counts[segment] = level == sea || (level == lake && area[polygon[segment]] > large_lake) ? counts[segment] >> 9 : 0;
  }
  return counts;
}

std::vector<int> border_points(int file) {
  constexpr int national = 1;
  const std::vector<int> level = read(file, "Hierarchial_level_of_a_segment");
  std::vector<int> counts = read(file, "N_points_for_a_segment");
  for (size_t segment = 0; segment < counts.size(); ++segment)
    counts[segment] = level[segment] == national ? counts[segment] : 0;
  return counts;
}

/// GMT cuts the globe into square bins, in rows from the north, and each line into a segment for each bin.
struct BinnedLines {
  int bin_minutes;
  std::vector<int> first_segment, segment_count, first_point, east, north;
  /// Of each segment; 0 for one that is not wanted.
  std::vector<int> point_count;

  explicit BinnedLines(int file)
      : bin_minutes(read(file, "Bin_size_in_minutes").at(0)),
        first_segment(read(file, "Id_of_first_segment_in_a_bin")),
        segment_count(read(file, "N_segments_in_a_bin")),
        first_point(read(file, "Id_of_first_point_in_a_segment")),
        east(read(file, "Relative_longitude_from_SW_corner_of_bin")),
        north(read(file, "Relative_latitude_from_SW_corner_of_bin")),
        point_count(has_shores(file) ? shore_points(file) : border_points(file)) {}

  std::string line(int bin, int segment) const {
    const int columns = 360 * 60 / bin_minutes, row = bin / columns;
    const double size = bin_minutes / 60.0, west = bin % columns * size, south = 90 - (row + 1) * size;
    const auto place = [&](double corner, int offset) {
      return std::lround(100 * (corner + static_cast<std::uint16_t>(offset) * size / 65535));
    };
    std::string text;
    long last_x = 0, last_y = 0;
    for (int point = first_point[segment]; point < first_point[segment] + point_count[segment]; ++point) {
      const long x = place(west, east[point]), y = place(south, north[point]);
      text += (text.empty() ? "" : ",") + std::to_string(x - last_x) + "," + std::to_string(y - last_y);
      last_x = x;
      last_y = y;
    }
    return "[" + text + "]";
  }
};

void convert(const char* source, const char* target) {
  int file = 0;
  check(nc_open(source, NC_NOWRITE, &file));
  const BinnedLines lines(file);
  check(nc_close(file));
  std::ofstream out(target);
  const char* separator = "[";
  for (int bin = 0; bin < static_cast<int>(lines.first_segment.size()); ++bin)
    for (int i = 0; i < lines.segment_count[bin]; ++i)
      if (const int segment = lines.first_segment[bin] + i; lines.point_count[segment] > 0) {
        out << separator << lines.line(bin, segment);
        separator = ",";
      }
  if (!(out << "]" << std::flush)) throw std::runtime_error("cannot write the output");
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 3) throw std::runtime_error("expected the GSHHG file and the output");
    convert(arguments[1], arguments[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "eofcast_coastlines: %s\n", error.what());
    return 1;
  }
}
