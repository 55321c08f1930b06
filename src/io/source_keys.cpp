#include "core/error.hpp"
#include "io/source.hpp"

namespace eofcast::io {

Keys Source::keys() {
  return {{"files", &files},
          {"variable", &variable},
          {"level", &level},
          {"latitude", &latitude, -90, 90},
          {"longitude", &longitude, -360, 720},
          {"from", &from},
          {"until", &until},
          {"mask", &mask},
          {"mask_variable", &mask_variable},
          {"mask_keep", &mask_keep},
          {"missing", &missing},
          choice("average", &average, {"day", "week", "month"}),
          {"coarsen", &coarsen, 1, 10000},
          {"units", &units},
          {"calendar", &calendar},
          {"sheet", &sheet},
          {"unpack", &unpack},
          {"encoding", &encoding},
          choice("date_order", &date_order, {"dmy", "mdy"}),
          choice("decimal", &decimal, {"point", "comma"}),
          {"file_units", &file_units},
          {"time_columns", &time_columns},
          {"station_column", &station_column},
          {"value_columns", &value_columns},
          {"skip_rows", &skip_rows, 0},
          {"skip_last_rows", &skip_last_rows, 0},
          {"missing_words", &missing_words},
          {"recode", &recode},
          choice("each_file", &each_file, {"station", "part"})};
}

std::optional<Calendar> Source::stated_calendar() const {
  const auto known = parse_calendar(calendar);
  if (!known && !calendar.empty())
    throw UsageError(
        "`calendar`: expected standard, proleptic_gregorian, julian, noleap, all_leap or 360_day, found "
        "'{}'",
        calendar);
  return known;
}

}  // namespace eofcast::io
