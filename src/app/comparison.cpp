#include "app/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/output/csv.hpp"

namespace eofcast::app {
namespace {

struct Spread {
  double mean = 0, deviation = 0;
};

Spread spread_of(const std::vector<Verification>& seeds, const std::string& region, int lead,
                 const std::string& metric) {
  std::vector<double> values;
  values.reserve(seeds.size());
  for (const Verification& seed : seeds) values.push_back(seed.score(seed.model, region, lead, metric));
  const auto count = static_cast<double>(values.size());
  // About the first value, so that equal scores have a deviation of exactly zero.
  double shift = 0, squares = 0;
  for (const double value : values) shift += (value - values.front()) / count;
  for (const double value : values) squares += std::pow(value - values.front() - shift, 2);
  return {values.front() + shift, count > 1 ? std::sqrt(squares / (count - 1)) : missing_value};
}

Verification scores_of(const std::string& model, const Verification& verification) {
  Verification own{.model = model, .issues = verification.issues};
  std::ranges::copy_if(verification.scores, std::back_inserter(own.scores),
                       [&](const Score& score) { return score.model == model; });
  return own;
}

}  // namespace

void Comparison::add(const std::string& label, const Verification& verification) {
  if (variants_.empty())
    for (const char* name : {"climatology", "persistence"})
      if (Verification own = scores_of(name, verification); !own.scores.empty()) references_.push_back({name, {own}});
  if (variants_.empty() || variants_.back().label != label) variants_.push_back({label, {}});
  variants_.back().seeds.push_back(scores_of(verification.model, verification));
}

std::vector<Comparison::Contender> Comparison::rows() const {
  std::vector<Contender> all = variants_;
  all.insert(all.end(), references_.begin(), references_.end());
  return all;
}

std::vector<std::string> Comparison::metrics() const {
  std::vector<std::string> names = {
      "rmse", "mae", "acc", "relative_accuracy", "mean_relative_error", "within_tolerance", "rpss"};
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::all_of(
        variants_, [&](const Contender& row) { return std::isnan(spread_of(row.seeds, "all", 0, name).mean); });
  });
  return names;
}

Exhibit Comparison::exhibit() const {
  const std::vector<std::string> names = metrics();
  Table table{.header = {"variant"}};
  table.header.insert(table.header.end(), names.begin(), names.end());
  for (const Contender& contender : rows()) {
    std::vector<Table::Cell>& row = table.rows.emplace_back(1, contender.label);
    for (const std::string& name : names) {
      const auto [mean, deviation] = spread_of(contender.seeds, "all", 0, name);
      if (std::isnan(deviation))
        row.emplace_back(mean);
      else
        row.emplace_back(fmt::format("{:#.4g} ± {:.2g}", mean, deviation));
    }
  }
  const size_t seeds = variants_.front().seeds.size();
  return {"Comparison",
          fmt::format("Hindcast scores over all leads{}. The first row is the run's own model.",
                      seeds > 1 ? fmt::format(", as mean ± standard deviation over {} seeds", seeds) : ""),
          std::move(table)};
}

std::string Comparison::csv() const {
  const std::vector<std::string> names = metrics();
  Table table{.header = {"variant", "seeds", "hindcasts"}};
  for (const std::string& name : names) table.header.insert(table.header.end(), {name + "_mean", name + "_std"});
  for (const Contender& contender : rows()) {
    std::vector<Table::Cell>& row = table.rows.emplace_back(1, contender.label);
    row.emplace_back(static_cast<double>(contender.seeds.size()));
    row.emplace_back(static_cast<double>(contender.seeds.front().issues));
    for (const std::string& name : names) {
      const Spread spread = spread_of(contender.seeds, "all", 0, name);
      row.insert(row.end(), {spread.mean, spread.deviation});
    }
  }
  return io::csv_text(table);
}

std::vector<Score> Comparison::scores() const {
  std::vector<Score> all;
  for (const Contender& variant : variants_)
    for (const Score& score : variant.seeds.front().scores)
      all.push_back({variant.label, score.region, score.lead, score.metric,
                     spread_of(variant.seeds, score.region, score.lead, score.metric).mean});
  return all;
}

}  // namespace eofcast::app
