#include "app/score_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "io/output/csv.hpp"

namespace eofcast::app {
namespace {

constexpr size_t most_lead_rows = 15;

struct Column {
  std::string heading, model, region, metric;
};

std::vector<Column> columns_of(const Verification& verification) {
  const std::string& model = verification.model;
  std::vector<Column> columns = {{"rmse", model, "all", "rmse"},
                                 {"climatology", "climatology", "all", "rmse"},
                                 {"persistence", "persistence", "all", "rmse"},
                                 {"acc", model, "all", "acc"},
                                 {"rpss", model, "all", "rpss"},
                                 {"coverage_80", model, "all", "coverage_80"}};
  for (const Score& score : verification.scores)
    if (score.model == model && score.region != "all" && score.lead == 0 && score.metric == "acc")
      columns.push_back({"acc " + score.region, model, score.region, "acc"});
  std::erase_if(columns,
                [&](const Column& c) { return std::isnan(verification.score(c.model, c.region, 0, c.metric)); });
  return columns;
}

/// Every lead or, of many, the first, every few and the last; then 0 for all together.
std::vector<int> leads_shown(size_t leads) {
  const size_t stride = (leads + most_lead_rows - 1) / most_lead_rows;
  std::vector<int> shown;
  for (size_t lead = 1; lead <= leads; ++lead)
    if (lead == 1 || lead == leads || lead % stride == 0) shown.push_back(static_cast<int>(lead));
  if (leads > 1) shown.push_back(0);
  return shown;
}

std::string cell_text(const Table::Cell& cell) {
  const auto* number = std::get_if<double>(&cell);
  if (!number) return std::get<std::string>(cell);
  return std::isfinite(*number) ? fmt::format("{:#.4g}", *number) : "-";
}

size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string scores_csv(const std::vector<Score>& scores) {
  Table table{.header = {"model", "region", "lead", "metric", "value"}};
  for (const Score& score : scores)
    if (score.lead > 0)
      table.rows.push_back({score.model, score.region, static_cast<double>(score.lead), score.metric, score.value});
  return io::csv_text(table);
}

std::string monthly_scores_csv(const std::vector<MonthScore>& scores) {
  Table table{.header = {"model", "region", "start_month", "lead", "metric", "value"}};
  for (const auto& [month, score] : scores)
    if (score.lead > 0)
      table.rows.push_back({score.model, score.region, static_cast<double>(month), static_cast<double>(score.lead),
                            score.metric, score.value});
  return io::csv_text(table);
}

std::string score_text(const Verification& verification, const std::string& units) {
  const std::vector<Column> columns = columns_of(verification);
  Table table{.header = {"lead"}};
  for (const Column& column : columns) table.header.push_back(column.heading);
  for (const int lead : leads_shown(verification.leads)) {
    std::vector<Table::Cell>& row = table.rows.emplace_back(1, lead == 0 ? "all" : std::to_string(lead));
    for (const Column& column : columns)
      row.emplace_back(verification.score(column.model, column.region, lead, column.metric));
  }
  const std::string beside =
      std::isnan(verification.score(verification.model, "all", 0, "rmse"))
          ? ""
          : fmt::format(" Its RMSE{} stands beside that of the references.", units.empty() ? "" : " (" + units + ")");
  return fmt::format("Scores of {} over {}.{}\n\n{}\n{}\n", verification.model,
                     counted(verification.issues, "hindcast"), beside, aligned_text(table), verification.verdict);
}

std::string aligned_text(const Table& table) {
  std::vector<std::vector<std::string>> lines = {table.header};
  for (const auto& row : table.rows) std::ranges::transform(row, std::back_inserter(lines.emplace_back()), cell_text);
  std::vector<size_t> widths(table.header.size());
  for (const auto& line : lines)
    for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], width_of(line[i]));
  std::string text;
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - width_of(line[i]), ' ');
      text += i == 0 ? line[i] + padding : "  " + padding + line[i];
    }
    text += '\n';
  }
  return text;
}

}  // namespace eofcast::app
