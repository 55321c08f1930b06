#include "app/summary.hpp"

#include <nlohmann/json.hpp>

namespace eofcast::app {

std::string summary_json(const Summary& summary) {
  using Json = nlohmann::ordered_json;
  const Verification& verification = summary.verification;
  Json json;
  json["status"] = summary.status;
  json["version"] = version();
  json["title"] = summary.provenance.title;
  json["simulated"] = summary.provenance.simulated;
  json["model"] = verification.model;
  json["variable"] = summary.layout.variable.name;
  json["units"] = summary.layout.variable.units;
  json["locations"] = summary.layout.space.size();
  json["step"] = summary.layout.season ? describe(*summary.layout.season) : describe(summary.layout.step);
  json["leads"] = verification.leads;
  if (!summary.train_until.empty()) json["train_until"] = summary.train_until;
  json["hindcasts"] = verification.issues;
  if (!summary.issued.empty()) json["issued"] = summary.issued;
  json["awaited"] = summary.awaited;
  json["verdict"] = verification.verdict;
  json["skilful"] = verification.skilful;
  for (const Score& score : verification.scores)
    if (score.lead == 0) json["scores"][score.region][score.model][score.metric] = score.value;
  json["notes"] = summary.notes;
  json["training_steps"] = summary.training_steps;
  json["training_seconds"] = summary.training_seconds;
  json["seconds"] = summary.seconds;
  for (const FileChecksum& input : summary.provenance.inputs) json["input_checksums"][input.path] = input.sha256;
  json["files"] = summary.files;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string incomplete_summary(const std::vector<std::string>& files) {
  const nlohmann::ordered_json json = {
      {"status", "incomplete"},
      {"verdict",
       "eofcast was stopped while it replaced this folder's files, so they may be a mix of two runs. Run it again."},
      {"skilful", false},
      {"files", files}};
  return json.dump(2) + '\n';
}

std::vector<std::string> files_in_summary(const std::string& text) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  std::vector<std::string> names;
  if (!json.contains("skilful") || !json.contains("files")) return names;
  for (const auto& name : json["files"])
    if (name.is_string()) names.push_back(name);
  return names;
}

}  // namespace eofcast::app
