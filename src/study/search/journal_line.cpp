#include "study/search/journal_line.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/random.hpp"

namespace eofcast::search {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json json_of(const Genome& genome) {
  return {
      {"block_type", genome.block_type},     {"widths", genome.widths},       {"activation", genome.activation},
      {"initialiser", genome.initialiser},   {"optimiser", genome.optimiser}, {"learning_rate", genome.learning_rate},
      {"weight_decay", genome.weight_decay}, {"window", genome.window},       {"modes", genome.modes}};
}

Genome genome_of(const Json& json) {
  return {.block_type = json.at("block_type"),
          .widths = json.at("widths").get<std::vector<int>>(),
          .activation = json.at("activation"),
          .initialiser = json.at("initialiser"),
          .optimiser = json.at("optimiser"),
          .learning_rate = json.at("learning_rate"),
          .weight_decay = json.at("weight_decay"),
          .window = json.at("window"),
          .modes = json.at("modes")};
}

}  // namespace

std::string write_line(const Finished& finished, const std::string& fingerprint) {
  const auto& [trial, result] = finished;
  Json json{{"format", format_version},
            {"search", fingerprint},
            {"genome", json_of(trial.genome)},
            {"fold", trial.fold},
            {"mse", std::isfinite(result.error) ? Json(result.error) : Json()},
            {"work", result.work},
            {"steps", result.steps}};
  json["check"] = fmt::format("{:016x}", Random(0).fork(json.dump()).bits());
  return json.dump();
}

std::optional<Finished> read_line(const std::string& line, const std::string& fingerprint) {
  try {
    const Json json = Json::parse(line);
    const Json& error = json.at("mse");
    Finished finished{{genome_of(json.at("genome")), json.at("fold")},
                      {error.is_null() ? HUGE_VAL : error.get<double>(), json.at("work"), json.at("steps")}};
    // Writing it again tests the version, the fingerprint and the checksum at once.
    if (Json::parse(write_line(finished, fingerprint)) != json) return std::nullopt;
    return finished;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace eofcast::search
