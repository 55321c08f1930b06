#include "io/table/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/error.hpp"
#include "io/missing_codes.hpp"
#include "io/table/numbers.hpp"
#include "io/table/short_rows.hpp"
#include "io/table/split_years.hpp"
#include "io/table/value_columns.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

bool dates_repeat(const std::vector<WrittenDate>& dates) {
  std::set<std::tuple<int, int, int, int>> distinct;
  for (const auto& [date, months, zone, order_open, short_year] : dates)
    distinct.emplace(date.year, date.month, date.day, date.second - zone);
  return distinct.size() < dates.size();
}

/// PSL's tables of running means, such as its ONI, are laid out like monthly ones; only their notes tell.
bool tells_of_running_means(const Frame& frame) {
  for (const Row& row : frame.margins) {
    std::string line = " ";
    for (const std::string& cell : row.cells) line += lower_case(cell) + " ";
    for (const char* phrase : {" oni ", "3 month running", "3-month running", "three month running"})
      if (line.find(phrase) != line.npos) return true;
  }
  return false;
}

class Reader {
 public:
  Reader(Frame frame, const Source& source)
      : frame_(std::move(frame)),
        source_(source),
        calendar_(source.stated_calendar().value_or(Calendar::standard)),
        table_{.path = frame_.path, .notes = frame_.notes},
        time_(find_time_columns(frame_)),
        dates_(settled_dates()),
        columns_(find_value_columns(frame_, time_, dates_repeat(dates_), source.variable)) {}

  Table run() && {
    if (!time_.across.empty()) columns_.names = columns_.units = {""};
    if (columns_.names.empty())
      throw DataError("{}: found no column of numbers beside the dates{}", frame_.path,
                      columns_.ignored.empty() ? "" : ", only " + listed(columns_.ignored));
    if (!columns_.ignored.empty())
      table_.notes.push_back(fmt::format("These columns are not read as values: {}.", listed(columns_.ignored)));
    if (!is_stacked()) frame_.sections.clear();
    choose_mark();
    read_margins();
    for (size_t i = 0; i < frame_.rows.size(); ++i) {
      if (time_.across.empty()) {
        read_row(frame_.rows[i], dates_[i]);
      } else {
        read_across(frame_.rows[i], dates_[i]);
      }
    }
    if (unreadable_ > 0)
      table_.notes.push_back(
          fmt::format("Treated {} of {} as missing, for an infinity, a fill such as 1e36 or a spreadsheet's error.",
                      counted(unreadable_, "cell"), frame_.path));
    if (traces_ > 0)
      table_.notes.push_back(fmt::format("Read a trace (T) as 0 in {} of {}.", counted(traces_, "cell"), frame_.path));
    return std::move(table_);
  }

 private:
  std::vector<WrittenDate> settled_dates() {
    std::vector<WrittenDate> dates = read_dates(frame_, time_, source_, table_.keys.date_order, table_.notes);
    settle_years(frame_, time_, dates, table_.notes);
    return dates;
  }

  /// Whether tables of the same years stand one under another, each with a title, as in CPC's file of the SOI.
  bool is_stacked() const {
    if (frame_.sections.size() < 2 || frame_.sections[1].second.empty() || !columns_.labels.empty()) return false;
    const auto second = std::ranges::upper_bound(frame_.rows, frame_.sections[1].first, {}, &Row::line);
    return second != frame_.rows.end() && dates_[second - frame_.rows.begin()].date == dates_[0].date;
  }

  void choose_mark() {
    if (!source_.decimal.empty()) {
      mark_ = source_.decimal == "comma" ? ',' : '.';
      return;
    }
    MarkFinder finder;
    for (const Row& row : frame_.rows) {
      for (const size_t column : columns_.values) finder.add(row.at(column));
      for (const TimeColumns::Across& across : time_.across) finder.add(row.at(across.column));
    }
    const auto mark = finder.mark(frame_.separator);
    if (!mark)
      throw DataError(
          "{}: '{}' is ambiguous, since its mark may be decimal or may group thousands; set `decimal` to "
          "\"point\" or \"comma\"",
          frame_.path, finder.example());
    mark_ = *mark;
    if (finder.saw_a_mark()) table_.keys.decimal = mark_ == ',' ? "comma" : "point";
  }

  /// PSL puts its code for a missing value alone on the line after the data.
  void read_margins() {
    if (time_.across.empty()) return;
    const auto below =
        std::ranges::find_if(frame_.margins, [&](const Row& row) { return row.line > frame_.rows.back().line; });
    if (below != frame_.margins.end() && below->cells.size() == 1)
      if (const auto code = to_number(below->cells[0]); code && std::abs(*code) >= 9 && std::abs(*code) < 1e30)
        table_.codes.push_back(static_cast<float>(*code));
    running_ = time_.across[0].season.length == 1 && time_.across[0].day == 0 && tells_of_running_means(frame_);
    if (running_)
      table_.notes.push_back(
          fmt::format("By its notes, {} holds running means of three months; each is known a month "
                      "after the month that it is listed under.",
                      frame_.path));
  }

  /// Rain is never negative, but for its codes.
  bool may_be_rain(size_t column) {
    const auto [entry, fresh] = rainy_.try_emplace(column);
    if (fresh)
      entry->second = std::ranges::none_of(frame_.rows, [&](const Row& row) {
        const auto value = static_cast<float>(parse_number(row.at(column), mark_).value_or(0));
        return value < 0 && !is_usual_code(value) && std::ranges::count(table_.codes, value) == 0 &&
               std::ranges::none_of(source_.missing, [&](double code) { return static_cast<float>(code) == value; });
      });
    return entry->second;
  }

  float value_in(const Row& row, size_t column) {
    const std::string_view cell = row.at(column);
    const auto number = parse_number(cell, mark_);
    if (number && std::abs(*number) < absurd_value) return static_cast<float>(*number);
    if (means_trace(cell) && may_be_rain(column)) {
      ++traces_;
      return 0;
    }
    if (!number && !means_missing(cell))
      throw DataError("{}, line {}, column {}: expected a number, found '{}'; correct it or leave the cell empty",
                      frame_.path, row.line,
                      frame_.names[column].empty() ? std::to_string(column + 1) : frame_.names[column], excerpt(cell));
    unreadable_ += number || cell.ends_with('!') || lower_case(cell).find("inf") != cell.npos;
    return missing_value;
  }

  /// From the row's own cell, or else from the row of positions above the `index`th column of values.
  double degrees(const Row& row, size_t index, Coordinate coordinate) const {
    const bool latitude = coordinate == Coordinate::latitude;
    if (columns_.latitude != none)
      return parse_degrees(row.at(latitude ? columns_.latitude : columns_.longitude), coordinate);
    const Row& above = latitude ? frame_.positions.latitude : frame_.positions.longitude;
    if (!time_.across.empty() || !columns_.labels.empty()) return missing_value;
    // Between blanks, one label stands for all the columns of the time.
    const bool packed = frame_.separator == ' ' && above.cells.size() != frame_.width();
    if (packed && above.cells.size() != columns_.values.size() + 1) return missing_value;
    return parse_degrees(above.at(packed ? index + 1 : columns_.values[index]), coordinate);
  }

  /// The first of the row's stations, which has one for each column of values.
  size_t first_station(const Row& row) {
    std::string label;
    for (const size_t column : columns_.labels) label.append(label.empty() ? "" : " ").append(row.at(column));
    for (const auto& [line, title] : frame_.sections)
      if (line < row.line) label = title;
    if (label.empty() && !columns_.labels.empty())
      throw DataError("{}, line {}: expected the name of a station, found an empty cell", frame_.path, row.line);
    const auto [entry, fresh] = first_station_.emplace(label, table_.stations.size());
    for (size_t i = 0; fresh && i < columns_.names.size(); ++i) {
      const std::string& name = columns_.names[i];
      table_.stations.push_back({label.empty()                ? name
                                 : columns_.names.size() == 1 ? label
                                                              : fmt::format("{} {}", label, name),
                                 columns_.units[i], degrees(row, i, Coordinate::latitude),
                                 degrees(row, i, Coordinate::longitude), std::string(row.at(columns_.id))});
      if (frame_.positions.latitude.cells.empty()) table_.stations.back().quantity = name;
      for (const size_t column : columns_.aliases) table_.stations.back().aliases.emplace_back(row.at(column));
    }
    return entry->second;
  }

  void add_moment(const Row& row, const WrittenDate& written) {
    const auto moment = to_moment(written, calendar_);
    if (!moment)
      throw DataError("{}, line {}: year {}, month {}, day {} is no date of the {} calendar", frame_.path, row.line,
                      written.date.year, written.date.month, written.date.day, calendar_name(calendar_));
    table_.moments.push_back(*moment);
    table_.lines.push_back(row.line);
  }

  void add_value(size_t station, float value) {
    if (std::isnan(value)) return;
    table_.observations.push_back(
        {static_cast<std::uint32_t>(table_.moments.size() - 1), static_cast<std::uint32_t>(station), value});
  }

  void read_row(const Row& row, const WrittenDate& written) {
    // Between blanks, nothing shows which cell is the absent one.
    const size_t count = row.cells.size();
    if (frame_.separator == ' ' && count < frame_.width() && count > columns_.values.front()) refuse_short(frame_, row);
    add_moment(row, written);
    const size_t first = first_station(row);
    for (size_t i = 0; i < columns_.values.size(); ++i) add_value(first + i, value_in(row, columns_.values[i]));
  }

  WrittenDate date_of(const TimeColumns::Across& across, const Date& start) const {
    if (across.day > 0) return {{start.year, start.month, across.day}};
    const int year = start.year + across.years_on, month = across.season.first_month;
    if (time_.has_days_down()) return {{year, month, start.day}};
    return running_ ? season_of_year({(month + 10) % 12 + 1, 3}, year)
                    : WrittenDate{{year, month}, across.season.length};
  }

  void read_across(const Row& row, const WrittenDate& start) {
    const int days = time_.across[0].day > 0 ? days_in_month(start.date.year, start.date.month, calendar_) : 0;
    refuse_shifted(frame_, time_, row, days > 0 ? static_cast<size_t>(days) : time_.across.size());
    const size_t station = first_station(row);
    for (const TimeColumns::Across& across : time_.across) {
      const WrittenDate written = date_of(across, start.date);
      if (written.months == 0 && !is_valid(written.date, calendar_)) continue;
      add_moment(row, written);
      add_value(station, value_in(row, across.column));
    }
  }

  Frame frame_;
  const Source& source_;
  Calendar calendar_;
  Table table_;
  TimeColumns time_;
  std::vector<WrittenDate> dates_;
  ValueColumns columns_;
  std::map<std::string, size_t> first_station_;
  std::map<size_t, bool> rainy_;
  char mark_ = '.';
  bool running_ = false;
  size_t unreadable_ = 0, traces_ = 0;
};

}  // namespace

Table parse_table(std::string_view text, const std::string& path, const Source& source) {
  return Reader(find_frame(split_cells(text, path), path), source).run();
}

}  // namespace eofcast::io
