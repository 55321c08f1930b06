#include "io/table/frame.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/part.hpp"
#include "io/table/alignment.hpp"
#include "io/table/anchor.hpp"
#include "io/table/date_cells.hpp"
#include "io/table/merged_cells.hpp"
#include "io/table/numbers.hpp"
#include "io/table/sideways.hpp"
#include "io/text.hpp"
#include "io/time/written_date.hpp"

namespace eofcast::io {
namespace {

/// A word that starts a remark on a row, after its last column.
bool is_remark(const std::string& cell) {
  std::string word = lower_case(cell);
  std::erase_if(word, [](char c) { return !is_letter(c); });
  return is_one_of(word, {"provisional", "preliminary", "estimated", "revised", "incomplete"});
}

std::string title_of(const Row& row) {
  std::string title;
  for (const std::string& cell : row.cells) title.append(cell).push_back(' ');
  return std::string(trim(title));
}

class Framer {
 public:
  Framer(Sheet sheet, const std::string& path)
      : rows_(std::move(sheet.rows)), frame_{.path = path, .separator = sheet.separator} {}

  Frame run() && {
    frame_.positions = take_position_rows(rows_);
    if (!blank_separated()) fill_merged_cells(rows_, frame_.path);
    anchor_ = find_anchor(rows_, frame_.path);
    frame_.anchor = anchor_.column;
    frame_.two_years = anchor_.two_years;
    width_ = anchor_.width;
    drop_footnote_marks();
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
    align_short_rows(frame_);
    return std::move(frame_);
  }

 private:
  bool blank_separated() const { return frame_.separator == ' '; }

  void drop_footnote_marks() {
    size_t marked = 0;
    for (Row& row : rows_) {
      for (size_t column = 0; column < row.cells.size() && !row.comment; ++column) {
        const size_t length = without_footnote(row.cells[column]).size(), marks = row.cells[column].size() - length;
        if (marks == 0 || !anchor_.is_time(without_footnote(row.at(frame_.anchor)))) continue;
        row.cells[column].resize(length);
        if (!row.extents.empty()) row.extents[column].end -= static_cast<std::uint32_t>(marks);
        ++marked;
      }
    }
    if (marked > 0)
      frame_.notes.push_back(
          fmt::format("Read {} of {} without the mark * or #.", counted(marked, "number"), frame_.path));
  }

  size_t numbers_beside_anchor(const Row& row) const {
    return static_cast<size_t>(std::ranges::count_if(row.cells, looks_numeric)) - looks_numeric(row.at(frame_.anchor));
  }

  /// Text under the data may start with a year, too.
  bool is_data(const Row& row) const {
    const std::string_view time = row.at(frame_.anchor);
    if (row.comment || !(anchor_.is_time(time) || is_spelt_date(time))) return false;
    if (!blank_separated() || row.cells.size() == anchor_.width) return true;
    const auto words =
        std::count_if(row.cells.begin(), std::ranges::find_if(row.cells, is_remark), [&](const std::string& cell) {
          return cell != time && !is_date_or_number(cell) && !means_missing(cell) && !means_trace(cell);
        });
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
                      frame_.path, anchor_.line);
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
      if (header.units) take_units(header.units->cells);
      align_header(rows_[body_first]);
    }
    width_ = std::max(width_, frame_.names.size());
    frame_.names.resize(width_);
    frame_.units.resize(width_);
  }

  /// Fewer units than names belong to the columns after the time, if they are enough for those.
  void take_units(const std::vector<std::string>& units) {
    const auto untimed = [](const std::string& name) { return heading_of(name) == Heading::other; };
    const auto timed = static_cast<size_t>(std::ranges::find_if(header_, untimed) - header_.begin());
    if (units.size() != header_.size() && timed + units.size() != header_.size()) return;
    frame_.units.resize(header_.size() - units.size());
    frame_.units.insert(frame_.units.end(), units.begin(), units.end());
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
    if (row.cells.size() > width_ && is_remark(row.cells[width_])) {
      row.cells.resize(width_);
      if (!row.extents.empty()) row.extents.resize(width_);
    }
    if (frame_.two_years) {
      const auto year = first_of_two_years(row.at(frame_.anchor));
      if (!year) refuse_date(row);
      row.cells[frame_.anchor] = std::to_string(*year);
    }
    if (filled_width(row) > width_)
      throw DataError("{}, line {}: expected {} cells, found {}{}", frame_.path, row.line, width_, filled_width(row),
                      frame_.separator == ',' ? "; a decimal comma needs quotes, or semicolons between the cells" : "");
    // A spreadsheet may group the digits of a year, as in "1 981".
    if (std::string& time = row.cells[frame_.anchor]; time.size() > 4 && is_digit(time[0]) && !to_number(time))
      if (const double year = parse_number(time, ',').value_or(0); year >= 1000 && year < 3000 && !is_digit(time[1]))
        time = fmt::format("{}", year);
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
  Anchor anchor_;
  std::vector<std::string> header_;
  /// The header may widen or narrow the table from the width of most rows.
  size_t width_ = 0;
};

}  // namespace

bool Frame::has_header() const { return !std::ranges::all_of(names, &std::string::empty); }

Frame find_frame(Sheet sheet, const std::string& path) {
  const std::vector<std::string> ignored = turn_if_sideways(sheet, path);
  Frame frame = Framer(std::move(sheet), path).run();
  if (!ignored.empty()) frame.notes.push_back(fmt::format("These are not read as values: {}.", listed(ignored)));
  return frame;
}

}  // namespace eofcast::io
