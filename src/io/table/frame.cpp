#include "io/table/frame.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/error.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// A word that starts a remark on a row, after its last column.
bool is_remark(const std::string& cell) {
  return matches(lower_case(cell), "*provisional*|*preliminary*|*estimated*|*revised*|*incomplete*");
}

std::string text_of(const Row& row) {
  std::string text;
  for (const std::string& cell : row.cells) text.append(cell).push_back(' ');
  return std::string(trim(text));
}

/// Sorts a sheet's rows into data and margins.
class Framer {
 public:
  Framer(std::vector<Row>& rows, TableBody& frame)
      : rows_(rows), frame_(frame), is_time_(find_anchor(rows, frame)), usual_width_(frame.width()) {}

  void run() {
    const IndexRange body = find_body();
    if (body.first > 0 && !rows_[body.first - 1].comment) refuse_if_data(rows_[body.first - 1]);
    const auto header = read_header(std::span(rows_).first(body.first), rows_[body.first], frame_);
    for (size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      if (i > 0 && row.cells == header) frame_.sections.emplace_back(row.line, text_of(rows_[i - 1]));
      if (!body.contains(i)) frame_.margins.push_back(row);
      if (body.contains(i) && is_data(row)) {
        add_data(std::move(row));
      } else if (!row.comment && i >= body.first && row.cells != header) {
        if (body.contains(i) && frame_.producer->name.empty() && std::ranges::is_permutation(row.cells, header))
          frame_.refuse(row, 0, "the columns in the order of the first header", "save each table in a file of its own");
        pass_over(row, body.contains(i));
      }
    }
  }

 private:
  size_t numbers_beside_anchor(const Row& row) const {
    return static_cast<size_t>(std::ranges::count_if(row.cells, looks_numeric)) - looks_numeric(row.at(frame_.anchor));
  }

  /// Text under the data may start with a year, too.
  bool is_data(const Row& row) const {
    const std::string_view time = row.at(frame_.anchor);
    if (row.comment || !(is_time_(time) || is_spelt_date(time))) return false;
    if (frame_.separator != ' ' || row.cells.size() == usual_width_) return true;
    const auto words =
        std::count_if(row.cells.begin(), std::ranges::find_if(row.cells, is_remark), [&](const std::string& cell) {
          return cell != time && !is_date_or_number(cell) && !frame_.is_known_word(cell);
        });
    return words <= 1 && (row.cells.size() > 1 || is_spelt_date(time));
  }

  IndexRange find_body() const {
    const auto first = std::ranges::find_if(rows_, [&](const Row& row) {
      return is_data(row) && (frame_.separator != ' ' || row.cells.size() == usual_width_) &&
             numbers_beside_anchor(row) > 0;
    });
    if (first == rows_.end())
      throw DataError("{}: found dates but no plain numbers beside them; units belong in the header", frame_.path);
    IndexRange body{static_cast<size_t>(first - rows_.begin()), rows_.size()};
    const auto year_range = [&](const Row& row) {
      return row.cells.size() == 2 && usual_width_ > 2 && is_date(row.cells[1]);
    };
    while (body.first > 0 && is_data(rows_[body.first - 1]) && !year_range(rows_[body.first - 1])) --body.first;
    while (!is_data(rows_[body.end - 1])) --body.end;
    return body;
  }

  void add_data(Row row) {
    const size_t width = frame_.width();
    if (row.cells.size() > width && is_remark(row.cells[width])) row.cells.resize(width);
    if (filled_width(row) > width)
      throw DataError("{}, line {}: expected {} cells, found {}{}", frame_.path, row.line, width, filled_width(row),
                      frame_.separator == ',' ? "; a decimal comma needs quotes, or semicolons between the cells" : "");
    std::string& time = row.cells[frame_.anchor];
    if (frame_.two_years && !first_of_two_years(time)) refuse_date(row);
    if (frame_.two_years) time.resize(4);
    // A spreadsheet may group the digits of a year, as in "1 981".
    if (time.size() > 4 && is_digit(time[0]) && !is_digit(time[1]) && !to_number(time))
      if (const double year = parse_number(time, ',').value_or(0); year >= 1000 && year < 3000)
        time = fmt::format("{}", year);
    frame_.rows.push_back(std::move(row));
  }

  [[noreturn]] void refuse_date(const Row& row) const {
    frame_.refuse(row, frame_.anchor, "a date",
                  "correct it or, above or below the data, set `skip_rows` or `skip_last_rows`");
  }

  /// A row with a mistyped date must not pass for a header or a footer.
  void refuse_if_data(const Row& row) const {
    const std::string_view time = row.at(frame_.anchor);
    if (row.cells.size() != frame_.width() || numbers_beside_anchor(row) == 0 || time.empty()) return;
    const bool has_digit = std::ranges::any_of(folded(time), is_digit);
    const bool only_numbers = numbers_beside_anchor(row) + 1 == frame_.width();
    if (is_digit(time.front()) || (only_numbers && (has_digit || means_missing(time)))) refuse_date(row);
  }

  void pass_over(const Row& row, bool within_body) {
    refuse_if_data(row);
    if (numbers_beside_anchor(row) == 0 || row.cells.size() != frame_.width()) return;
    if (within_body) refuse_date(row);
    frame_.notes.push_back(fmt::format("Skipped line {} of {} ('{}'), which has no date.", row.line, frame_.path,
                                       excerpt(row.at(frame_.anchor))));
  }

  std::vector<Row>& rows_;
  TableBody& frame_;
  CellTest is_time_;
  /// The header may widen or narrow the table from the width of most rows.
  size_t usual_width_;
};

}  // namespace

bool TableBody::has_header() const { return !std::ranges::all_of(names, &std::string::empty); }

bool TableBody::is_known_word(std::string_view cell) const {
  const auto knows = [&](const auto& entry) { return entry.second.words.contains(lower_case(cell)); };
  return means_missing(cell) || means_trace(cell) || std::ranges::any_of(recodes, knows);
}

bool TableBody::mentions(std::string_view patterns) const {
  return std::ranges::any_of(margins,
                             [&](const Row& row) { return matches(" " + lower_case(text_of(row)) + " ", patterns); });
}

std::string TableBody::title(size_t column) const {
  return names[column].empty() ? fmt::format("column {}", column + 1) : names[column];
}

std::string TableBody::units_of(size_t column) const {
  const std::string& text = units[column].empty() ? names[column] : units[column];
  const size_t open = text.find_first_of("([");
  if (open != text.npos && (text.ends_with(')') || text.ends_with(']')))
    return text.substr(open + 1, text.size() - open - 2);
  return units[column] == "-" ? "" : units[column];
}

std::vector<size_t> TableBody::columns_named(const std::vector<std::string>& asked, std::string_view key) const {
  std::vector<size_t> found;
  for (const std::string& name : asked) {
    const size_t before = found.size();
    for (int leniency = 0; leniency < 2 && found.size() == before; ++leniency)
      for (size_t column = 0; column < width(); ++column)
        if (leniency == 0 ? title(column) == name
                          : to_count(name) == column + 1 || plain_name(names[column]) == plain_name(name))
          found.push_back(column);
    if (found.size() == before)
      throw DataError("`{}`: {} has no column '{}'; it has {}", key, path, name, listed(names, 30));
  }
  return found;
}

std::set<std::string> TableBody::distinct(size_t column) const {
  std::set<std::string> cells;
  for (const Row& row : rows) cells.insert(std::string(row.at(column)));
  return cells;
}

size_t TableBody::repeats(const std::vector<size_t>& columns) const {
  std::unordered_set<std::string> seen;
  for (const Row& row : rows) seen.insert(joined_cells(row, columns));
  return rows.size() - seen.size();
}

void TableBody::require_cells(const Row& row, size_t count) const {
  if (separator == ' ' && row.cells.size() < count)
    throw DataError("{}, line {}: expected {} cells, found {}; mark an absent value with NA", path, row.line, width(),
                    row.cells.size());
}

void TableBody::refuse(const Row& row, size_t column, std::string_view expected, std::string_view remedy) const {
  throw DataError("{}, line {}: expected {}, found '{}'{}{}", path, row.line, expected, excerpt(row.at(column)),
                  remedy.empty() ? "" : "; ", remedy);
}

TableBody find_frame(std::string_view text, const std::string& path, const Source& source) {
  Sheet sheet = split_cells(text, path, source);
  TableBody frame{path, sheet.separator, &find_producer(sheet), parse_time_keys(source.time_columns)};
  frame.recodes = parse_recodes(frame.producer->recode);
  for (const auto& [scope, own] : parse_recodes(source.recode))
    for (const auto& [word, value] : own.words) frame.recodes[scope].words[word] = value;
  for (const std::string& word : source.missing_words) {
    if (to_number(word))
      throw UsageError("`missing_words`: expected a word, found {}; a number goes in `missing`", word);
    frame.recodes[""].words[lower_case(trim(word))] = missing_value;
  }
  if (!frame.producer->name.empty())
    frame.notes.push_back(fmt::format("Read by the layout and codes of {}.", frame.producer->name));
  if (frame.time_keys.empty()) unfold_dates(sheet.rows, frame);
  if (frame.is_unfolded()) return frame;
  take_position_rows(sheet.rows, frame);
  if (frame.separator != ' ') fill_merged_cells(sheet.rows, path);
  Framer(sheet.rows, frame).run();
  align_short_rows(frame);
  return frame;
}

}  // namespace eofcast::io
