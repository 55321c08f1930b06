#include "io/table/anchor.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "io/table/date_cells.hpp"
#include "io/table/header.hpp"
#include "io/text.hpp"
#include "io/time/lattice.hpp"

namespace eofcast::io {
namespace {

using Test = bool (*)(std::string_view);

bool is_two_years(std::string_view cell) { return first_of_two_years(cell).has_value(); }

class AnchorFinder {
 public:
  AnchorFinder(const std::vector<Row>& rows, const std::string& path) : rows_(rows), path_(path) {}

  Anchor run() && {
    take_sample();
    anchor_ = {.width = width_, .line = sample_.back()->line};
    find_column();
    return anchor_;
  }

 private:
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
      throw DataError("{}: found no rows of data; expected a column of dates and columns of numbers", path_);
    width_ = static_cast<size_t>(-commonest(widths));
    std::erase_if(sample_, [&](const Row* row) { return row->cells.size() != width_; });
  }

  bool mostly(size_t column, Test test) const {
    const auto passes = std::ranges::count_if(sample_, [&](const Row* row) { return test(row->at(column)); });
    return 2 * static_cast<size_t>(passes) >= sample_.size();
  }

  bool take_anchor(size_t column, Test test) {
    if (!mostly(column, test)) return false;
    std::tie(anchor_.column, anchor_.is_time) = std::pair(column, test);
    return true;
  }

  std::set<std::string_view> sampled(size_t column) const {
    std::set<std::string_view> cells;
    for (const Row* row : sample_) cells.insert(row->at(column));
    return cells;
  }

  /// 2001-02 is a month, unless it stands among 2002-03 and the like.
  bool holds_two_years(size_t column) const {
    const std::set<std::string_view> cells = sampled(column);
    const auto other_date = [](std::string_view cell) { return is_spelt_date(cell) && !is_two_years(cell); };
    const auto dates = std::ranges::count_if(cells, is_spelt_date);
    return mostly(column, is_two_years) && std::ranges::none_of(cells, other_date) &&
           (dates == 0 || std::ranges::count_if(cells, is_two_years) > 1);
  }

  void find_column() {
    for (size_t column = 0; column < width_; ++column)
      if (!holds_two_years(column) && take_anchor(column, is_spelt_date)) return;
    for (size_t i = 0; i < std::min<size_t>(rows_.size(), 200); ++i) {
      if (rows_[i].cells.size() != width_) continue;
      for (const Heading wanted : {Heading::year, Heading::date})
        for (size_t column = 0; column < width_; ++column)
          if (heading_of(rows_[i].cells[column]) == wanted && !holds_two_years(column) &&
              take_anchor(column, is_date_or_number))
            return;
    }
    for (size_t column = 0; column < width_; ++column) {
      anchor_.two_years = holds_two_years(column) && take_anchor(column, is_two_years);
      if (anchor_.two_years) return;
    }
    for (size_t i = 0; i < std::min<size_t>(rows_.size(), 200); ++i)
      for (size_t column = 0; column < width_ && rows_[i].cells.size() == width_; ++column)
        if (year_naming(rows_[i].cells[column]) != YearNaming::calendar && take_anchor(column, is_numeric_date)) return;
    // A station's number may have seven digits too, but it repeats.
    if (2 * sampled(0).size() > sample_.size() && take_anchor(0, is_seven_digit_date)) return;
    for (size_t column = 0; column < width_; ++column)
      if (take_anchor(column, is_numeric_date)) return;
    throw DataError(
        "{}: found no column of dates; line {} starts with '{}'. Write dates as 2009-12-31, or name the "
        "columns year, month and day",
        path_, sample_.back()->line, excerpt(sample_.back()->cells[0]));
  }

  const std::vector<Row>& rows_;
  const std::string& path_;
  std::vector<const Row*> sample_;
  size_t width_ = 0;
  Anchor anchor_;
};

}  // namespace

Anchor find_anchor(const std::vector<Row>& rows, const std::string& path) { return AnchorFinder(rows, path).run(); }

}  // namespace eofcast::io
