// The two formats that are XML in a zip archive: Office Open XML (ECMA-376) and OpenDocument.

#include <algorithm>
#include <filesystem>
#include <map>
#include <pugixml.hpp>

#include "core/error.hpp"
#include "io/text.hpp"
#include "io/workbook/sheet.hpp"

namespace eofcast::io {
namespace {

using XmlNode = pugi::xml_node;

/// Visits the nodes under `root` in the document's order, and goes into those for which `visit` returns true.
template <class Visit>
void walk(XmlNode root, Visit visit) {
  for (XmlNode node = root.first_child(); node;) {
    if (visit(node) && node.first_child()) {
      node = node.first_child();
      continue;
    }
    while (node != root && !node.next_sibling()) node = node.parent();
    node = node == root ? XmlNode() : node.next_sibling();
  }
}

template <class Named>
void drop_prefix(Named named) {
  const std::string_view name = named.name();
  if (const size_t colon = name.find(':'); colon != name.npos)
    named.set_name(std::string(name.substr(colon + 1)).c_str());
}

/// Writers choose their own prefixes for namespaces, so names lose them.
pugi::xml_document load(const XmlParts& parts, const std::string& name, const std::string& path) {
  const std::string text = parts(name);
  pugi::xml_document document;
  const auto result = document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata);
  if (!result && !text.empty())
    throw DataError("{}: the workbook is damaged ({}: {}); save it again", path, name, result.description());
  walk(document, [](XmlNode node) {
    drop_prefix(node);
    for (const pugi::xml_attribute attribute : node.attributes()) drop_prefix(attribute);
    return true;
  });
  return document;
}

bool is(XmlNode node, std::string_view name) { return node.name() == name; }

/// Without guides to pronunciation.
std::string xlsx_text(XmlNode item) {
  std::string text;
  walk(item, [&](XmlNode node) {
    if (is(node, "t")) text += node.text().get();
    return is(node, "r");
  });
  return text;
}

class XlsxCells {
 public:
  XlsxCells(XmlNode strings, XmlNode styles, bool from_1904) : from_1904_(from_1904) {
    for (const XmlNode item : strings.children("si")) strings_.push_back(xlsx_text(item));
    std::map<unsigned, std::string> codes;
    for (const XmlNode format : styles.child("numFmts").children("numFmt"))
      codes[format.attribute("numFmtId").as_uint()] = format.attribute("formatCode").value();
    for (const XmlNode style : styles.child("cellXfs").children("xf")) {
      const unsigned id = style.attribute("numFmtId").as_uint();
      shown_.push_back(shown_by_format(id, codes[id]));
    }
  }

  /// A row or cell that does not give its place follows the one before.
  void read(XmlNode data, Worksheet& sheet) const {
    size_t row = 0;
    for (const XmlNode line : data.children("row")) {
      row = std::max(line.attribute("r").as_uint(row + 1), 1U);
      size_t column = 0;
      for (const XmlNode cell : line.children("c")) {
        size_t named = 0;
        for (const char* c = cell.attribute("r").value(); *c >= 'A' && *c <= 'Z' && named <= Worksheet::most_columns;
             ++c)
          named = 26 * named + (*c - 'A' + 1);
        column = named > 0 ? named : column + 1;
        put(cell, row - 1, column - 1, sheet);
      }
    }
  }

 private:
  void put(XmlNode cell, size_t row, size_t column, Worksheet& sheet) const {
    const std::string_view type = cell.attribute("t").as_string("n"), value = trim(cell.child_value("v"));
    const size_t style = cell.attribute("s").as_uint();
    if (type == "inlineStr") return sheet.put_text(row, column, xlsx_text(cell.child("is")));
    if (value.empty() && cell.child("f") && type != "str")
      return sheet.put_fault(row, column, "has a formula but not its result; open the workbook and save it");
    if (value.empty()) return;
    if (type == "b") return sheet.put_text(row, column, value == "0" ? "FALSE" : "TRUE");
    if (type == "s") {
      const size_t index = to_count(value).value_or(-1);
      if (index >= strings_.size()) return sheet.put_fault(row, column, "is damaged; save the workbook again");
      return sheet.put_text(row, column, strings_[index]);
    }
    const auto number = type == "n" ? to_number(value) : std::nullopt;
    if (!number) return sheet.put_text(row, column, value);
    sheet.put_number(row, column, *number, style < shown_.size() ? shown_[style] : Worksheet::Shown::number,
                     from_1904_);
  }

  std::vector<std::string> strings_;
  std::vector<Worksheet::Shown> shown_;
  bool from_1904_;
};

/// Without its comments.
std::string ods_text(XmlNode cell) {
  std::string text;
  walk(cell, [&](XmlNode node) {
    if (node.type() == pugi::node_pcdata) text += node.value();
    if (is(node, "s") || is(node, "tab") || is(node, "line-break") || is(node, "p")) text += ' ';
    return is(node, "p") || is(node, "span") || is(node, "a");
  });
  return std::string(trim(text));
}

/// "PT06H30M00S" as a part of a day.
std::optional<double> ods_clock(std::string_view duration) {
  const std::vector<std::string_view> numbers = split(duration, "PTHMS");
  if (numbers.size() != 3) return std::nullopt;
  double seconds = 0;
  for (const std::string_view number : numbers) seconds = 60 * seconds + to_number(number).value_or(0);
  return seconds / 86400;
}

void put_ods_cell(XmlNode cell, const std::string& text, size_t row, size_t column, Worksheet& sheet) {
  // A formula that fails has the value 0 beside the text of its error.
  const auto number =
      text.starts_with('#') && cell.attribute("formula") ? std::nullopt : to_number(cell.attribute("value").value());
  if (number) return sheet.put_number(row, column, *number);
  if (const auto clock = ods_clock(cell.attribute("time-value").value()))
    return sheet.put_number(row, column, *clock, Worksheet::Shown::clock);
  sheet.put_text(row, column, cell.attribute("date-value").as_string(text.c_str()));
}

void read_ods_row(XmlNode line, size_t first_row, size_t rows, Worksheet& sheet) {
  size_t first_column = 0;
  for (const XmlNode cell : line.children()) {
    if (!is(cell, "table-cell") && !is(cell, "covered-table-cell")) continue;
    const size_t columns = cell.attribute("number-columns-repeated").as_uint(1);
    const std::string text = ods_text(cell);
    const bool filled = !text.empty() || to_number(cell.attribute("value").value()) ||
                        !trim(cell.attribute("date-value").value()).empty() ||
                        ods_clock(cell.attribute("time-value").value());
    for (size_t i = 0; filled && i < rows * columns && !sheet.has_fault(); ++i)
      put_ods_cell(cell, text, first_row + i / columns, first_column + i % columns, sheet);
    first_column += columns;
  }
}

}  // namespace

std::vector<Worksheet> xlsx_sheets(const XmlParts& parts, const std::string& path) {
  std::map<std::string, std::string> by_id, by_type;
  const pugi::xml_document relations = load(parts, "xl/_rels/workbook.xml.rels", path);
  for (const XmlNode link : relations.document_element().children("Relationship")) {
    const std::filesystem::path target = std::filesystem::path("xl") / link.attribute("Target").value();
    by_id[link.attribute("Id").value()] = by_type[std::filesystem::path(link.attribute("Type").value()).filename()] =
        target.lexically_normal().relative_path();
  }
  const pugi::xml_document index = load(parts, "xl/workbook.xml", path);
  const XlsxCells cells(load(parts, by_type["sharedStrings"], path).document_element(),
                        load(parts, by_type["styles"], path).document_element(),
                        index.document_element().child("workbookPr").attribute("date1904").as_bool());
  std::vector<Worksheet> sheets;
  for (const XmlNode entry : index.document_element().child("sheets").children("sheet")) {
    Worksheet& sheet = sheets.emplace_back(entry.attribute("name").value());
    sheet.hidden = std::string_view(entry.attribute("state").as_string("visible")) != "visible";
    cells.read(load(parts, by_id[entry.attribute("id").value()], path).document_element().child("sheetData"), sheet);
  }
  return sheets;
}

std::vector<Worksheet> ods_sheets(const XmlParts& parts, const std::string& path) {
  const pugi::xml_document content = load(parts, "content.xml", path);
  std::vector<Worksheet> sheets;
  for (const XmlNode table : content.document_element().child("body").child("spreadsheet").children("table")) {
    Worksheet& sheet = sheets.emplace_back(table.attribute("name").value());
    size_t row = 0;
    walk(table, [&](XmlNode node) {
      if (!is(node, "table-row")) return std::string_view(node.name()).starts_with("table-");  // a group of rows
      const size_t rows = node.attribute("number-rows-repeated").as_uint(1);
      read_ods_row(node, row, rows, sheet);
      row += rows;
      return false;
    });
  }
  return sheets;
}

}  // namespace eofcast::io
