#include "io/output/geotiff.hpp"

#include <geotiffio.h>
#include <xtiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <pugixml.hpp>
#include <sstream>

#include "core/error.hpp"
#include "io/output/forecast_fields.hpp"

namespace eofcast::io {
namespace {

/// A cell may be drawn this share of its size from where it is, which lets a Gaussian grid pass.
constexpr double raster_tolerance = 0.1;
/// Beyond this many bytes a file must be a BigTIFF.
constexpr double most_classic_bytes = 4e9;

/// An axis of one cell has the spacing of the other.
double cell_size(const Axis& axis, const Axis& other) {
  const std::vector<double>& values = axis.values.size() > 1 ? axis.values : other.values;
  return values.size() > 1 ? (values.back() - values.front()) / static_cast<double>(values.size() - 1) : 1;
}

bool is_even(const Axis& axis) {
  const double size = cell_size(axis, axis);
  for (size_t i = 0; i < axis.values.size(); ++i)
    if (std::abs(axis.values[i] - axis.values.front() - static_cast<double>(i) * size) > raster_tolerance * size)
      return false;
  return true;
}

/// A GIS expects longitudes from -180 to 180, so a grid that goes round the globe starts there.
size_t westernmost_column(const Grid& grid) {
  const auto signed_longitude = [](double east) { return east - 360 * std::floor((east + 180) / 360); };
  return grid.wraps ? std::ranges::min_element(grid.x.values, {}, signed_longitude) - grid.x.values.begin() : 0;
}

/// The names of the bands and the facts of the forecast, as GDAL reads them.
std::string gdal_metadata(const ForecastLayout& layout, const Forecast& forecast,
                          const std::vector<ForecastField>& fields) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("GDALMetadata");
  const auto add = [&](const char* name, const std::string& text) {
    pugi::xml_node item = root.append_child("Item");
    item.append_attribute("name") = name;
    item.text() = text.c_str();
    return item;
  };
  add("init", format_instant(layout.init_of(forecast), layout.calendar));
  if (!forecast.normal_period.empty()) add("normal_period", forecast.normal_period);
  for (const auto& [name, text] : layout.attributes)
    if (!text.empty() && (name == "title" || name == "source" || name == "comment")) add(name.c_str(), text);
  for (size_t band = 0; band < fields.size() * forecast.leads(); ++band) {
    const auto describe_band = [&](const char* name, const char* role, const std::string& text) {
      pugi::xml_node item = add(name, text);
      item.append_attribute("sample") = band;
      item.append_attribute("role") = role;
    };
    const ForecastField& field = fields[band / forecast.leads()];
    const std::string valid = format_instant(forecast.valid_time[band % forecast.leads()], layout.calendar);
    describe_band("DESCRIPTION", "description", fmt::format("{} {}", field.full_name(layout.variable.name), valid));
    if (!field.units.empty()) describe_band("UNITTYPE", "unittype", field.units);
  }
  std::ostringstream text;
  root.print(text);
  return text.str();
}

bool put_position(TIFF* file, const Grid& grid) {
  const double width = cell_size(grid.x, grid.y), height = cell_size(grid.y, grid.x);
  double west = grid.x.values[westernmost_column(grid)];
  west -= 360 * std::floor((west + 180) / 360) + width / 2;
  std::array scale{width, height, 0.0};
  std::array corner{0.0, 0.0, 0.0, west, grid.y.values.back() + height / 2, 0.0};
  const std::unique_ptr<GTIF, void (*)(GTIF*)> keys(GTIFNew(file), GTIFFree);
  return keys && TIFFSetField(file, TIFFTAG_GEOPIXELSCALE, 3, scale.data()) != 0 &&
         TIFFSetField(file, TIFFTAG_GEOTIEPOINTS, 6, corner.data()) != 0 &&
         GTIFKeySet(keys.get(), GTModelTypeGeoKey, TYPE_SHORT, 1, ModelTypeGeographic) != 0 &&
         GTIFKeySet(keys.get(), GTRasterTypeGeoKey, TYPE_SHORT, 1, RasterPixelIsArea) != 0 &&
         GTIFKeySet(keys.get(), GeographicTypeGeoKey, TYPE_SHORT, 1, GCS_WGS_84) != 0 && GTIFWriteKeys(keys.get()) != 0;
}

bool put_structure(TIFF* file, const Grid& grid, size_t bands, const std::string& metadata) {
  static char metadata_name[] = "GDALMetadata", missing_name[] = "GDALNoDataValue";
  static const TIFFFieldInfo gdal_tags[] = {
      {TIFFTAG_GDAL_METADATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0, metadata_name},
      {TIFFTAG_GDAL_NODATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, 1, 0, missing_name}};
  const std::pair<std::uint32_t, size_t> numbers[] = {{TIFFTAG_IMAGEWIDTH, grid.columns()},
                                                      {TIFFTAG_IMAGELENGTH, grid.rows()},
                                                      {TIFFTAG_ROWSPERSTRIP, grid.rows()},
                                                      {TIFFTAG_SAMPLESPERPIXEL, bands},
                                                      {TIFFTAG_BITSPERSAMPLE, 32},
                                                      {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP},
                                                      {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE},
                                                      {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                                                      {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE}};
  for (const auto& [tag, value] : numbers)
    if (TIFFSetField(file, tag, static_cast<std::uint32_t>(value)) == 0) return false;
  std::vector<std::uint16_t> further(bands - 1, EXTRASAMPLE_UNSPECIFIED);
  return TIFFSetField(file, TIFFTAG_EXTRASAMPLES, static_cast<int>(further.size()), further.data()) != 0 &&
         TIFFMergeFieldInfo(file, gdal_tags, 2) == 0 && TIFFSetField(file, TIFFTAG_GDAL_NODATA, "nan") != 0 &&
         TIFFSetField(file, TIFFTAG_GDAL_METADATA, metadata.c_str()) != 0;
}

}  // namespace

void require_raster(const Space& space, const std::string& path) {
  const Grid& grid = space.grid;
  if (space.is_grid() && !grid.curvilinear() && is_even(grid.x) && is_even(grid.y)) return;
  throw UsageError(
      "--out {}: a GeoTIFF needs a grid that is even in latitude and longitude, but the target has {}; write .csv or "
      ".nc, which a GIS opens too",
      path,
      !space.is_grid()     ? "stations"
      : grid.curvilinear() ? "a curvilinear or projected one"
                           : "an uneven one");
}

void write_geotiff(const Destination& destination, const ForecastLayout& layout, const Forecast& forecast) {
  const Space& space = layout.space;
  const Grid& grid = space.grid;
  std::vector<ForecastField> fields = all_fields(forecast, layout.variable, layout.terciles);
  std::ranges::copy(layout.scores.of_places, std::back_inserter(fields));
  const size_t bands = fields.size() * forecast.leads(), first_column = westernmost_column(grid);
  std::vector<float> map(grid.rows() * grid.columns(), missing_value);
  const auto bytes = static_cast<tmsize_t>(map.size() * sizeof(float));
  // libtiff would print its failures.
  TIFFSetErrorHandler(nullptr);
  const bool is_big = static_cast<double>(bytes) * static_cast<double>(bands) > most_classic_bytes;
  const std::unique_ptr<TIFF, void (*)(TIFF*)> file(XTIFFOpen(destination.path.c_str(), is_big ? "w8" : "w"),
                                                    XTIFFClose);
  bool written = file && put_structure(file.get(), grid, bands, gdal_metadata(layout, forecast, fields)) &&
                 put_position(file.get(), grid);
  for (size_t band = 0; written && band < bands; ++band) {
    const std::span<const float> values = fields[band / forecast.leads()].values.row(band % forecast.leads());
    for (size_t location = 0; location < space.size(); ++location) {
      const size_t row = grid.rows() - 1 - space.cells[location] / grid.columns();
      map[row * grid.columns() + (space.cells[location] + grid.columns() - first_column) % grid.columns()] =
          values[location];
    }
    written = TIFFWriteEncodedStrip(file.get(), static_cast<std::uint32_t>(band), map.data(), bytes) >= 0;
  }
  if (!written || TIFFFlush(file.get()) == 0) fail_on(destination.shown_as, "write the file");
}

}  // namespace eofcast::io
