#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace eofcast::io {

/// The cells of a worksheet that are not empty.
class Worksheet {
 public:
  /// What a number's format shows it as.
  enum class Shown { number, date, clock };
  /// The largest sheet that a spreadsheet makes.
  static constexpr size_t most_rows = size_t{1} << 24, most_columns = size_t{1} << 14;

  explicit Worksheet(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  bool empty() const { return cells_.empty() && fault_.empty(); }
  /// Rows and columns count from 0, and may come in any order.
  void put_text(size_t row, size_t column, std::string_view text) { put(row, column, text, false); }
  /// A date counts days from the end of 1899, or from 1904.
  void put_number(size_t row, size_t column, double number, Shown shown = Shown::number, bool from_1904 = false);
  /// Makes `csv` throw, so that a sheet that is not wanted stops nothing. `fault` follows the cell's name.
  void put_fault(size_t row, size_t column, std::string_view fault);
  bool has_fault() const { return !fault_.empty(); }
  /// A line for each row, so that messages give the sheet's own row numbers.
  std::string csv(bool decimal_comma, const std::string& path) const;

  bool hidden = false;

 private:
  struct Filled {
    std::uint32_t row;
    std::uint16_t column;
    bool is_number;
    std::string text;
  };

  void put(size_t row, size_t column, std::string_view text, bool is_number);

  std::string name_, fault_;
  std::vector<Filled> cells_;
  double bytes_ = 0, bytes_checked_ = 0;
};

/// For one of Excel's number formats: a built-in one has no `code`.
Worksheet::Shown shown_by_format(unsigned id, std::string_view code);

/// The XML of a workbook's part, by its name in the archive; empty if there is none.
using XmlParts = std::function<std::string(const std::string&)>;

std::vector<Worksheet> xlsx_sheets(const XmlParts& parts, const std::string& path);
std::vector<Worksheet> ods_sheets(const XmlParts& parts, const std::string& path);
std::vector<Worksheet> xls_sheets(const std::string& path);
/// Adds the numbers in an xls workbook's stream of records. FreeXL gives only its texts: it leaves out the results of
/// formulas, and takes a number shown as 0.0 "mm a day" for a date.
void add_xls_numbers(std::string_view records, std::vector<Worksheet>& sheets);

}  // namespace eofcast::io
