#include "io/table/short_rows.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/missing_codes.hpp"
#include "io/table/numbers.hpp"

namespace eofcast::io {
namespace {

/// A cell, and the values that stand before it in its row.
struct Ending {
  double last = 0, sum = 0, terms = 0;
  /// The worth of the last digit.
  double unit = 1;

  bool is_sum() const { return terms > 0 && last != 0 && std::abs(last - sum) <= unit * std::sqrt(terms) / 2; }
  bool is_mean() const { return terms > 0 && std::abs(last - sum / terms) <= unit * 0.51; }
};

Ending ending_at(const Row& row, size_t column, const TimeColumns& time) {
  const std::string_view cell = row.at(column);
  const auto last = parse_either(cell);
  if (!last) return {};
  Ending ending{*last};
  if (const size_t mark = cell.find_last_of(".,"); mark != cell.npos)
    ending.unit = std::pow(0.1, static_cast<double>(cell.size() - mark - 1));
  for (const TimeColumns::Across& across : time.across) {
    const auto value = across.column < column ? parse_either(row.at(across.column)) : std::nullopt;
    if (!value || (*value < 0 && is_usual_code(static_cast<float>(*value)))) continue;
    ending.sum += *value;
    ++ending.terms;
  }
  return ending;
}

/// Whether the row's last cell stands under a month but looks like the total or the mean that ends other rows.
bool ends_in_total(const Frame& frame, const TimeColumns& time, const Row& row) {
  const size_t last = filled_width(row) - 1, total = time.across.back().column + 1;
  if (last >= total || total == frame.width()) return false;
  const Ending ending = ending_at(row, last, time);
  // Against the row's alignment, only a long sum is more than chance.
  if (row.cells.size() == frame.width()) return ending.terms >= 6 && ending.is_sum();
  const auto gives_mean = [&](const Row& other) { return ending_at(other, total, time).is_mean(); };
  const bool means = 2 * std::ranges::count_if(frame.rows, gives_mean) >= std::ssize(frame.rows) - 1;
  return means ? ending.is_mean() : ending.is_sum();
}

}  // namespace

void refuse_short(const Frame& frame, const Row& row) {
  throw DataError("{}, line {}: expected {} cells, found {}; mark an absent value with NA", frame.path, row.line,
                  frame.width(), row.cells.size());
}

void refuse_shifted(const Frame& frame, const TimeColumns& time, const Row& row, size_t needed) {
  if (frame.separator != ' ' || row.cells.size() <= time.across[0].column) return;
  const size_t absent = frame.width() - row.cells.size();
  if (absent <= time.across.size() - needed && absent > 0) return;
  // Only the last row may stop early, and not if it holds one day of every month.
  if (absent > 0 && (&row != &frame.rows.back() || time.has_days_down())) refuse_short(frame, row);
  if (!time.has_days_down() && ends_in_total(frame, time, row))
    throw DataError(
        "{}, line {}: the row is short, and its last value, {}, may be the total or the mean of the others; mark "
        "each absent value with NA",
        frame.path, row.line, row.cells[filled_width(row) - 1]);
}

}  // namespace eofcast::io
