#include "study/blend_exhibits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "learn/kinds.hpp"
#include "study/weigher.hpp"

namespace eofcast {
namespace {

struct PartErrors {
  WeightRules rules;
  std::vector<ErrorProducts> by_lead = {};
};

/// The RMSE over all leads of the best blend of some parts, with one set of weights for the whole domain.
double best_rmse(const PartErrors& errors, const std::vector<bool>& allowed) {
  double sum = 0;
  WeightRules rules = errors.rules;
  rules.allowed = allowed;
  for (const ErrorProducts& products : errors.by_lead) sum += blended_error(products, best_weights(products, rules));
  return std::sqrt(sum / static_cast<double>(errors.by_lead.size()));
}

/// By how many percent the error rises without some parts.
double loss_without(const PartErrors& errors, std::vector<bool> dropped) {
  dropped.flip();
  const double with_all = best_rmse(errors, {});
  return with_all > 0 ? std::max(0.0, 100 * (best_rmse(errors, dropped) / with_all - 1)) : 0;
}

std::string judge_networks(const std::vector<Learner>& learners, const PartErrors& errors) {
  constexpr double worthwhile_percent = 0.5;
  std::vector<bool> networks;
  networks.reserve(learners.size());
  for (const Learner& learner : learners) networks.push_back(learner.kind->is(ModelKind::network));
  if (std::count(networks.begin(), networks.end(), true) == 0)
    return "The record gives a network too little to learn from, so none was trained on it alone.";
  const double loss = loss_without(errors, networks);
  return fmt::format("The networks{} {} their place: without them the error is {:.1f}% higher.",
                     std::ranges::any_of(learners, [](const Learner& part) { return part.pretraining != nullptr; })
                         ? " that learnt from the record alone"
                         : "",
                     loss >= worthwhile_percent ? "earned" : "did not earn", loss);
}

}  // namespace

std::vector<Exhibit> blend_exhibits(const Pipeline& pipeline, const std::vector<Learner>& learners,
                                    const Evidence& evidence) {
  if (learners.size() == 1) return {};
  const Frame& frame = pipeline.parts.frame;
  const size_t leads = evidence.leads();
  Region domain{"all", std::vector<size_t>(frame.places())};
  std::iota(domain.locations.begin(), domain.locations.end(), 0);
  const bool by_priors = learners.back().prior.has_value();
  PartErrors errors{by_priors ? rules_from_priors(evidence, frame, learners) : WeightRules{evidence.forecasts()}};
  std::vector<std::vector<double>> weights;
  Maps maps{.space = frame.space, .units = "weight", .frames = {errors.rules.forecasts, frame.places()}};
  for (size_t lead = 0; lead < leads; ++lead) {
    errors.by_lead.push_back(evidence.domain_products(lead));
    weights.push_back(pipeline.blend.weights_in(lead, frame, domain));
    for (size_t place = 0; place < frame.places(); ++place) {
      const std::vector<double> here = pipeline.blend.weights_at(lead, place);
      for (size_t part = 0; part < errors.rules.forecasts; ++part)
        maps.frames(part, place) += static_cast<float>(here[part]) / static_cast<float>(leads);
    }
  }

  Table table{{"Part", "What it is", "Weight (%)", "RMSE alone", "Rise in RMSE without it (%)"}, {}};
  Chart chart{"Lead", "Weight", {}};
  for (size_t part = 0; part < learners.size(); ++part) {
    Curve curve{.name = learners[part].name};
    for (size_t lead = 0; lead < leads; ++lead) {
      curve.x.push_back(static_cast<double>(lead + 1));
      curve.y.push_back(weights[lead][part]);
    }
    std::vector<bool> only(learners.size());
    only[part] = true;
    const double weight = 100 * std::accumulate(curve.y.begin(), curve.y.end(), 0.0) / static_cast<double>(leads);
    table.rows.push_back({learners[part].name, pipeline.parts.models[part]->description(), std::round(weight), "",
                          std::round(100 * loss_without(errors, only)) / 100});
    if (part >= errors.rules.forecasts) continue;
    table.rows.back()[3] = best_rmse(errors, only);
    chart.curves.push_back(std::move(curve));
    maps.names.push_back(learners[part].name);
  }
  std::vector<Exhibit> exhibits{{"What was blended",
                                 judge_networks(learners, errors) +
                                     (errors.rules.forecasts < learners.size()
                                          ? " The drifts are added on top of the other parts, whose weights make 100%."
                                          : "") +
                                     " All figures are from out-of-sample forecasts within the training period.",
                                 std::move(table)}};
  if (leads > 1) exhibits.push_back({"Weights by lead", "The area mean of each part's weight.", std::move(chart)});
  if (frame.space.is_grid() && !by_priors)
    exhibits.push_back({"Weights by place", "Each part's weight, averaged over the leads.", std::move(maps)});
  return exhibits;
}

}  // namespace eofcast
