#include "io/table/producers.hpp"

#include <algorithm>

#include "io/table/numbers.hpp"

namespace eofcast::io {
namespace {

/// The first that fits holds.
const std::vector<Producer>& producers() {
  static const std::vector<Producer> all = {
      // STP is written without its thousands, so that 1007.8 is 7.8, and its 999.9 may be a value or a code.
      {.name = "GSOD",
       .signature = {"station", "date", "frshtt|mxspd|wdsp|temp attributes"},
       .aside = "frshtt|stp",
       .recode = {"9999.9 = NA", "VISIB: 999.9 = NA", "WDSP: 999.9 = NA", "MXSPD: 999.9 = NA", "GUST: 999.9 = NA",
                  "SNDP: 999.9 = NA", "PRCP: 99.99 = NA"}},
      // The attributes are the flags of measurement, quality and source.
      {.name = "GHCN",
       .signature = {"station", "date", "prcp attributes|tmax attributes|tmin attributes|tavg attributes"},
       .recode = {"-9999 = NA"},
       .flag = "% attributes",
       .failed = ",[A-Z],[!,]*|[A-Z],[A-Z],[!,]*"},
      {.name = "GHCN",
       .signature = {"id", "element", "data value", "q flag"},
       .aside = "obs time",
       .recode = {"-9999 = NA"},
       .flag = "q flag",
       .failed = "[A-Z]"},
      {.name = "GHCN",
       .signature = {"[a-z][a-z]?????????", "[12]???????", "[a-z]???", "*", "*", "*", "*", "*"},
       .headings = {"ID", "DATE", "ELEMENT", "DATA_VALUE", "M_FLAG", "Q_FLAG", "S_FLAG", "OBS_TIME"}},
      {.name = "ECA&D", .signature = {"souid", "date"}, .id = "staid", .aside = "souid|q *", .recode = {"-9999 = NA"}},
      {.name = "DWD",
       .signature = {"stations id", "mess datum*"},
       .date = "mess datum|mess datum beginn",
       .id = "stations id",
       .aside = "qn|qn *|eor|mess datum ende|mess datum woz|rsf|rskf|wrtr|* ind|* ind *",
       .recode = {"-999 = NA"}},
      // -1 is less than half the unit. The columns aside give the hour of a day's extreme.
      {.name = "KNMI",
       .signature = {"stn", "yyyymmdd"},
       .aside = "[tpu][nx]h|f[hx][nx]h|vv[nx]h|rhxh|t10nh",
       .recode = {"RH: -1 = 0", "RHX: -1 = 0", "SQ: -1 = 0", "-9999 = NA"}},
      {.name = "NDBC",
       .signature = {"yy|yyyy", "mm", "dd", "hh", "wspd", "wvht"},
       .recode = {"WDIR: 999 = NA", "WD: 999 = NA", "MWD: 999 = NA", "WSPD: 99 = NA", "GST: 99 = NA", "WVHT: 99 = NA",
                  "DPD: 99 = NA", "APD: 99 = NA", "VIS: 99 = NA", "TIDE: 99 = NA", "PTDY: 99 = NA", "ATMP: 999 = NA",
                  "WTMP: 999 = NA", "DEWP: 999 = NA", "9999 = NA"}},
      {.name = "CO-OPS", .signature = {"date time", "sigma|x", "water level|r"}, .aside = "sigma|o or i|[ofrlixn]"},
      {.name = "USGS",
       .signature = {"agency cd", "site no"},
       .aside = "* cd|* nu",
       .skipped = "5s",
       .recode = {"Ice = NA", "Eqp = NA", "Ssn = NA", "Bkw = NA", "Dis = NA", "Dry = NA", "Fld = NA", "Mnt = NA",
                  "Pr = NA", "Pmp = NA", "Rat = NA", "Tst = NA", "ZFl = 0", "-999999 = NA"}},
      // A reading that was gathered over several days is not that of its own.
      {.name = "BoM",
       .signature = {"product code", "*station number"},
       .aside = "product code|period over which *|days of accumulation *",
       .flag = "period over which *|days of accumulation *",
       .failed = "[2-9]|[1-9][0-9]*"},
      {.name = "PSMSL",
       .signature = {"[12]???.????|[12]???", "*", "?|??", "0[01][01]"},
       .headings = {"date", "", "days flag", "flag"},
       .recode = {"-99999 = NA"}}};
  return all;
}

bool fits(const Producer& producer, const std::vector<std::string>& plain) {
  if (!producer.headings.empty()) return std::ranges::equal(plain, producer.signature, matches);
  return std::ranges::all_of(producer.signature, [&](std::string_view patterns) {
    return std::ranges::any_of(plain, [&](const std::string& heading) { return matches(heading, patterns); });
  });
}

}  // namespace

ColumnRole Producer::role(std::string_view heading) const {
  const std::string plain = name.empty() ? "" : plain_name(heading);
  if (matches(plain, date)) return ColumnRole::date;
  return matches(plain, id) ? ColumnRole::id : matches(plain, aside) ? ColumnRole::flag : role_of(heading);
}

const Producer& find_producer(Sheet& sheet) {
  static const Producer unknown;
  for (size_t i = 0; i < std::min(sheet.rows.size(), most_rows_above_data); ++i) {
    if (i > 0 && looks_numeric(sheet.rows[i].cells.back())) continue;
    std::vector<std::string> plain;
    std::ranges::transform(sheet.rows[i].cells, std::back_inserter(plain), plain_name);
    for (const Producer& producer : producers()) {
      if ((i > 0 && !producer.headings.empty()) || !fits(producer, plain)) continue;
      std::erase_if(sheet.rows, [&](const Row& row) { return matches(row.cells[0], producer.skipped); });
      if (producer.headings.empty()) return producer;
      sheet.rows.insert(sheet.rows.begin(), {.cells = producer.headings});
      // With its headings, the file is another row's.
      return producer.recode.empty() ? find_producer(sheet) : producer;
    }
  }
  return unknown;
}

}  // namespace eofcast::io
