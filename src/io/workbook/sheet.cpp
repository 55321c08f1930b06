#include "io/workbook/sheet.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "data/calendar.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// The text, the table reader's cells and their values.
constexpr double memory_per_cell_byte = 20;

std::string date_text(double days, bool from_1904) {
  // Excel counts a 29 February 1900, as day 60.
  const Date origin = from_1904 ? Date{1904, 1, 1} : Date{1899, 12, days > 0 && days < 61 ? 31 : 30};
  const Calendar calendar = Calendar::proleptic_gregorian;
  return format_instant(to_instant(origin, calendar) + std::llround(days * seconds_per_day), calendar);
}

std::string cell_name(size_t row, size_t column) {
  std::string letters;
  for (++column; column > 0; column = (column - 1) / 26)
    letters.insert(0, 1, static_cast<char>('A' + (column - 1) % 26));
  return letters + std::to_string(row + 1);
}

}  // namespace

void Worksheet::put(size_t row, size_t column, std::string_view text, bool is_number) {
  if (trim(text).empty() || has_fault()) return;
  if (row >= most_rows || column >= most_columns) return put_fault(row, column, "lies beyond the end of any sheet");
  // A few bytes of a workbook can repeat a cell a billion times.
  bytes_ += static_cast<double>(text.size() + 1);
  if (bytes_ > 2 * bytes_checked_) {
    bytes_checked_ = bytes_;
    require_at_most(bytes_, most_table_bytes, "bytes of text", "the sheet " + name_);
    require_memory(2 * (bytes_ + static_cast<double>(cells_.size() * sizeof(Filled))), "the sheet " + name_);
  }
  cells_.push_back({static_cast<std::uint32_t>(row), static_cast<std::uint16_t>(column), is_number, std::string(text)});
}

void Worksheet::put_number(size_t row, size_t column, double number, Shown shown, bool from_1904) {
  constexpr double days_to_year_9999 = 2958465;
  if (shown == Shown::number || !(std::abs(number) <= days_to_year_9999))
    return put(row, column, fmt::format("{:.15g}", number), true);
  if (shown == Shown::date || number < 0 || number > 1) return put_text(row, column, date_text(number, from_1904));
  const long second = std::lround(number * seconds_per_day);
  put_text(row, column, fmt::format("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60));
}

void Worksheet::put_fault(size_t row, size_t column, std::string_view fault) {
  if (!has_fault()) fault_ = fmt::format("the cell {} of the sheet \"{}\" {}", cell_name(row, column), name_, fault);
}

std::string Worksheet::csv(bool decimal_comma, const std::string& path) const {
  if (has_fault()) throw DataError("{}: {}", path, fault_);
  if (cells_.empty()) throw DataError("{}: the sheet \"{}\" is empty", path, name_);
  std::vector<const Filled*> order;
  order.reserve(cells_.size());
  for (const Filled& cell : cells_) order.push_back(&cell);
  std::ranges::stable_sort(order, {}, [](const Filled* cell) { return std::pair(cell->row, cell->column); });
  const size_t first = std::ranges::min_element(cells_, {}, &Filled::column)->column;
  const size_t last = std::ranges::max_element(cells_, {}, &Filled::column)->column, rows = order.back()->row + 1;
  constexpr size_t harmless_area = 1'000'000, most_per_filled = 1000;
  if (rows * (last - first + 1) > std::max(harmless_area, most_per_filled * cells_.size()))
    throw DataError("{}: the sheet \"{}\" runs to {}, but is nearly all empty; delete its stray cells", path, name_,
                    cell_name(rows - 1, last));
  const double bytes = bytes_ + static_cast<double>(rows * (last - first + 1) - std::min(cells_.size(), rows));
  require_at_most(bytes, most_table_bytes, "bytes of text", path);
  require_memory(memory_per_cell_byte * bytes, path);

  std::string text;
  auto next = order.begin();
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = first; column <= last; ++column) {
      const Filled* cell = nullptr;
      while (next != order.end() && (*next)->row == row && (*next)->column == column) cell = *next++;
      std::string own = cell ? cell->text : "";
      if (cell && cell->is_number && decimal_comma) std::ranges::replace(own, '.', ',');
      const bool quoted = own.find_first_of(",;|\"") != own.npos;
      if (quoted) text += '"';
      for (const char c : own) text.append(c == '"' ? 2 : 1, c >= 0 && c < ' ' ? ' ' : c);
      if (quoted) text += '"';
      text += column == last ? '\n' : ',';
    }
  }
  return text;
}

Worksheet::Shown shown_by_format(unsigned id, std::string_view code) {
  const auto within = [&](unsigned first, unsigned last) { return id >= first && id <= last; };
  // ECMA-376 part 1, 18.8.30. Those from 27 to 36, 50 to 58 and 71 to 81 are East Asian and Thai.
  if (code.empty() && (within(18, 21) || within(32, 33) || within(45, 47))) return Worksheet::Shown::clock;
  if (code.empty() && (within(14, 22) || within(27, 36) || within(50, 58) || within(71, 81)))
    return Worksheet::Shown::date;
  std::string letters;
  for (size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else {
      letters += code[at];
    }
  }
  letters = lower_case(letters);
  if (letters.find_first_of("dy") != letters.npos) return Worksheet::Shown::date;
  if (letters.find(':') != letters.npos && letters.find('m') != letters.npos) return Worksheet::Shown::clock;
  return letters.find("mmm") != letters.npos ? Worksheet::Shown::date : Worksheet::Shown::number;
}

}  // namespace eofcast::io
