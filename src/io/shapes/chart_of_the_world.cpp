#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/error.hpp"
#include "io/netcdf_file.hpp"
#include "io/shapes/features.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"

namespace eofcast::io {
namespace {

/// The file has CODE_lon and CODE_lat, scaled to whole numbers. The greatest longitude marks the start of a ring.
ShapeFeature chart_outline(const NetcdfFile& file, const std::string& code, const std::string& name) {
  constexpr double ring_mark = 65535;
  const auto east = file.find_variable(code + "_lon"), north = file.find_variable(code + "_lat");
  if (!east || !north)
    throw DataError(
        "{}: expected the Digital Chart of the World with an outline for {}, found none; bulletin.country is an ISO "
        "code such as \"IN\"",
        file.path(), excerpt(code));
  const auto unpacker = [&](int variable) {
    const std::vector<double> least = file.numbers(variable, "min"), scale = file.numbers(variable, "scale");
    if (least.empty() || scale.empty()) throw DataError("{}: the outline of {} has no scale", file.path(), code);
    return [least = least[0], scale = scale[0]](double packed) { return least + packed / scale; };
  };
  const auto longitude = unpacker(*east), latitude = unpacker(*north);
  const std::vector<double> x = file.values(*east), y = file.values(*north);
  ShapeFeature feature{.lines = {{}}, .attributes = {{"name", name}}};
  for (size_t i = 0; i < std::min(x.size(), y.size()); ++i) {
    if (x[i] == ring_mark)
      feature.lines.emplace_back();
    else
      feature.lines.back().push_back({longitude(x[i]), latitude(y[i])});
  }
  std::erase_if(feature.lines, [](const std::vector<Position>& line) { return line.empty(); });
  return feature;
}

}  // namespace

std::vector<ShapeFeature> read_chart_of_the_world(const std::string& path, const std::string& country, bool states) {
  if (country.empty())
    throw UsageError("{}: say which country to take from it, as with bulletin.country = \"IN\"", path);
  std::string code = country;
  std::ranges::transform(code, code.begin(), [](unsigned char letter) { return std::toupper(letter); });
  const NetcdfFile file = NetcdfFile::open(path);
  std::vector<ShapeFeature> features;
  // Each line is a country, a state and its name.
  const std::string list =
      states ? read_text_file(std::filesystem::path(path).replace_filename("dcw-states.txt"), "") : "";
  for (const std::string_view line : lines_of(list))
    if (const auto words = split(line); words.size() > 2 && words[0] == code)
      features.push_back(chart_outline(file, code + std::string(words[1]),
                                       std::string(trim(line.substr(words[2].data() - line.data())))));
  if (features.empty()) features.push_back(chart_outline(file, code, code));
  return features;
}

}  // namespace eofcast::io
