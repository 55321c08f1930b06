#include "verify/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace eofcast::verify {
namespace {

/// Skill this close to zero is rounding, however steady its sign.
constexpr double negligible = 1e-4;
/// A difference in RMSE that is unproven and below this share is none worth the name.
constexpr double least_difference = 0.02;
/// A forecast whose RMSE is higher than a reference's by the first share should not be used in its place, proven or
/// not. One lead's scores are noisier, and the worst of many is picked, so it is named at the second.
constexpr double large_loss = 0.1, large_loss_at_a_lead = 0.25;
/// 80% intervals that hold less than the first share miss half as often again as they say. One lead is named under
/// the second, where they miss twice as often.
constexpr double poor_coverage = 0.7, poor_coverage_at_a_lead = 0.6;

/// How the forecast stands against one reference.
struct Standing {
  std::string reference;
  double skill, lower, upper;

  Standing(const Verification& scores, const std::string& against, size_t lead) : reference(against) {
    const auto find = [&](const char* part) {
      return scores.score(scores.model, "all", static_cast<int>(lead), "skill_" + against + part);
    };
    skill = find("");
    lower = find("_lower");
    upper = find("_upper");
  }

  bool better() const { return lower > negligible; }
  bool worse() const { return upper < -negligible; }
  /// The share by which the RMSE is higher than the reference's.
  double loss() const { return std::sqrt(1 - skill) - 1; }
  bool ahead() const { return loss() <= -least_difference; }
  bool behind() const { return loss() >= least_difference; }
  bool tested() const { return !std::isnan(lower); }

  std::string margin() const {
    const double change = 100 * loss();
    if (std::abs(change) < 0.05) return "the same RMSE";
    return fmt::format("RMSE {:.{}f}% {}", std::abs(change), std::abs(change) < 10 ? 1 : 0,
                       change < 0 ? "lower" : "higher");
  }

  std::string describe() const {
    if (std::isnan(skill)) return fmt::format("no better than {} (which has no error)", reference);
    if (tested() && (ahead() || behind()) && !better() && !worse())
      return fmt::format("{} {} by a margin that could be luck ({})", ahead() ? "ahead of" : "behind", reference,
                         margin());
    const char* relation = better() ? "better than" : worse() ? "worse than" : "not distinguishable from";
    return fmt::format("{} {} ({})", tested() ? relation : "untested against", reference, margin());
  }
};

/// Such as "up to lead 9 of 12" or "at leads 2 to 5 and 8 of 12".
std::string describe_leads(const std::vector<bool>& wins) {
  std::vector<std::pair<size_t, size_t>> runs;
  for (size_t lead = 1; lead <= wins.size(); ++lead) {
    if (!wins[lead - 1]) continue;
    if (runs.empty() || runs.back().second + 1 != lead) runs.emplace_back(lead, lead);
    runs.back().second = lead;
  }
  const auto count = static_cast<size_t>(std::ranges::count(wins, true));
  if (count == 0) return "at no single lead";
  if (count == wins.size()) return fmt::format("at every lead up to {}", count);
  if (runs.size() == 1 && wins[0]) return fmt::format("up to lead {} of {}", count, wins.size());
  if (runs.size() > 3) return fmt::format("at {} of the {} leads", count, wins.size());
  std::string text = count == 1 ? "at lead " : "at leads ";
  for (size_t i = 0; i < runs.size(); ++i) {
    const auto [first, last] = runs[i];
    if (i > 0) text += i + 1 < runs.size() ? ", " : " and ";
    text += first == last ? std::to_string(first) : fmt::format("{} to {}", first, last);
  }
  return fmt::format("{} of {}", text, wins.size());
}

std::string describe_reach(const Verification& scores, const std::vector<std::string>& references) {
  std::vector<bool> wins, wins_over_climatology;
  for (size_t lead = 1; lead <= scores.leads; ++lead) {
    wins.push_back(std::ranges::all_of(references, [&](auto& name) { return Standing(scores, name, lead).better(); }));
    wins_over_climatology.push_back(Standing(scores, "climatology", lead).better());
  }
  if (references.size() == 2 && std::ranges::count(wins, true) > 0) return "; it beats both " + describe_leads(wins);
  return "; it beats climatology " + describe_leads(wins_over_climatology) +
         (references.size() == 2 ? ", but there is no lead where it beats both" : "");
}

bool beats_climatology(const Verification& scores) {
  return scores.model != "climatology" &&
         (Standing(scores, "climatology", 0).better() || Standing(scores, "climatology", 1).better());
}

/// The reference that is far better over all leads; empty if there is none.
std::string far_better_reference(const Verification& scores) {
  const double own = scores.score(scores.model, "all", 0, "rmse");
  for (const char* name : {"climatology", "persistence"})
    if (Standing(scores, name, 0).loss() >= large_loss || (own > 0 && scores.score(name, "all", 0, "rmse") == 0))
      return name;
  return {};
}

/// A large loss that the scores over all leads hide.
std::string describe_worst_lead(const Verification& scores) {
  if (!far_better_reference(scores).empty()) return {};
  std::string text;
  double worst = large_loss_at_a_lead;
  for (size_t lead = 1; lead <= scores.leads; ++lead)
    for (const char* name : {"climatology", "persistence"})
      if (const Standing standing(scores, name, lead); standing.loss() >= worst) {
        worst = standing.loss();
        text = fmt::format("; at lead {} it is far behind {} ({})", lead, name, standing.margin());
      }
  return text;
}

std::string describe_intervals(const Verification& scores) {
  const auto held = [&](size_t lead) {
    return scores.score(scores.model, "all", static_cast<int>(lead), "coverage_80");
  };
  const auto narrow = [&](size_t lead) {
    return fmt::format("; its 80% intervals cover only {:.0f}% of the observations", 100 * held(lead));
  };
  if (held(0) < poor_coverage) return narrow(0);
  size_t worst = 0;
  for (size_t lead = 1; lead <= scores.leads; ++lead)
    if (held(lead) < held(worst)) worst = lead;
  return held(worst) < poor_coverage_at_a_lead ? fmt::format("{} at lead {}", narrow(worst), worst) : "";
}

std::string compose(const Verification& scores) {
  std::vector<std::string> references;
  std::string standings;
  bool tested = false;
  for (const char* name : {"climatology", "persistence"}) {
    if (name == scores.model) continue;
    const Standing standing(scores, name, 0);
    references.emplace_back(name);
    standings += (standings.empty() ? "" : " and ") + standing.describe();
    tested = tested || standing.tested() || std::isnan(standing.skill);
  }
  const std::string body =
      fmt::format("{} hindcast{}, {} is {}", scores.issues, scores.issues == 1 ? "" : "s", scores.model, standings);
  if (scores.model == "climatology") return "This forecast is a reference, with no skill by definition: over " + body;
  if (!tested && !scores.skilful) return "The hindcasts are too few to tell skill from luck: over " + body;
  if (const std::string better = far_better_reference(scores);
      !better.empty() && (beats_climatology(scores) || Standing(scores, "climatology", 0).ahead()))
    return fmt::format("The forecast is far behind {}: over {}", better, body);
  if (!scores.skilful && Standing(scores, "climatology", 0).ahead()) return "Skill is unproven: over " + body;
  if (!scores.skilful) return "The hindcasts show no skill: over " + body;
  return "Over " + body + (scores.leads > 1 ? describe_reach(scores, references) : "");
}

}  // namespace

void pass_verdict(Verification& verification, Unscored unscored) {
  if (std::isnan(verification.score(verification.model, "all", 0, "rmse"))) {
    verification.verdict = "No hindcast could be set against an observation, so the skill is unknown.";
    return;
  }
  verification.skilful = beats_climatology(verification) && far_better_reference(verification).empty();
  verification.verdict = compose(verification) + describe_worst_lead(verification) + describe_intervals(verification);
  for (const auto& [share, lack] :
       {std::pair(unscored.no_forecast, "forecast"), std::pair(unscored.no_climatology, "climatology")})
    if (share >= 0.001)
      verification.verdict +=
          fmt::format("; {:.1f}% of the observations had no {} and are left out", 100 * share, lack);
  verification.verdict += ".";
}

void keep_scores_of_chances(Verification& verification) {
  const auto needs_values = [](const std::string& metric) {
    return !(metric.starts_with("rps") || metric.starts_with("brier") || metric.starts_with("roc") || metric == "2afc");
  };
  std::erase_if(verification.scores, [&](const Score& score) { return needs_values(score.metric); });
  std::erase_if(verification.by_start_month, [&](const MonthScore& row) { return needs_values(row.score.metric); });
  std::erase_if(verification.maps, [&](const ScoreMap& map) { return needs_values(map.metric); });
  verification.tracks.clear();
  const double rpss = verification.score(verification.model, "all", 0, "rpss");
  verification.skilful = false;
  verification.verdict = fmt::format(
      "The chances score {} than a third for each category, with an RPSS of {:.3f}. Without values, there is no test "
      "of whether that is luck.",
      rpss > 0 ? "better" : "no better", rpss);
}

}  // namespace eofcast::verify
