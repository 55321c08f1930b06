#include "io/table/frame.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/part.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"
#include "io/time/lattice.hpp"

namespace eofcast::io {
namespace {

using Test = bool (*)(std::string_view);

bool is_spelt_date(std::string_view cell) { return !to_number(cell) && parse_date(cell); }

/// A year, with or without a fraction, or a date in digits alone.
bool is_numeric_date(std::string_view cell) {
  const auto number = parse_number(cell, cell.find(',') == cell.npos ? '.' : ',');
  if (number && *number >= 1000 && *number < 3000) return to_number(cell) || is_digit(cell[1]);
  const auto written = parse_date(cell);
  return number && written && written->date.year >= 1000 && written->date.year < 3000;
}

bool is_date(std::string_view cell) { return is_spelt_date(cell) || is_numeric_date(cell); }
bool is_date_or_number(std::string_view cell) { return looks_numeric(cell) || parse_date(cell); }

size_t filled_width(const Row& row) {
  size_t width = row.cells.size();
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

std::string title_of(const Row& row) {
  std::string title;
  for (const std::string& cell : row.cells) title.append(cell).push_back(' ');
  return std::string(trim(title));
}

/// Stations in rows and dates across the top.
void turn_if_sideways(std::vector<Row>& rows) {
  const auto dates_across = [](const Row& row) {
    const size_t width = filled_width(row);
    const auto next_year = [&](size_t i) {
      return row.cells[i].size() == 4 &&
             (i == 1 || to_count(row.cells[i]) == to_count(row.cells[i - 1]).value_or(0) + 1);
    };
    for (size_t i = 1; i < width; ++i)
      if (!is_spelt_date(row.cells[i]) && !(is_numeric_date(row.cells[i]) && next_year(i))) return false;
    return width > 3 && !is_date(row.cells[0]);
  };
  const auto top = std::ranges::find_if(rows, [](const Row& row) { return !row.comment && filled_width(row) > 3; });
  if (top == rows.end() || !dates_across(*top) || is_date(rows.back().cells[0])) return;
  std::vector<Row> turned(filled_width(*top), {top->line});
  if (turned.size() > 100'000'000 / rows.size()) return;
  for (size_t column = 0; column < turned.size(); ++column)
    for (auto row = top; row != rows.end(); ++row)
      if (!row->comment) turned[column].cells.emplace_back(row->at(column));
  turned[0].cells[0] = "date";
  rows = std::move(turned);
}

class Framer {
 public:
  Framer(Sheet sheet, const std::string& path)
      : rows_(std::move(sheet.rows)), frame_{.path = path, .separator = sheet.separator} {}

  Frame run() && {
    turn_if_sideways(rows_);
    take_sample();
    find_anchor();
    const Range body = find_body();
    read_header(body.first);
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (body.contains(i) && is_data(rows_[i])) {
        add_data(std::move(rows_[i]));
      } else if (!rows_[i].comment && i >= body.first) {
        pass_over(rows_[i], body.contains(i));
      }
      if (i > 0 && !header_.empty() && rows_[i].cells == header_)
        frame_.sections.push_back({rows_[i].line, title_of(rows_[i - 1])});
      if (!body.contains(i)) frame_.margins.push_back(rows_[i]);
    }
    return std::move(frame_);
  }

 private:
  bool blank_separated() const { return frame_.separator == ' '; }

  /// Rows of the commonest width among those with numbers.
  void take_sample() {
    std::vector<std::int64_t> widths;
    for (size_t i = 0; i < rows_.size(); i += 1 + rows_.size() / 500) {
      const Row& row = rows_[i];
      const auto readable = std::ranges::count_if(row.cells, is_date_or_number);
      if (row.comment || row.cells.size() < 2 || readable == 0) continue;
      sample_.push_back(&row);
      // Of equal counts the widest wins: a first line may give just the range of years.
      for (int vote = 0; vote < (readable > 1 ? 3 : 1); ++vote)
        widths.push_back(-static_cast<std::int64_t>(row.cells.size()));
    }
    if (sample_.empty())
      throw DataError("{}: found no rows of data; expected a column of dates and columns of numbers", frame_.path);
    width_ = static_cast<size_t>(-commonest(widths));
    usual_width_ = width_;
    std::erase_if(sample_, [&](const Row* row) { return row->cells.size() != width_; });
  }

  bool mostly(size_t column, Test test) const {
    const auto passes = std::ranges::count_if(sample_, [&](const Row* row) { return test(row->at(column)); });
    return 2 * static_cast<size_t>(passes) >= sample_.size();
  }

  bool take_anchor(size_t column, Test test) {
    if (!mostly(column, test)) return false;
    std::tie(frame_.anchor, is_time_) = std::pair(column, test);
    return true;
  }

  void find_anchor() {
    for (size_t column = 0; column < width_; ++column)
      if (take_anchor(column, is_spelt_date)) return;
    for (size_t i = 0; i < std::min<size_t>(rows_.size(), 200); ++i) {
      if (rows_[i].cells.size() != width_) continue;
      for (const Heading wanted : {Heading::year, Heading::date})
        for (size_t column = 0; column < width_; ++column)
          if (heading_of(rows_[i].cells[column]) == wanted && take_anchor(column, is_date_or_number)) return;
    }
    for (size_t column = 0; column < width_; ++column)
      if (take_anchor(column, is_numeric_date)) return;
    throw DataError(
        "{}: found no column of dates; line {} starts with '{}'. Write dates as 2009-12-31, or name the "
        "columns year, month and day",
        frame_.path, sample_.back()->line, excerpt(sample_.back()->cells[0]));
  }

  size_t numbers_beside_anchor(const Row& row) const {
    return static_cast<size_t>(std::ranges::count_if(row.cells, looks_numeric)) - looks_numeric(row.at(frame_.anchor));
  }

  /// Text under the data may start with a year, too.
  bool is_data(const Row& row) const {
    const std::string_view time = row.at(frame_.anchor);
    if (row.comment || !(is_time_(time) || is_spelt_date(time))) return false;
    if (!blank_separated() || row.cells.size() == usual_width_) return true;
    const auto words = std::ranges::count_if(
        row.cells, [](const std::string& cell) { return !is_date_or_number(cell) && !means_missing(cell); });
    return words <= 1 && (row.cells.size() > 1 || is_spelt_date(time));
  }

  Range find_body() const {
    const auto whole = [&](const Row& row) {
      return is_data(row) && (!blank_separated() || row.cells.size() == width_);
    };
    const auto first =
        std::ranges::find_if(rows_, [&](const Row& row) { return whole(row) && numbers_beside_anchor(row) > 0; });
    if (first == rows_.end())
      throw DataError("{}: found dates but no plain numbers beside them, as on line {}; units belong in the header",
                      frame_.path, sample_.back()->line);
    Range body{static_cast<size_t>(first - rows_.begin()), rows_.size()};
    const auto year_range = [&](const Row& row) {
      return row.cells.size() == 2 && width_ > 2 && is_date(row.cells[1]);
    };
    while (body.first > 0 && is_data(rows_[body.first - 1]) && !year_range(rows_[body.first - 1])) --body.first;
    while (!is_data(rows_[body.end - 1])) --body.end;
    return body;
  }

  void read_header(size_t body_first) {
    if (body_first > 0 && !rows_[body_first - 1].comment) refuse_if_data(rows_[body_first - 1]);
    const Header header = find_header(std::span(rows_).first(body_first), width_, frame_.anchor, blank_separated());
    if (header.names) {
      header_ = frame_.names = header.names->cells;
      if (header.units) frame_.units = header.units->cells;
      align_header(rows_[body_first]);
    }
    width_ = std::max(width_, frame_.names.size());
    frame_.names.resize(width_);
    frame_.units.resize(width_);
  }

  /// R leaves the first column without a name, and a blank may split a date from its time.
  void align_header(const Row& first) {
    std::vector<std::string>& names = frame_.names;
    if (names.size() + 1 != width_) return;
    const bool anchor_named = heading_of(names[std::min(frame_.anchor, names.size() - 1)]) != Heading::other;
    if (parse_clock(first.at(frame_.anchor + 1)) && anchor_named) {
      names.insert(names.begin() + static_cast<std::ptrdiff_t>(frame_.anchor) + 1, "time");
    } else if (heading_of(names[0]) == Heading::other ? !anchor_named : frame_.anchor == 1) {
      names.insert(names.begin(), "");
    } else {
      width_ = names.size();
    }
  }

  void add_data(Row row) {
    if (filled_width(row) > width_)
      throw DataError("{}, line {}: expected {} cells, found {}{}", frame_.path, row.line, width_, filled_width(row),
                      frame_.separator == ',' ? "; a decimal comma needs quotes, or semicolons between the cells" : "");
    frame_.rows.push_back(std::move(row));
  }

  [[noreturn]] void refuse_date(const Row& row) const {
    throw DataError("{}, line {}: expected a date, found '{}'", frame_.path, row.line, excerpt(row.at(frame_.anchor)));
  }

  /// A row with a mistyped date must not pass for a header or a footer.
  void refuse_if_data(const Row& row) const {
    const std::string_view time = row.at(frame_.anchor);
    if (row.cells.size() != width_ || numbers_beside_anchor(row) == 0) return;
    const bool has_digit = std::ranges::any_of(time, is_digit) || time.starts_with("\xef\xbc");  // or a full-width one
    const bool only_numbers = numbers_beside_anchor(row) + 1 == width_;
    if (!time.empty() && (is_digit(time.front()) || (only_numbers && (has_digit || means_missing(time)))))
      refuse_date(row);
  }

  void pass_over(const Row& row, bool within_body) {
    refuse_if_data(row);
    if (row.cells == header_ || numbers_beside_anchor(row) == 0 || row.cells.size() != width_) return;
    if (within_body) refuse_date(row);
    frame_.notes.push_back(fmt::format("Skipped line {} of {} ('{}'), which has no date.", row.line, frame_.path,
                                       excerpt(row.at(frame_.anchor))));
  }

  std::vector<Row> rows_;
  Frame frame_;
  std::vector<const Row*> sample_;
  std::vector<std::string> header_;
  /// The header may widen or narrow the table from the width of most rows.
  size_t width_ = 0, usual_width_ = 0;
  Test is_time_ = is_date;
};

}  // namespace

bool Frame::has_header() const { return !std::ranges::all_of(names, &std::string::empty); }

Frame find_frame(Sheet sheet, const std::string& path) { return Framer(std::move(sheet), path).run(); }

}  // namespace eofcast::io
