#include "io/table/cells.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "io/table/numbers.hpp"
#include "io/table/words.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

struct TextLine {
  size_t number;
  std::string_view text;
  bool comment;
};

std::vector<TextLine> filled_lines(std::string_view text, const Source& source) {
  std::vector<TextLine> lines;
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

/// A number without the * or # that points to a footnote; any other text as it is. A longer run of stars is a cell that
/// overflowed, unless it follows a year.
std::string_view without_footnote(std::string_view text) {
  const size_t length = text.find_last_not_of("*#") + 1, marks = text.size() - length;
  const std::string_view number = trim(text.substr(0, length));
  return marks > 0 && (marks <= 2 ? looks_numeric(number) : length == 4 && to_count(number)) ? number : text;
}

/// Fixed-width tables let negative numbers run together, as in "23.4-0.4" and "1950-99.9-99.9".
void add_word(std::string_view word, std::vector<std::string>& cells) {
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

/// Gives `add` each cell that ends on the line. `cell` and `quoted` carry one on to the next. Only a quotation mark
/// that starts a cell opens a quotation, and only one that ends it closes it. Within it, two stand for one.
template <class Add>
void cut_line(std::string_view line, char separator, std::string& cell, bool& quoted, const Add& add) {
  const auto past_blanks = [&](size_t at) {
    while (at < line.size() && line[at] != separator && (line[at] == ' ' || line[at] == '\t')) ++at;
    return at;
  };
  for (size_t at = 0, end = 0; at <= line.size(); at = end + 1) {
    if (const size_t start = past_blanks(at); !quoted && line.substr(start).starts_with('"')) {
      quoted = true;
      at = start + 1;
    }
    end = std::min(line.find(quoted ? '"' : separator, at), line.size());
    cell += line.substr(at, end - at);
    if (quoted && end == line.size()) {
      cell += ' ';
    } else if (const size_t next = past_blanks(end + 1); quoted && next < line.size() && line[next] != separator) {
      cell += '"';
      end += line[end + 1] == '"';
    } else {
      if (std::exchange(quoted, false)) end = next;
      add();
    }
  }
}

/// With `sample`, some of the lines, each on its own. Throws `DataError` if the last row ends within quotes.
std::vector<Row> split_rows(const std::vector<TextLine>& lines, char separator, bool sample, const std::string& path) {
  const bool blanks = separator == ' ';
  std::vector<Row> rows;
  std::string cell;
  bool quoted = false;
  const auto add_cell = [&] {
    for (const std::string_view blank : {"\u00a0", "\u202f"})
      for (size_t at = cell.find(blank); at != cell.npos; at = cell.find(blank, at))
        cell.replace(at, blank.size(), 1, ' ');
    if (!blanks || cell.find_first_not_of('\t') != cell.npos)
      rows.back().cells.emplace_back(without_footnote(trim(cell)));
    cell.clear();
  };
  for (size_t i = 0; i < lines.size(); i += sample ? 1 + lines.size() / 200 : 1) {
    const auto& [number, text, comment] = lines[i];
    if (!quoted) rows.push_back({.line = number, .comment = comment});
    if (Row& row = rows.back(); blanks && text.find('"') == text.npos) {
      for (const std::string_view word : split(text)) add_word(without_footnote(word), row.cells);
      if (text.find('\t') == text.npos) row.extents = extents_of(row.cells, text);
      continue;
    }
    cut_line(text, separator, cell, quoted, add_cell);
    if ((sample || comment || blanks) && std::exchange(quoted, false)) add_cell();
  }
  if (quoted) throw DataError("{}, line {}: a quotation mark opens and never closes", path, rows.back().line);
  std::erase_if(rows, [](const Row& row) { return filled_width(row) == 0; });
  return rows;
}

/// How much a sample of lines looks like data when cut at a separator. Text counts against it, since a wrong
/// separator leaves the right one within the cells.
long fitness(const std::vector<Row>& rows) {
  const auto mixed = [](const std::string& cell) {
    return !is_date_or_number(cell) && cell.find_first_of(",;\t|") != cell.npos;
  };
  long score = 0;
  for (const Row& row : rows)
    if (const auto readable = std::ranges::count_if(row.cells, is_date_or_number);
        readable > 0 && row.cells.size() >= 2 && !row.comment)
      score += 1 + (readable >= 2) + std::ranges::none_of(row.cells, mixed);
  return score;
}

}  // namespace

size_t filled_width(const Row& row) {
  size_t width = row.cells.size();
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

bool sums_up(const Row& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) {
    return matches(lower_case(cell), "total|totals|grand total|sum|mean|average");
  });
}

std::string joined_cells(const Row& row, const std::vector<size_t>& columns) {
  std::string text;
  for (const size_t column : columns) text.append(text.empty() ? "" : " ").append(row.at(column));
  return text;
}

Sheet split_cells(std::string_view text, const std::string& path, const Source& source) {
  const std::vector<TextLine> lines = filled_lines(text, source);
  // "1950 1,5 2,5" has blanks between its cells, and "31 Jan 2024,1.5" a comma. "1950\t 1.5 2.5" has both.
  std::pair best(',', 0L);
  for (const char separator : {'\t', ';', '|', ',', ' '})
    if (const long score = fitness(split_rows(lines, separator, true, path)); score * 4 > best.second * 5)
      best = {separator, score};
  return {best.first, split_rows(lines, best.first, false, path)};
}

}  // namespace eofcast::io
