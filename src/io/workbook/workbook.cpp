#include "io/workbook/workbook.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/container/container.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"
#include "io/workbook/sheet.hpp"

namespace eofcast::io {
namespace {

constexpr std::string_view xls_signature = "\xd0\xcf\x11\xe0";
constexpr const char *xlsx_index = "xl/workbook.xml", *ods_content = "content.xml";

std::vector<Worksheet> read_sheets(const std::string& path, std::string_view head) {
  if (head.starts_with(xls_signature)) return xls_sheets(path);
  const auto container = Container::of_archive(path);
  const XmlParts parts = [container, path](const std::string& name) {
    if (!container->has(name)) return std::string();
    constexpr double memory_per_byte = 10;  // the text, its tree and its cells
    require_memory(memory_per_byte * static_cast<double>(container->size(name)), path);
    return container->read(name);
  };
  return container->has(xlsx_index) ? xlsx_sheets(parts, path) : ods_sheets(parts, path);
}

const Worksheet& choose_sheet(const std::vector<Worksheet>& sheets, const std::string& asked, const std::string& path) {
  std::vector<std::string> names;
  const Worksheet* only = nullptr;
  for (const Worksheet& sheet : sheets) {
    if (!asked.empty() && sheet.name() == asked) return sheet;
    if (sheet.empty() || sheet.hidden) continue;
    names.push_back("\"" + sheet.name() + "\"");
    only = &sheet;
  }
  if (names.empty()) throw DataError("{}: the workbook is empty", path);
  if (!asked.empty()) throw DataError("{} has no sheet \"{}\"; it has {}", path, asked, listed(names, 30));
  if (names.size() > 1)
    throw DataError("{} has several sheets: {}; choose one, as with sheet = {}", path, listed(names, 30), names[0]);
  return *only;
}

}  // namespace

bool is_workbook(const std::string& path, std::string_view head) {
  if (!is_archive(head)) return head.starts_with(xls_signature);
  const auto container = Container::of_archive(path);
  return container->has(xlsx_index) || (container->has(ods_content) && container->has("mimetype"));
}

std::string table_text(const std::string& path, const Source& source) {
  const std::string head = unpacked_head(path);
  if (!is_workbook(path, head)) return read_text_file(path, source.encoding);
  return choose_sheet(read_sheets(path, head), source.sheet, path).csv(source.decimal == "comma", path);
}

}  // namespace eofcast::io
