#include "io/table/cells.hpp"

#include <csv.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "io/table/numbers.hpp"
#include "io/table/words.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

struct Line {
  size_t number;
  std::string_view text;
  bool comment;
};

std::vector<Line> filled_lines(std::string_view text, const Source& source) {
  std::vector<Line> lines;
  size_t number = 0;
  for (std::string_view line : lines_of(text)) {
    if (++number <= static_cast<size_t>(source.skip_rows.value_or(0))) continue;
    if (line.starts_with("\ufeff")) line.remove_prefix(3);  // where files were joined
    const bool comment = (line.starts_with('#') && !means_missing(split(line, ",;\t ")[0])) || line.starts_with('%');
    if (!trim(line).empty()) lines.push_back({number, comment ? line.substr(1) : line, comment});
  }
  lines.resize(lines.size() - std::min<size_t>(lines.size(), source.skip_last_rows.value_or(0)));
  return lines;
}

std::string with_plain_blanks(std::string cell) {
  for (const std::string_view blank : {"\u00a0", "\u202f", "\n"})
    for (size_t at = cell.find(blank); at != cell.npos; at = cell.find(blank, at))
      cell.replace(at, blank.size(), 1, ' ');
  return std::string(trim(cell));
}

/// Fixed-width tables let negative numbers run together, as in "23.4-0.4" and "1950-99.9-99.9".
void add_word(std::string_view word, std::vector<std::string>& cells) {
  if (word.size() > 4 && to_count(word.substr(0, 4)) && word.find_first_not_of('*', 4) == word.npos)
    word = word.substr(0, 4);  // a year with a footnote
  const bool numbers = word.find_first_not_of("0123456789.-") == word.npos && word.find('.') != word.npos;
  for (size_t at = 1; numbers && at < word.size(); ++at) {
    if (word[at] != '-' || !is_digit(word[at - 1])) continue;
    cells.emplace_back(word.substr(0, at));
    word.remove_prefix(std::exchange(at, 0));
  }
  cells.emplace_back(word);
}

std::vector<Extent> extents_of(const std::vector<std::string>& cells, std::string_view line) {
  std::vector<Extent> extents;
  extents.reserve(cells.size());
  std::uint32_t position = 0;
  const auto pass = [&](size_t bytes) {
    for (const char byte : line.substr(0, bytes)) position += (byte & 0xc0) != 0x80;
    line.remove_prefix(bytes);
    return position;
  };
  for (const std::string& cell : cells) extents.push_back({pass(line.find(cell)), pass(cell.size())});
  return extents;
}

class Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  /// Returns false if the line ends within quotes.
  bool add(const Line& line) {
    if (!open_) rows_.push_back({.line = line.number, .comment = line.comment});
    if (separator_ == ' ' && line.text.find('"') == line.text.npos) {
      for (const std::string_view word : split(line.text)) add_word(word, rows_.back().cells);
      if (line.text.find('\t') == line.text.npos) rows_.back().extents = extents_of(rows_.back().cells, line.text);
      return true;
    }
    open_ = true;
    csv_parse(&parser_, line.text.data(), line.text.size(), on_cell, on_row, this);
    csv_parse(&parser_, "\n", 1, on_cell, on_row, this);
    if (rows_.back().cells.empty() && line.text.find('"') == line.text.npos && rows_.back().line == line.number)
      open_ = false;
    if (open_ && (line.comment || separator_ == ' ')) close();
    return !open_;
  }

  void close() {
    csv_fini(&parser_, on_cell, on_row, this);
    open_ = false;
  }

  std::vector<Row>& rows() { return rows_; }

 private:
  static void on_cell(void* bytes, size_t size, void* context) {
    auto& self = *static_cast<Splitter*>(context);
    std::string cell = size > 0 ? with_plain_blanks({static_cast<const char*>(bytes), size}) : "";
    if (self.separator_ != ' ' || !cell.empty()) self.rows_.back().cells.push_back(std::move(cell));
  }
  static void on_row(int /*terminator*/, void* context) { static_cast<Splitter*>(context)->open_ = false; }

  char separator_;
  csv_parser parser_{};
  std::vector<Row> rows_;
  bool open_ = false;
};

/// How much a sample of lines looks like data when cut at a separator. Text counts against it, since a wrong
/// separator leaves the right one within the cells.
long fitness(const std::vector<Line>& lines, char separator) {
  Splitter splitter(separator);
  for (size_t i = 0; i < lines.size(); i += 1 + lines.size() / 200) {
    if (!lines[i].comment && !splitter.add(lines[i])) splitter.close();
  }
  long score = 0;
  for (const Row& row : splitter.rows()) {
    const auto mixed = [&](const std::string& cell) {
      return !is_date_or_number(cell) && cell.find_first_of(",;\t|") != cell.npos;
    };
    if (row.cells.size() >= 2 && std::ranges::any_of(row.cells, is_date_or_number))
      score += 1 + (std::ranges::count_if(row.cells, is_date_or_number) >= 2) + std::ranges::none_of(row.cells, mixed);
  }
  return score;
}

/// "1950 1,5 2,5" has blanks between its cells, and "31 Jan 2024,1.5" a comma. "1950\t 1.5 2.5" has both.
char find_separator(const std::vector<Line>& lines) {
  char best = ',';
  long best_score = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const long score = fitness(lines, separator);
    if (score * 4 > best_score * 5) std::tie(best, best_score) = std::pair(separator, score);
  }
  return best;
}

}  // namespace

size_t filled_width(const Row& row) {
  size_t width = row.cells.size();
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

std::string joined_cells(const Row& row, const std::vector<size_t>& columns) {
  std::string text;
  for (const size_t column : columns) text.append(text.empty() ? "" : " ").append(row.at(column));
  return text;
}

Sheet split_cells(std::string_view text, const std::string& path, const Source& source) {
  const std::vector<Line> lines = filled_lines(text, source);
  Sheet sheet{find_separator(lines)};
  Splitter splitter(sheet.separator);
  bool closed = true;
  for (const Line& line : lines) closed = splitter.add(line);
  if (!closed)
    throw DataError("{}, line {}: a quotation mark opens and never closes", path, splitter.rows().back().line);
  sheet.rows = std::move(splitter.rows());
  std::erase_if(sheet.rows, [](const Row& row) { return std::ranges::all_of(row.cells, &std::string::empty); });
  return sheet;
}

}  // namespace eofcast::io
