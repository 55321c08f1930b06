#include "io/table/table.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/missing_codes.hpp"
#include "io/table/columns.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// A column of values.
struct Measure {
  size_t column = none;
  std::string name, units;
  Recoding recoding;
  /// The column whose cell may void a value.
  size_t flag = none;
  /// Whether it has a value below zero that is no code, as rain has not; and its first trace.
  bool negative = false;
  const Row* trace = nullptr;
};

class Reader {
 public:
  Reader(std::string_view text, const std::string& path, const Source& source)
      : frame_(find_frame(text, path, source)), source_(source), columns_(find_time_columns(frame_)), table_{path} {}

  DatedTable run() && {
    if (!frame_.is_unfolded()) unfold_parts(frame_, columns_, source_);
    std::vector<WrittenDate> dates = read_dates(frame_, columns_, source_, table_.keys.date_order);
    settle_years(frame_, columns_, dates);
    find_value_columns(frame_, columns_, source_);
    // Tables of the same years may stand one under another, each with a title, as in CPC's file of the SOI.
    if (frame_.sections.size() < 2 || !columns_.labels.empty() || 4 * frame_.repeats(columns_.of_time()) < dates.size())
      frame_.sections.clear();
    list_measures();
    choose_mark();
    const Calendar calendar = source_.stated_calendar().value_or(Calendar::standard);
    for (size_t i = 0; i < dates.size(); ++i) {
      const auto moment = to_moment(dates[i], calendar);
      if (moment) read_row(frame_.rows[i], *moment);
      if (!moment && !(frame_.is_unfolded() && columns_.has(ColumnRole::year)))
        throw DataError("{}, line {}: year {}, month {}, day {} is no date of the {} calendar", frame_.path,
                        frame_.rows[i].line, dates[i].date.year, dates[i].date.month, dates[i].date.day,
                        calendar_name(calendar));
    }
    for (const Measure& measure : measures_)
      if (measure.trace && measure.negative) refuse_word(*measure.trace, measure);
    if (table_.stations.empty()) throw DataError("{}: none of its dates exists", frame_.path);
    report();
    return std::move(table_);
  }

 private:
  void list_measures() {
    const std::vector<std::string>& names = frame_.names;
    const std::vector<size_t> values = columns_.all(ColumnRole::other, ColumnRole::other);
    const std::multiset<std::string> headings(names.begin(), names.end());
    std::set<std::string> taken;
    for (const size_t column : values) {
      std::string name(trim(names[column].substr(0, names[column].find(" missing value"))));  // PSL's CSV
      // A heading that repeats, as NOAA's ANOM does, belongs to the column before it.
      if (name.empty() && values.size() > 1) {
        name = frame_.title(column);
      } else if (!name.empty() && headings.count(name) > 1 && column > values[0] &&
                 headings.count(names[column - 1]) == 1) {
        name = fmt::format("{} {}", names[column - 1], name);
      }
      while (!taken.insert(name).second) name += fmt::format(" (column {})", column + 1);
      Measure& measure =
          measures_.emplace_back(Measure{column, name, frame_.units_of(column), recoding_for({name}, frame_.recodes)});
      std::string flag(frame_.producer->flag);
      if (flag.starts_with('%')) flag.replace(0, 1, plain_name(name));
      for (size_t other = 0; other < names.size() && !flag.empty(); ++other)
        if (matches(plain_name(names[other]), flag)) measure.flag = other;
    }
    // PSL puts its code for a missing value alone on the line after the data.
    const auto below = std::ranges::upper_bound(frame_.margins, frame_.rows.back().line, {}, &Row::line);
    if (frame_.is_unfolded() && below != frame_.margins.end() && below->cells.size() == 1)
      if (const double code = to_number(below->cells[0]).value_or(0);
          std::abs(code) >= 9 && std::abs(code) < absurd_value)
        measures_[0].recoding.numbers.emplace(static_cast<float>(code), missing_value);
  }

  /// Where every mark is followed by three digits, only a point, and not between semicolons, is surely decimal.
  void choose_mark() {
    size_t points = 0, commas = 0;
    std::string_view open;
    for (const Row& row : frame_.rows) {
      for (const Measure& measure : measures_) {
        const std::string_view cell = row.at(measure.column);
        if (cell.find_first_of(".,") == cell.npos) continue;
        const bool point = parse_number(cell, '.').has_value(), comma = parse_number(cell, ',').has_value();
        if (point && comma && open.empty()) open = cell;
        points += point && !comma;
        commas += comma && !point;
      }
    }
    if (source_.decimal.empty() && points + commas == 0 && !open.empty() &&
        (frame_.separator == ';' || open.find(',') != open.npos))
      throw DataError(
          R"({}: '{}' is ambiguous, since its mark may group thousands; add `decimal = "point"` or `decimal = "comma"`)",
          frame_.path, open);
    // The key may be a stored model's, from a file that was saved elsewhere. It yields to numbers that leave no doubt.
    const bool beyond_doubt = open.empty() && (points == 0) != (commas == 0);
    mark_ = (source_.decimal.empty() || beyond_doubt ? commas > points : source_.decimal == "comma") ? ',' : '.';
    if (points + commas > 0 || !open.empty()) table_.keys.decimal = mark_ == ',' ? "comma" : "point";
  }

  /// Counts the cell for the notes.
  float changed(const std::string& what, float value) {
    ++changes_[std::isnan(value) ? fmt::format("Treated {} as missing", what)
                                 : fmt::format("Read {} as {}", what, value)];
    return value;
  }

  [[noreturn]] void refuse_word(const Row& row, const Measure& measure) const {
    const std::string cell = excerpt(row.at(measure.column));
    frame_.refuse(row, measure.column, measure.name.empty() ? "a number" : "a number under " + measure.name,
                  looks_numeric(cell)
                      ? fmt::format("the mark is taken to be '{}'; if it is not, set `decimal`", mark_)
                      : fmt::format(R"(correct it, or add `missing_words = "{0}"` or `recode = "{0} = 0"`)", cell));
  }

  float value_in(const Row& row, Measure& measure) {
    const std::string_view cell = row.at(measure.column);
    const auto& [codes, words] = measure.recoding;
    if (const auto number = parse_number(cell, mark_)) {
      if (std::abs(*number) >= absurd_value) return changed("a fill such as 1e36", missing_value);
      const auto value = static_cast<float>(*number);
      if (codes.contains(value)) return changed(fmt::format("{}", value), codes.at(value));
      if (measure.flag != none && matches(std::string(row.at(measure.flag)), frame_.producer->failed))
        return changed(fmt::format("a value flagged under '{}'", frame_.names[measure.flag]), missing_value);
      measure.negative |= value < 0 && !is_usual_code(value) && source_.missing.empty() && source_.recode.empty();
      return value;
    }
    const std::string word = lower_case(cell);
    if (words.contains(word)) return changed(excerpt(cell), words.at(word));
    if (means_missing(cell)) return matches(word, "*!|*inf*") ? changed(excerpt(cell), missing_value) : missing_value;
    if (!means_trace(cell)) refuse_word(row, measure);
    if (!measure.trace) measure.trace = &row;
    return changed("a trace (T)", 0);
  }

  /// From the row's own cell, or else from the row of positions above the `index`th column of values.
  double degrees(const Row& row, size_t index, ColumnRole role) const {
    const Row& above = role == ColumnRole::latitude ? frame_.latitudes : frame_.longitudes;
    // Between blanks, one label stands for all the columns of the time.
    const size_t column =
        frame_.separator == ' ' && above.cells.size() == measures_.size() + 1 ? index + 1 : measures_[index].column;
    return parse_degrees(columns_.has(role)        ? row.at(columns_.find(role))
                         : columns_.labels.empty() ? above.at(column)
                                                   : "",
                         role == ColumnRole::latitude);
  }

  void add_stations(const Row& row, const std::string& label) {
    for (size_t i = 0; i < measures_.size(); ++i) {
      const std::string& name = measures_[i].name;
      Station station{label.empty() ? name : label, measures_[i].units, degrees(row, i, ColumnRole::latitude),
                      degrees(row, i, ColumnRole::longitude)};
      if (!label.empty() && measures_.size() > 1) station.name += " " + name;
      station.id =
          row.at(columns_.has(ColumnRole::id) ? columns_.find(ColumnRole::id) : columns_.find(ColumnRole::station));
      for (const size_t column : columns_.all(ColumnRole::code, ColumnRole::name))
        station.aliases.emplace_back(row.at(column));
      if (frame_.latitudes.cells.empty()) station.quantity = name;
      if (columns_.has(ColumnRole::quantity) && measures_.size() == 1)
        station.quantity = row.at(columns_.find(ColumnRole::quantity));
      station.has_known_codes = !frame_.producer->recode.empty();
      table_.stations.push_back(std::move(station));
    }
  }

  void read_row(const Row& row, const Moment& moment) {
    if (row.cells.size() > measures_[0].column) frame_.require_cells(row, frame_.width());
    std::string label = joined_cells(row, columns_.labels);
    for (const auto& [line, title] : frame_.sections)
      if (line < row.line) label = title;
    if (label.empty() && !columns_.labels.empty()) frame_.refuse(row, columns_.labels[0], "the name of a station");
    const auto [first, fresh] =
        first_station_.emplace(folded(label.substr(0, label.size() - label.ends_with('.'))), table_.stations.size());
    if (fresh) add_stations(row, label);
    for (std::uint32_t i = 0; i < measures_.size(); ++i)
      if (const float value = value_in(row, measures_[i]); !std::isnan(value))
        table_.observations.push_back({static_cast<std::uint32_t>(table_.moments.size()), first->second + i, value});
    table_.moments.push_back(moment);
    table_.lines.push_back(row.line);
  }

  void report() {
    table_.notes = frame_.notes;
    for (const auto& [change, count] : changes_)
      table_.notes.push_back(fmt::format("{} in {} of {}.", change, counted(count, "cell"), frame_.path));
    table_.keys.time_columns = columns_.time_keys(frame_);
    for (const size_t column : columns_.labels) table_.keys.station_column.push_back(frame_.title(column));
    for (const Measure& measure : measures_)
      if (!frame_.is_unfolded()) add_notes(table_.keys.value_columns, {frame_.title(measure.column)});
    table_.is_self_describing = !columns_.guessed;
  }

  TableBody frame_;
  const Source& source_;
  Columns columns_;
  DatedTable table_;
  std::vector<Measure> measures_;
  std::map<std::string, std::uint32_t> first_station_, changes_;
  char mark_ = '.';
};

}  // namespace

DatedTable parse_table(std::string_view text, const std::string& path, const Source& source) {
  return Reader(text, path, source).run();
}

}  // namespace eofcast::io
