#include "app/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "io/output/csv.hpp"
#include "report/labels.hpp"
#include "verify/metrics.hpp"

namespace eofcast::app {
namespace {

struct Spread {
  double mean = 0, deviation = 0;
};

Spread spread_of(const std::vector<Verification>& seeds, const std::string& region, int lead,
                 const std::string& metric) {
  if (seeds.empty()) return {missing_value, missing_value};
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
  Verification own{.model = model, .issues = verification.issues, .leads = verification.leads};
  std::ranges::copy_if(verification.scores, std::back_inserter(own.scores),
                       [&](const Score& score) { return score.model == model; });
  return own;
}

Table::Cell mean_and_deviation(const std::vector<Verification>& seeds, int lead, const std::string& metric) {
  const auto [mean, deviation] = spread_of(seeds, "all", lead, metric);
  return std::isnan(deviation) ? Table::Cell(mean) : fmt::format("{:#.4g} ± {:.2g}", mean, deviation);
}

/// A metric's initials, as in "RMSE", or else its title.
std::string metric_heading(std::string name) {
  if (name.find('_') != std::string::npos) return std::string(std::ranges::find(metrics(), name, &Metric::name)->title);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return name;
}

}  // namespace

void Comparison::add(const std::string& label, const Verification& test, const Verification& validation) {
  const auto add_to = [&](Contender& contender, const std::string& model) {
    contender.seeds.push_back(scores_of(model, test));
    if (validation.issues > 0) contender.validation.push_back(scores_of(model, validation));
  };
  if (variants_.empty())
    for (const char* name : {"climatology", "persistence"})
      if (!scores_of(name, test).scores.empty()) add_to(references_.emplace_back(Contender{name}), name);
  if (variants_.empty() || variants_.back().label != label) variants_.push_back({label, {}});
  add_to(variants_.back(), test.model);
  if (Verification& own = variants_.back().seeds.back(); variants_.back().seeds.size() == 1 && test.leads == 1)
    std::tie(own.tracks, own.valid_time) = std::tie(test.tracks, test.valid_time);
}

bool Comparison::is_validated() const {
  return std::ranges::any_of(variants_, [](const Contender& variant) { return !variant.validation.empty(); });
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
  Table table{.header = {"Variant"}};
  const auto validated = [&](const std::string& name) {
    return is_validated() && (name == "rmse" || name == "mae" || name == "relative_accuracy");
  };
  for (const std::string& name : names) {
    if (validated(name)) table.header.push_back(metric_heading(name) + ", validation");
    table.header.push_back(metric_heading(name) + (validated(name) ? ", test" : ""));
  }
  for (const Contender& contender : rows()) {
    std::vector<Table::Cell>& row = table.rows.emplace_back(1, contender.label);
    for (const std::string& name : names) {
      if (validated(name)) row.push_back(mean_and_deviation(contender.validation, 0, name));
      row.push_back(mean_and_deviation(contender.seeds, 0, name));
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
  for (const std::string& name : is_validated() ? names : std::vector<std::string>())
    table.header.insert(table.header.end(), {"validation_" + name + "_mean", "validation_" + name + "_std"});
  for (const Contender& contender : rows()) {
    std::vector<Table::Cell>& row = table.rows.emplace_back(1, contender.label);
    row.emplace_back(static_cast<double>(contender.seeds.size()));
    row.emplace_back(static_cast<double>(contender.seeds.front().issues));
    for (const auto* seeds : {&contender.seeds, &contender.validation}) {
      for (size_t i = 0; i < names.size() && row.size() < table.header.size(); ++i) {
        const Spread spread = spread_of(*seeds, "all", 0, names[i]);
        row.insert(row.end(), {spread.mean, spread.deviation});
      }
    }
  }
  return io::csv_text(table);
}

std::vector<Exhibit> Comparison::exhibits_by_lead() const {
  // A wider table cannot be read.
  constexpr int most_columns = 10;
  const auto leads = static_cast<int>(variants_.front().seeds.front().leads);
  if (leads < 2) return {};
  const std::vector<Contender> all = rows();
  ChartSet charts;
  for (const std::string& name : metrics()) {
    Chart& chart = charts.charts.emplace_back(Chart{"Lead", charts.names.emplace_back(metric_heading(name))});
    for (const Contender& contender : all) {
      Curve& curve = chart.curves.emplace_back(Curve{contender.label});
      for (int lead = 1; lead <= leads; ++lead) {
        const auto [mean, deviation] = spread_of(contender.seeds, "all", lead, name);
        curve.x.push_back(lead);
        curve.y.push_back(mean);
        if (contender.seeds.size() < 2) continue;
        curve.lower.push_back(mean - deviation);
        curve.upper.push_back(mean + deviation);
      }
    }
  }
  const std::string caption =
      variants_.front().seeds.size() > 1 ? "The mean and the standard deviation over the seeds." : "One seed of each.";
  std::vector<Exhibit> exhibits{{"Comparison by lead", caption, std::move(charts)}};
  if (leads > most_columns) return exhibits;
  Table table{{"Variant"}};
  for (int lead = 1; lead <= leads; ++lead) table.header.push_back(fmt::format("Lead {}", lead));
  for (const Contender& contender : all) {
    table.rows.emplace_back(1, contender.label);
    for (int lead = 1; lead <= leads; ++lead)
      table.rows.back().push_back(mean_and_deviation(contender.seeds, lead, "rmse"));
  }
  exhibits.push_back({"RMSE by lead", caption + " comparison_by_lead.csv has the other scores.", std::move(table)});
  return exhibits;
}

std::string Comparison::csv_by_lead() const {
  const std::vector<std::string> names = metrics();
  Table table{.header = {"variant", "period", "lead"}};
  for (const std::string& name : names) table.header.insert(table.header.end(), {name + "_mean", name + "_std"});
  for (const Contender& contender : rows()) {
    for (const auto* seeds : {&contender.validation, &contender.seeds}) {
      for (int lead = 1; !seeds->empty() && std::cmp_less_equal(lead, seeds->front().leads); ++lead) {
        table.rows.push_back(
            {contender.label, seeds == &contender.seeds ? "test" : "validation", static_cast<double>(lead)});
        for (const std::string& name : names) {
          const Spread spread = spread_of(*seeds, "all", lead, name);
          table.rows.back().insert(table.rows.back().end(), {spread.mean, spread.deviation});
        }
      }
    }
  }
  return io::csv_text(table);
}

Table Comparison::years(const Input& target) const {
  Table table{{"series", "method", "season", "observed", "forecast", "error", "relative_error_percent"}};
  for (size_t series = 0; series < variants_.front().seeds.front().tracks.size(); ++series) {
    for (const Contender& variant : variants_) {
      const Verification& first = variant.seeds.front();
      const Track& track = first.tracks.at(series);
      for (size_t issue = 0; issue < track.observed.rows(); ++issue) {
        const double observed = track.observed(issue, 0), forecast = track.forecast.mean(issue, 0);
        table.rows.push_back({track.name, variant.label, report::valid_label(first.valid_time(issue, 0), target),
                              observed, forecast, forecast - observed,
                              observed > 0 ? 100 * std::abs(forecast - observed) / observed : missing_value});
      }
    }
  }
  return table;
}

std::vector<Exhibit> year_exhibits(const Table& years, const Input& target) {
  // The index boxes come first, and years.csv has the rest.
  constexpr size_t most_series = 4;
  const std::string units = report::forecast_variable(target).units;
  std::vector<Exhibit> exhibits;
  for (const std::vector<Table::Cell>& row : years.rows) {
    const std::string title =
        "Year by year: " + std::get<std::string>(row.front()) + (units.empty() ? "" : " (" + units + ")");
    if (exhibits.empty() || exhibits.back().title != title) {
      if (exhibits.size() == most_series) break;
      exhibits.push_back({title, "The error is the forecast less the observation.",
                          Table{{"Method", "Season", "Observed", "Forecast", "Error", "Relative error (%)"}}});
    }
    std::get<Table>(exhibits.back().content).rows.emplace_back(row.begin() + 1, row.end());
  }
  return exhibits;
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
