#include "app/verify.hpp"

#include <filesystem>

#include "app/foreign_files.hpp"
#include "app/inputs.hpp"
#include "app/pairing.hpp"
#include "app/publication.hpp"
#include "app/score_tables.hpp"
#include "app/summary.hpp"
#include "core/error.hpp"
#include "io/output/run_folder.hpp"
#include "report/report.hpp"

namespace eofcast::app {
namespace {

/// The last season beside its outlook; empty unless that has terciles.
std::string review_page(const Pairing& pairing, const Publication& publication) {
  if (!pairing.task().seasonal()) return {};
  Forecast forecast = pairing.last_forecast();
  Reference& reference = forecast.reference;
  if (forecast.terciles.empty() || reference.lower_tercile.empty() || reference.upper_tercile.empty()) return {};
  if (reference.normal.empty()) reference.normal = reference.climatology;
  forecast.is_amount = forecast.is_amount || is_rainfall(pairing.observed().variable);
  const Verification skill = pairing.last_published_skill();
  Bulletin bulletin = publication.bulletin(pairing.task(), forecast, skill, pairing.notes());
  bulletin.observed = pairing.last_outcome();
  bulletin.has_values = !pairing.has_only_chances();
  return render_bulletin(std::move(bulletin));
}

void write_verification(const Pairing& pairing, const Verification& verification, const std::string& out,
                        Monitor& monitor) {
  io::RunFolder folder(out);
  if (std::filesystem::exists(folder.path("model.nc")))
    throw UsageError("{} holds a run, whose scores and report would be overwritten; choose another --out", out);
  const std::vector<std::string> results{"scores.csv", "scores_by_month.csv", "report.html", "review.html",
                                         "summary.json"};
  const Recipe& recipe = pairing.recipe();
  const Task& task = pairing.task();
  const Publication publication(recipe, task, monitor);
  for (const std::string& name : results) io::refuse_to_overwrite(folder.path(name), pairing.files());
  const Provenance provenance{
      "verify", title_of(recipe, task), recipe.simulated, {}, checksums_of(pairing.files(), monitor)};
  io::write_text(folder.draft("scores.csv"), scores_csv(verification.scores));
  if (!verification.by_start_month.empty())
    io::write_text(folder.draft("scores_by_month.csv"), monthly_scores_csv(verification.by_start_month));
  const std::string subject = fmt::format("This page scores the forecasts in {}.", pairing.forecasts_name());
  io::write_text(folder.draft("report.html"), render_report({.title = provenance.title,
                                                             .simulated = recipe.simulated,
                                                             .task = task,
                                                             .verification = verification,
                                                             .no_forecast = subject,
                                                             .notes = pairing.notes(),
                                                             .version = version(),
                                                             .boundaries = &publication.boundaries()}));
  if (const std::string page = review_page(pairing, publication); !page.empty())
    io::write_text(folder.draft("review.html"), page);
  io::ForecastLayout layout = layout_of(task, recipe);
  layout.variable = pairing.observed().variable;
  const std::string summary = summary_json({.status = "ok",
                                            .provenance = provenance,
                                            .layout = layout,
                                            .verification = verification,
                                            .notes = pairing.notes(),
                                            .files = folder.drafted()});
  io::write_text(folder.draft("summary.json"), summary);
  commit_results(folder, results, results, monitor);
}

}  // namespace

std::string verify(const VerifyRequest& request, Monitor& monitor) {
  const Pairing pairing(request, VerifyFiles::of(request.forecast, request.data, monitor), monitor);
  for (const std::string& note : pairing.notes()) monitor.say(note);
  const Verification verification = pairing.score(monitor);
  if (!request.out.empty()) write_verification(pairing, verification, request.out, monitor);
  return score_text(verification, pairing.observed().variable.units);
}

}  // namespace eofcast::app
