#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/error.hpp"
#include "io/join/bins.hpp"
#include "io/missing_codes.hpp"
#include "io/table/recode.hpp"
#include "io/table/tables.hpp"
#include "io/text.hpp"
#include "io/time/timeline.hpp"

namespace eofcast::io {
namespace {

/// How many of the table's rows lie before the end of the training period.
size_t rows_to_judge(const Matrix<float>& values, const Part& part, const Source& source, const ReadOptions& options) {
  if (!options.training_rows) return values.rows();
  // The training period is a share of the record as it will be, without the rows of codes at either end.
  std::vector<Part> record{{.path = part.path, .variable = part.variable, .times = part.times}};
  std::vector<Instant>& stamps = record[0].times.stamps;
  const auto blank = [&](size_t row) {
    return std::ranges::all_of(values.row(row), [](float value) { return std::isnan(value) || is_likely_code(value); });
  };
  for (size_t row = 0; row < stamps.size() && blank(row); ++row) stamps[row] = Times::unknown;
  for (size_t row = stamps.size(); row-- > 0 && blank(row);) stamps[row] = Times::unknown;
  const TimeAxis axis = make_bins(make_timeline(record, {source.from, source.until}).axis, source.average).axis;
  if (axis.size() == 0) return values.rows();
  const size_t training = std::min(options.training_rows(axis), axis.size());
  if (training == 0) return 0;
  const Instant last = source.average.empty() ? axis.stamps[training - 1] : axis.periods[training - 1].end - 1;
  return std::ranges::upper_bound(part.times.stamps, last) - part.times.stamps.begin();
}

/// For each station, some codes.
using Codes = std::vector<std::set<float>>;

/// A station that opens after the training period is judged on its first values, which are too few to train on.
std::set<float> judge_codes(const Matrix<float>& values, size_t column, size_t training_rows,
                            const std::map<float, float>& recoded) {
  constexpr size_t least_sample = 30;
  CodeJudge judge;
  for (size_t row = 0, wanted = 1; row < values.rows() && (row < training_rows || judge.size() < wanted); ++row) {
    if (row >= training_rows) wanted = least_sample;
    if (!std::isnan(values(row, column)) && !recoded.contains(values(row, column))) judge.add(values(row, column));
  }
  const std::vector<float> codes = judge.codes();
  return {codes.begin(), codes.end()};
}

/// China's archives write a trace of rain as a large number, and nothing in a table says that it is one of theirs.
void refuse_coded_traces(const Matrix<float>& values, size_t column, const std::map<float, float>& recoded,
                         const std::string& path) {
  for (const float code : {32700.F, 999990.F}) {
    size_t seen = 0, below = 0;
    for (size_t row = 0; row < values.rows(); ++row) {
      seen += values(row, column) == code;
      below += values(row, column) > code / 3 && values(row, column) < code * 0.9F;
    }
    if (seen > 0 && below == 0 && !recoded.contains(code))
      throw DataError(
          "{0}: {1} lies far outside the data. For a trace of rain add `recode = \"{1} = 0\"`, for a missing value "
          "`recode = \"{1} = NA\"`, and to keep it `recode = \"{1} = {1}\"`",
          path, code);
  }
}

/// The codes that hold at every station go into `missing`, and the others into `recode`.
void report_codes(const Codes& codes, const Codes& possible, const std::vector<Station>& stations, Source& keys) {
  std::set<float> common;
  for (const std::set<float>& own : codes) common.insert(own.begin(), own.end());
  std::erase_if(common, [&](float code) {
    return !std::ranges::all_of(possible, [&](const std::set<float>& own) { return own.contains(code); });
  });
  for (const float code : common) keys.missing.push_back(to_number(fmt::format("{}", code)).value_or(code));
  for (size_t i = 0; i < stations.size(); ++i) {
    std::string own;
    for (const float code : codes[i])
      if (!common.contains(code)) own += fmt::format("{} ", code);
    if (!own.empty()) keys.recode.push_back(fmt::format("{}: {}= NA", stations[i].name, own));
  }
}

}  // namespace

void resolve_codes(Matrix<float>& values, const std::vector<Station>& stations, Part& part, const Source& source,
                   const ReadOptions& options) {
  const bool judges = source.missing.empty();
  const bool sought = options.decided || std::ranges::any_of(values.flat(), is_usual_code);
  const size_t training_rows = judges && sought ? rows_to_judge(values, part, source, options) : 0;
  const Recodes recodes = parse_recodes(source.recode);
  Codes judged(stations.size()), seen(stations.size());
  std::map<float, size_t> dropped, kept, changed;
  for (size_t column = 0; column < values.columns(); ++column) {
    std::map<float, float> recoded = recoding_for(stations[column], recodes).numbers;
    const bool judging = judges && sought && !stations[column].has_known_codes;
    if (judging) judged[column] = judge_codes(values, column, training_rows, recoded);
    for (const float code : judged[column]) recoded.emplace(code, missing_value);
    for (const double code : source.missing)
      if (!std::isnan(code)) recoded.emplace(static_cast<float>(code), missing_value);
    refuse_coded_traces(values, column, recoded, part.path);
    for (size_t row = 0; row < values.rows(); ++row) {
      float& value = values(row, column);
      if (std::isnan(value)) continue;
      if (const auto entry = recoded.find(value); entry != recoded.end()) {
        ++(std::isnan(entry->second) ? dropped : changed)[value];
        if (judged[column].contains(value)) seen[column].insert(value);
        value = entry->second;
      } else if (judging && value <= -999 && is_usual_code(value)) {
        ++kept[value];
      }
    }
  }
  if (options.found) report_codes(seen, judged, stations, *options.found);
  if (options.decided) report_codes(judged, judged, stations, *options.decided);
  if (options.decided && options.decided->missing.empty()) options.decided->missing = {missing_value};
  for (const auto& [code, count] : dropped)
    part.notes.push_back(fmt::format("Treated {} as missing in {}{}.", code, counted(count, "cell"),
                                     judges && is_usual_code(code) ? ", since it lies far outside the data" : ""));
  for (const auto& [code, count] : changed)
    part.notes.push_back(fmt::format("Recoded {} in {}.", code, counted(count, "cell")));
  for (const auto& [code, count] : kept)
    part.notes.push_back(
        fmt::format("Kept {} as a value in {}, since other values come near it; if it means missing, set `missing`.",
                    code, counted(count, "cell")));
}

}  // namespace eofcast::io
