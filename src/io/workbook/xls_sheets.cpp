#include <freexl.h>

#include <bit>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>

#include "core/error.hpp"
#include "io/container/container.hpp"
#include "io/limits.hpp"
#include "io/workbook/sheet.hpp"

namespace eofcast::io {
namespace {

/// The records that matter here, as [MS-XLS] numbers them.
enum Record : std::uint16_t {
  formula = 0x6,
  date_mode = 0x22,
  sheet_entry = 0x85,
  short_numbers = 0xbd,
  style = 0xe0,
  number = 0x203,
  formula_text = 0x207,
  short_number = 0x27e,
  format = 0x41e
};
constexpr std::string_view first_record = "\x09\x08";

/// A little-endian number; 0 past the end.
template <class T>
T field(std::string_view bytes, size_t at) {
  T value{};
  if (at + sizeof(T) <= bytes.size()) bytes.copy(reinterpret_cast<char*>(&value), sizeof(T), at);
  return value;
}

/// The ASCII of a string, after its length and any flag for wide characters.
std::string ascii_of(std::string_view bytes, size_t first, bool flagged) {
  const bool wide = flagged && (field<char>(bytes, first++) & 1) != 0;
  std::string text;
  for (size_t at = first; at < bytes.size(); at += wide ? 2 : 1)
    if (bytes[at] > 0 && (!wide || field<char>(bytes, at + 1) == 0)) text += bytes[at];
  return text;
}

/// An integer, or the upper half of a double; either may be in hundredths.
double from_rk(std::int32_t bits) {
  const double value = (bits & 2) != 0 ? bits >> 2 : std::bit_cast<double>(static_cast<std::uint64_t>(bits & ~3) << 32);
  return (bits & 1) != 0 ? value / 100 : value;
}

unsigned info(const void* book, unsigned short what) {
  unsigned value = 0;
  return freexl_get_info(book, what, &value) == FREEXL_OK ? value : 0;
}

/// The workbook's records, which are scattered over the sectors of the file.
std::string records_of(const void* book, const std::string& file) {
  std::string bytes(std::filesystem::file_size(file), '\0'), records;
  std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  const size_t sector_size = std::max(info(book, FREEXL_CFBF_SECTOR_SIZE), 512U);
  constexpr size_t small_sector_size = 64;
  constexpr std::uint16_t whole_workbook = 5;
  size_t start = sector_size;
  while (start < bytes.size() && !(std::string_view(bytes).substr(start).starts_with(first_record) &&
                                   field<std::uint16_t>(bytes, start + 6) == whole_workbook))
    start += small_sector_size;
  for (auto sector = static_cast<unsigned>(start / sector_size - 1);
       (sector + size_t{1}) * sector_size < bytes.size() && records.size() < bytes.size();) {
    records.append(bytes, (sector + size_t{1}) * sector_size, sector_size);
    if (freexl_get_FAT_entry(book, sector, &sector) != FREEXL_OK) break;
  }
  return records.erase(0, start % sector_size);
}

void read_texts(const void* book, Worksheet& sheet) {
  unsigned rows = 0;
  unsigned short columns = 0;
  freexl_worksheet_dimensions(book, &rows, &columns);
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned short column = 0; column < columns; ++column) {
      FreeXL_CellValue cell{};
      if (freexl_get_cell_value(book, row, column, &cell) == FREEXL_OK &&
          (cell.type == FREEXL_CELL_TEXT || cell.type == FREEXL_CELL_SST_TEXT) && cell.value.text_value)
        sheet.put_text(row, column, cell.value.text_value);
    }
  }
}

}  // namespace

void add_xls_numbers(std::string_view records, std::vector<Worksheet>& sheets) {
  std::map<unsigned, std::string> codes;
  std::vector<unsigned> format_of_style;
  std::map<size_t, size_t> sheet_at;
  Worksheet* sheet = nullptr;
  constexpr std::uint16_t excel_97 = 0x600;
  const bool unicode = field<std::uint16_t>(records, 4) == excel_97;
  bool from_1904 = false;
  size_t row = 0, column = 0;
  for (size_t at = 0, entries = 0; at + 4 <= records.size(); at += 4 + field<std::uint16_t>(records, at + 2)) {
    const std::string_view body = records.substr(at + 4, field<std::uint16_t>(records, at + 2));
    const auto word = [&](size_t offset) { return field<std::uint16_t>(body, offset); };
    if (sheet_at.contains(at)) sheet = &sheets[sheet_at[at]];
    const auto kind = field<std::uint16_t>(records, at);
    if (kind == date_mode) from_1904 = word(0) != 0;
    if (kind == format) codes[word(0)] = ascii_of(body, unicode ? 4 : 3, unicode);
    if (kind == style) format_of_style.push_back(word(2));
    if (kind == sheet_entry && entries < sheets.size()) {
      sheets[entries].hidden = (word(4) & 3) != 0;
      sheet_at[field<std::uint32_t>(body, 0)] = entries++;
    }
    if (!sheet) continue;
    const auto put = [&](size_t own_column, size_t own_style, double value) {
      const unsigned id = own_style < format_of_style.size() ? format_of_style[own_style] : 0;
      sheet->put_number(word(0), own_column, value, shown_by_format(id, codes[id]), from_1904);
    };
    constexpr std::uint16_t no_number = 0xffff;
    if (kind == number || (kind == formula && word(12) != no_number)) put(word(2), word(4), field<double>(body, 6));
    if (kind == short_number || kind == short_numbers)
      for (size_t i = 0; 10 + 6 * i <= body.size(); ++i)
        put(word(2) + i, word(4 + 6 * i), from_rk(field<std::int32_t>(body, 6 + 6 * i)));
    if (kind == formula) std::tie(row, column) = std::pair(word(0), word(2));
    if (kind == formula_text) sheet->put_text(row, column, ascii_of(body, 2, unicode));
  }
}

std::vector<Worksheet> xls_sheets(const std::string& path) {
  const PlainFile file(path);
  const auto size = static_cast<double>(std::filesystem::file_size(file.path()));
  require_at_most(size, most_table_bytes, "bytes", path);
  constexpr double memory_per_byte = 20;  // the library's cells, and ours
  require_memory(memory_per_byte * size, path);
  const void* book = nullptr;
  const int status = freexl_open(file.path().c_str(), &book);
  const std::unique_ptr<const void, decltype(&freexl_close)> closer(book, freexl_close);
  if (status != FREEXL_OK || info(book, FREEXL_BIFF_PASSWORD) == FREEXL_BIFF_OBFUSCATED)
    throw DataError("{}: the workbook is damaged or has a password; open it and save it as xlsx", path);
  std::vector<Worksheet> sheets;
  const auto count = static_cast<unsigned short>(info(book, FREEXL_BIFF_SHEET_COUNT));
  for (unsigned short index = 0; index < count; ++index) {
    const char* name = nullptr;
    freexl_get_worksheet_name(book, index, &name);
    Worksheet& sheet = sheets.emplace_back(name ? name : "");
    if (freexl_select_active_worksheet(book, index) == FREEXL_OK) read_texts(book, sheet);
  }
  const std::string records = records_of(book, file.path());
  if (!records.starts_with(first_record))
    throw DataError("{}: the workbook is damaged; open it and save it as xlsx", path);
  add_xls_numbers(records, sheets);
  return sheets;
}

}  // namespace eofcast::io
