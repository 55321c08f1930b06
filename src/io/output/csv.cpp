#include "io/output/csv.hpp"

#include <fmt/core.h>

#include <cmath>

namespace eofcast::io {
namespace {

std::string cell_text(std::string text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos)
    text.insert(0, "'");
  // Semicolons and tabs too, since some spreadsheets split on them.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string cell_text(const Table::Cell& cell) {
  const auto* number = std::get_if<double>(&cell);
  if (!number) return cell_text(std::get<std::string>(cell));
  return std::isfinite(*number) ? fmt::format("{:.8g}", *number) : "";
}

template <class Cell>
void add_line(const std::vector<Cell>& cells, std::string& text) {
  for (size_t i = 0; i < cells.size(); ++i) text += (i > 0 ? "," : "") + cell_text(cells[i]);
  text += '\n';
}

}  // namespace

std::string csv_text(const Table& table) {
  std::string text;
  if (!table.header.empty()) add_line(table.header, text);
  for (const auto& row : table.rows) add_line(row, text);
  return text;
}

}  // namespace eofcast::io
