#include <proj.h>
#include <shapefil.h>

#include <filesystem>
#include <memory>

#include "core/error.hpp"
#include "io/shapes/features.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"

namespace eofcast::io {
namespace {

template <class T, class Free>
auto owned(T* pointer, Free free) {
  return std::unique_ptr<T, Free>(pointer, free);
}

/// shapelib would print its failures.
SAHooks quiet_hooks() {
  SAHooks hooks;
  SASetupDefaultHooks(&hooks);
  hooks.Error = [](const char* /*message*/) {};
  return hooks;
}

/// From the projection that the .prj names, if there is one, to its own datum's degrees.
void unproject(const std::string& path, std::vector<ShapeFeature>& features) {
  std::filesystem::path beside = path;
  beside.replace_extension(beside.extension() == ".SHP" ? ".PRJ" : ".prj");
  if (!std::filesystem::exists(beside)) return;
  const std::string definition = read_text_file(beside, "");
  if (!trim(definition).starts_with("PROJ")) return;
  const auto context = owned(proj_context_create(), proj_context_destroy);
  // PROJ would print that it has no database, as in a wheel, though it needs none for this.
  proj_log_func(context.get(), nullptr, [](void* /*data*/, int /*level*/, const char* /*message*/) {});
  const auto own = [](PJ* object) { return owned(object, proj_destroy); };
  const auto projected = own(proj_create_from_wkt(context.get(), definition.c_str(), nullptr, nullptr, nullptr));
  const auto datum = own(projected ? proj_crs_get_geodetic_crs(context.get(), projected.get()) : nullptr);
  const auto change = own(
      datum ? proj_create_crs_to_crs_from_pj(context.get(), projected.get(), datum.get(), nullptr, nullptr) : nullptr);
  const auto east_first = own(change ? proj_normalize_for_visualization(context.get(), change.get()) : nullptr);
  if (!east_first)
    throw DataError("{}: cannot use this projection; save the shapes in WGS 84 (EPSG:4326)", beside.string());
  for (ShapeFeature& feature : features)
    for (std::vector<Position>& line : feature.lines)
      for (Position& point : line) {
        const PJ_COORD degrees =
            proj_trans(east_first.get(), PJ_FWD, proj_coord(point.longitude, point.latitude, 0, 0));
        point = {degrees.xy.x, degrees.xy.y};
      }
}

/// As iconv calls what the .cpg or the table's header states. Empty for UTF-8.
std::string encoding_of(DBFHandle table) {
  const char* stated = DBFGetCodePage(table);
  const std::string page(trim(stated != nullptr ? stated : ""));
  if (is_one_of(page, {"LDID/3", "LDID/87", "ANSI 1252"})) return "CP1252";
  if (page == "LDID/77") return "CP936";
  if (page.starts_with("LDID/") || page == "65001") return "";
  if (page.starts_with("8859")) return "ISO" + page;
  return to_count(page) ? "CP" + page : page;
}

void add_attributes(const std::string& path, SAHooks& hooks, std::vector<ShapeFeature>& features) {
  const auto table = owned(DBFOpenLL(path.c_str(), "rb", &hooks), DBFClose);
  if (!table || DBFGetRecordCount(table.get()) != std::ssize(features))
    throw DataError("{}: expected a .dbf beside it with a row for each of its {}", path,
                    counted(features.size(), "shape"));
  const std::string encoding = encoding_of(table.get());
  const auto text = [&](const char* bytes) {
    try {
      return decoded_text(bytes != nullptr ? bytes : "", encoding, path);
    } catch (const Error&) {
      throw DataError(
          "{}: the text of its .dbf is not {}; put the name of its encoding, such as CP1252, in a .cpg beside it", path,
          encoding.empty() ? "UTF-8" : excerpt(encoding));
    }
  };
  for (int row = 0; row < std::ssize(features); ++row) {
    if (DBFIsRecordDeleted(table.get(), row) != 0) features[row].lines.clear();
    for (int field = 0; field < DBFGetFieldCount(table.get()); ++field) {
      char name[XBASE_FLDNAME_LEN_READ + 1] = {};
      DBFGetFieldInfo(table.get(), field, name, nullptr, nullptr);
      features[row].attributes.emplace_back(text(name), text(DBFReadStringAttribute(table.get(), row, field)));
    }
  }
}

}  // namespace

std::vector<ShapeFeature> read_shapefile(const std::string& path, bool with_attributes) {
  SAHooks hooks = quiet_hooks();
  const auto file = owned(SHPOpenLL(path.c_str(), "rb", &hooks), SHPClose);
  if (!file) throw DataError("{}: cannot open this shapefile; it must be whole, and have its .shx beside it", path);
  int count = 0, type = 0;
  SHPGetInfo(file.get(), &count, &type, nullptr, nullptr);
  std::vector<ShapeFeature> features;
  for (int i = 0; i < count; ++i) {
    const auto shape = owned(SHPReadObject(file.get(), i), SHPDestroyObject);
    if (!shape) throw DataError("{}: shape {} of {} is damaged or cut off", path, i + 1, count);
    ShapeFeature& feature = features.emplace_back();
    feature.is_polygon = type == SHPT_POLYGON || type == SHPT_POLYGONZ || type == SHPT_POLYGONM;
    for (int part = 0; part < shape->nParts; ++part) {
      std::vector<Position> line;
      for (int v = shape->panPartStart[part];
           v < (part + 1 < shape->nParts ? shape->panPartStart[part + 1] : shape->nVertices); ++v)
        line.push_back({shape->padfX[v], shape->padfY[v]});
      if (!line.empty()) feature.lines.push_back(std::move(line));
    }
  }
  if (with_attributes) add_attributes(path, hooks, features);
  std::erase_if(features, [](const ShapeFeature& feature) { return feature.lines.empty(); });
  unproject(path, features);
  return features;
}

}  // namespace eofcast::io
