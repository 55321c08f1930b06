#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/keys.hpp"
#include "core/monitor.hpp"
#include "data/series.hpp"

namespace eofcast::io {

/// Where a record is and which part of it to take: the reading keys of `[target]` and `[[predictor]]`.
struct Source {
  /// Paths, globs or HTTPS URLs.
  std::vector<std::string> files;
  /// One variable of a gridded file, or some columns of a table. Empty: the obvious variable, or every column.
  std::vector<std::string> variable;
  std::optional<double> level;
  /// Two bounds each, or empty.
  std::vector<double> latitude, longitude;
  /// Partial dates, inclusive.
  std::string from, until;
  /// A file that marks the cells to keep.
  std::string mask;
  /// Its variable, if it has several.
  std::string mask_variable;
  /// The mask's values at the cells to keep. Empty: any but zero.
  std::vector<double> mask_keep;
  /// Codes for a missing value, in place of the usual ones.
  std::vector<double> missing;
  /// "day", "week" or "month": average to such steps.
  std::string average;
  /// Average blocks of this many cells a side.
  std::optional<int> coarsen;
  /// Convert to these units or, if the files state none, label the values so.
  std::string units;
  /// The calendar of a table's dates, or of a NetCDF file that states none or a wrong one.
  std::string calendar;
  /// Text files only. Empty: UTF-8, and the order and mark that the file itself proves.
  std::string encoding, date_order, decimal;
  /// The units that the values are really in, whatever the files state.
  std::string file_units;
  /// Tables only, as docs/data.md describes them. A column goes by its heading or its number.
  std::vector<std::string> time_columns, station_column, value_columns, missing_words, recode;
  std::optional<int> skip_rows, skip_last_rows;
  /// "station" or "part": what each of several tables with one heading is.
  std::string each_file;
  /// The sheet of a workbook, and a glob for the files to take from an archive.
  std::string sheet, unpack;

  Keys keys();
  /// `calendar`, if given. Throws `UsageError` if it is unknown.
  std::optional<Calendar> stated_calendar() const;
};

struct ReadOptions {
  /// Relative paths start here.
  std::string folder = ".";
  /// How many leading rows may be looked at to judge whether -999 and its kin mean "missing". Unset: all.
  std::function<size_t(const TimeAxis&)> training_rows = {};
  /// If set, only this many rows at the end of the selection are wanted, and no more need be read.
  std::optional<size_t> last_rows = {};
  /// If set, receives the source with keys for what was decided from a table's data, so that other files are read the
  /// same way. Such a first reading also refuses a key that cannot affect these files.
  Source* decided = nullptr;
  /// Likewise, but for people: with the whole layout, and with only those codes for a missing value that occur.
  Source* found = nullptr;
};

/// Reads any supported format. The result holds the locations with at least one value, and no empty rows at
/// either end. Throws `UsageError` for a bad key and `DataError` for bad data.
Series read_series(const Source& source, const ReadOptions& options, Monitor& monitor);

/// The local files behind `source.files`, with globs expanded and URLs fetched into the cache. They are sorted,
/// but for `.npy` files, which keep the order given.
std::vector<std::string> resolve_files(const Source& source, const ReadOptions& options, Monitor& monitor);

/// The same, with each archive replaced by the files in it that are to be read.
std::vector<std::string> data_files(const Source& source, const ReadOptions& options, Monitor& monitor);

/// Converts a record in place. Returns false, and changes nothing, unless its units can be converted.
bool convert_units(Series& series, const std::string& to);

}  // namespace eofcast::io
