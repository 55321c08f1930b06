#include "study/guidance_scores.hpp"

#include <algorithm>
#include <cmath>

namespace eofcast {

GuidanceScores::GuidanceScores(const Task& record, const ScorerSetup& setup) {
  for (const Guidance& guidance : record.guidance) {
    ScorerSetup own = setup;
    own.model = guidance.name;
    contests_.push_back({guidance.name, std::make_unique<Scorer>(std::move(own))});
  }
}

void GuidanceScores::add(const Pipeline& pipeline, Case issue, const Forecast& forecast) {
  const View<const float> observed = issue.outcome(forecast.leads());
  for (size_t source = 0; source < contests_.size(); ++source) {
    const Forecast own{.init = forecast.init,
                       .valid_time = forecast.valid_time,
                       .field = {pipeline.combination.debiased(source, pipeline.parts.frame, issue, forecast.leads(),
                                                               pipeline.normals.bounds.is_amount)}};
    if (own.field.mean.empty()) continue;
    Contest& contest = contests_[source];
    contest.scorer->add({own, forecast.reference, observed});
    for (size_t lead = 0; lead < observed.rows(); ++lead) {
      for (size_t at = 0; at < observed.columns(); ++at) {
        const auto square = [&](const Matrix<float>& field) {
          return issue.target().space.weight[at] * std::pow(field(lead, at) - observed(lead, at), 2);
        };
        if (std::isnan(own.field.mean(lead, at) + observed(lead, at))) continue;
        contest.area += issue.target().space.weight[at];
        contest.source_squares += square(own.field.mean);
        contest.forecast_squares += square(forecast.field.mean);
        contest.climatology_squares += square(forecast.reference.climatology);
      }
    }
  }
}

std::vector<Exhibit> GuidanceScores::finish(Verification& verification) const {
  Table table{{"Source", "Hindcasts", "Correlation", "RMSE, less its mean bias", "RMSE, calibrated and combined",
               "RMSE of climatology"},
              {}};
  for (const Contest& contest : contests_) {
    if (contest.area == 0) continue;
    const Verification own = contest.scorer->finish();
    std::ranges::copy_if(own.scores, std::back_inserter(verification.scores),
                         [&](const Score& score) { return score.model == contest.name; });
    const auto rmse = [&](double squares) { return std::sqrt(squares / contest.area); };
    table.rows.push_back({contest.name, std::to_string(own.issues), own.score(contest.name, "all", 0, "acc"),
                          rmse(contest.source_squares), rmse(contest.forecast_squares),
                          rmse(contest.climatology_squares)});
  }
  if (table.rows.empty()) return {};
  return {{"Guidance in the hindcast",
           "Each row is over all leads, and over only those hindcasts for which the source had a start.",
           std::move(table)}};
}

}  // namespace eofcast
