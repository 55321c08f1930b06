#include "study/simulation_scores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/pretrained/pretraining.hpp"

namespace eofcast {

void SimulationScores::Sums::add(double forecast_value, double observed_value, double share) {
  if (std::isnan(forecast_value + observed_value)) return;
  weight += share;
  forecast += share * forecast_value;
  observed += share * observed_value;
  forecast_squares += share * forecast_value * forecast_value;
  observed_squares += share * observed_value * observed_value;
  products += share * forecast_value * observed_value;
}

double SimulationScores::Sums::correlation() const {
  const double spread =
      (weight * forecast_squares - forecast * forecast) * (weight * observed_squares - observed * observed);
  return spread > 0 ? (weight * products - forecast * observed) / std::sqrt(spread) : 0;
}

SimulationScores::SimulationScores(const Task& record, size_t leads) : record_(record) {
  sums_.fill({1 + record.indices.size(), leads});
}

void SimulationScores::begin_round(const Pipeline& pipeline, const Evidence& evidence,
                                   const std::vector<Learner>& learners) {
  pretraining_ = pipeline.parts.pretraining();
  if (!pretraining_) return;
  Favourite favourite = pipeline.parts.favourite(evidence.leads());
  favourite.left_out = true;
  without_ = Blend::fit(evidence, pipeline.parts.frame, learners, record_.indices, favourite);
}

void SimulationScores::add(const Frame& frame, Case issue, const std::vector<Matrix<float>>& parts,
                           const Matrix<float>& blend) {
  if (!without_) return;
  const Climatology& climatology = frame.climate.climatology;
  Matrix<float> observed = climatology.ahead(issue.target().time, issue.row, blend.rows());
  for (size_t lead = 0; lead < blend.rows(); ++lead)
    for (size_t place = 0; place < frame.places(); ++place)
      observed(lead, place) = issue.outcome(blend.rows())(lead, climatology.locations()[place]) - observed(lead, place);
  for (size_t with = 0; with < sums_.size(); ++with) {
    Matrix<float> forecast = with == 1 ? blend : without_->apply(parts);
    for (size_t lead = 0; lead < blend.rows(); ++lead) {
      for (size_t place = 0; place < frame.places(); ++place) {
        if (std::isnan(observed(lead, place))) forecast(lead, place) = missing_value;
        sums_[with](0, lead).add(forecast(lead, place), observed(lead, place), frame.space.weight[place]);
      }
      for (size_t index = 0; index < record_.indices.size(); ++index) {
        const Region box = frame.places_of(record_.indices[index]);
        sums_[with](1 + index, lead)
            .add(region_mean(forecast.row(lead), frame.space, box), region_mean(observed.row(lead), frame.space, box),
                 1);
      }
    }
  }
}

std::string SimulationScores::region_name(size_t region) const {
  return region == 0 ? "all places" : record_.indices[region - 1].name;
}

double SimulationScores::rmse(size_t with, size_t region) const {
  double squares = 0, weight = 0;
  for (const Sums& sums : sums_[with].row(region)) {
    squares += sums.weight > 0 ? sums.weight * sums.squared_error() : 0;
    weight += sums.weight;
  }
  return weight > 0 ? std::sqrt(std::max(0.0, squares) / weight) : 0;
}

std::string SimulationScores::summary() const {
  std::string changes;
  for (size_t region = 0; region < sums_[0].rows(); ++region) {
    const double change = rmse(0, region) > 0 ? 100 * (rmse(1, region) / rmse(0, region) - 1) : 0;
    changes += fmt::format("{}{} for {}",
                           region == 0                     ? ""
                           : region + 1 == sums_[0].rows() ? " and "
                                                           : ", ",
                           std::abs(change) < 0.05
                               ? "the same"
                               : fmt::format("{:.1f}% {}", std::abs(change), change < 0 ? "lower" : "higher"),
                           region_name(region));
  }
  return fmt::format("With the simulations ({}), the hindcasts' RMSE is {}.", pretraining_->origin, changes);
}

Exhibit SimulationScores::hindcast_exhibit() const {
  Exhibit exhibit{
      "What the simulations added",
      summary() +
          " The comparison is with the same parts, blended without the one that was trained on the simulations" +
          (record_.guidance.empty() ? "." : ", and before any guidance is added.")};
  const std::string& units = record_.target.series.variable.units;
  Table table{{"Region", "RMSE without", "RMSE with", "Correlation without", "Correlation with"}, {}};
  ChartSet charts;
  // An index is what the user asked about, so it is shown first.
  for (size_t turn = 1; turn <= sums_[0].rows(); ++turn) {
    const size_t region = turn % sums_[0].rows();
    table.rows.push_back({region_name(region), rmse(0, region), rmse(1, region), sums_[0](region, 0).correlation(),
                          sums_[1](region, 0).correlation()});
    Chart correlation{"Lead", "Anomaly correlation", {}},
        error{"Lead", units.empty() ? "RMSE" : "RMSE (" + units + ")", {}};
    for (const size_t with : {1, 0}) {
      Curve curve{.name = with == 1 ? "with the simulations" : "without them",
                  .style = with == 1 ? Curve::Style::line : Curve::Style::dashed};
      curve.x.resize(sums_[with].columns());
      std::iota(curve.x.begin(), curve.x.end(), 1);
      correlation.curves.push_back(curve);
      error.curves.push_back(curve);
      for (const Sums& sums : sums_[with].row(region)) {
        correlation.curves.back().y.push_back(sums.correlation());
        error.curves.back().y.push_back(std::sqrt(sums.squared_error()));
      }
    }
    charts.names.insert(charts.names.end(), {"Correlation, " + region_name(region), "RMSE, " + region_name(region)});
    charts.charts.insert(charts.charts.end(), {correlation, error});
  }
  if (sums_[0].columns() > 1)
    exhibit.content = std::move(charts);
  else
    exhibit.content = std::move(table);
  return exhibit;
}

Exhibit SimulationScores::held_out_exhibit() const {
  const pretrained::Pretraining& learnt = *pretraining_;
  const size_t leads = sums_[0].columns();
  std::vector<double> alone, adapted;
  for (size_t lead = 0; lead < leads; ++lead) {
    alone.push_back(learnt.held_out.least_alone(lead));
    adapted.push_back(learnt.held_out.best(lead).error);
  }
  const auto total = [&](const std::vector<double>& errors) {
    return std::accumulate(errors.data(), errors.data() + leads, 0.0);
  };
  Table table{{"Learnt from", "Variance explained (%)"}, {}};
  const auto add_row = [&](const std::string& name, const std::vector<double>& errors) {
    table.rows.push_back({name, fmt::format("{:.1f}", 100 * (1 - total(errors) / total(learnt.variance)))});
  };
  add_row("The stretch alone, by regression", alone);
  add_row("The other runs, by regression", learnt.regression_error);
  if (!learnt.dynamics.networks.empty()) add_row("The other runs, with networks too", learnt.network_error);
  add_row("The other runs, and then the stretch", adapted);
  return {"Skill on held-out simulations",
          fmt::format("The part is {}. Each fifth of the {} was held out in turn, and stretches of it, each like an "
                      "observed training period, were forecast out of sample. The figures are over all leads.",
                      learnt.description(), learnt.held_out_name),
          std::move(table)};
}

std::vector<Exhibit> SimulationScores::finish() const {
  if (!pretraining_) return {};
  return {hindcast_exhibit(), held_out_exhibit()};
}

}  // namespace eofcast
