#include "io/table/table_codes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "io/join/bins.hpp"
#include "io/missing_codes.hpp"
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

}  // namespace

void resolve_codes(Matrix<float>& values, Part& part, const Source& source, const ReadOptions& options) {
  const bool judges = source.missing.empty();
  if (judges && std::ranges::none_of(values.flat(), is_usual_code)) return;
  const size_t judged = judges ? rows_to_judge(values, part, source, options) : 0;
  std::map<float, size_t> dropped, kept;
  for (size_t column = 0; column < values.columns(); ++column) {
    CodeJudge judge;
    for (size_t row = 0; row < judged; ++row) judge.add(values(row, column));
    const std::vector<float> codes =
        judges ? judge.codes() : std::vector<float>(source.missing.begin(), source.missing.end());
    for (size_t row = 0; row < values.rows(); ++row) {
      float& value = values(row, column);
      if (std::ranges::find(codes, value) != codes.end()) {
        ++dropped[std::exchange(value, missing_value)];
      } else if (judges && value <= -999 && is_usual_code(value)) {
        ++kept[value];
      }
    }
  }
  for (const auto& [code, count] : dropped)
    part.notes.push_back(fmt::format("Treated {} as missing in {}{}.", code, counted(count, "cell"),
                                     judges ? ", since it lies far outside the data" : ""));
  for (const auto& [code, count] : kept)
    part.notes.push_back(
        fmt::format("Kept {} as a value in {}, since other values come near it; if it means missing, "
                    "set `missing`.",
                    code, counted(count, "cell")));
}

}  // namespace eofcast::io
