#include "study/search/journal_line.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/random.hpp"

namespace eofcast::search {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 2;

Json json_of(const Genome& genome) {
  Json json;
  Genome::each_member([&](const char* name, auto member) { json[name] = genome.*member; });
  return json;
}

Genome genome_of(const Json& json, Genome genome = {}) {
  Genome::each_member([&](const char* name, auto member) {
    if (json.contains(name)) json.at(name).get_to(genome.*member);
  });
  return genome;
}

std::string with_checksum(Json json) {
  json["check"] = fmt::format("{:016x}", Random(0).fork(json.dump()).bits());
  return json.dump();
}

/// What `read` makes of a line, if the line is whole and of that format.
template <class Read>
auto read_checked(const std::string& line, int format, Read read) -> decltype(read(Json())) {
  try {
    const Json whole = Json::parse(line);
    Json json = whole;
    json.erase("check");
    if (json.at("format") != format || with_checksum(json) != whole.dump()) return std::nullopt;
    return read(json);
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

Finished finished_of(const Json& json, const Genome& own) {
  const Json& error = json.at("mse");
  return {{genome_of(json.at("genome"), own), json.at("fold"), json.value("repeat", size_t{0})},
          {error.is_null() ? HUGE_VAL : error.get<double>(), json.at("work"), json.at("steps")}};
}

}  // namespace

std::string write_line(const Finished& finished, const std::string& fingerprint) {
  const auto& [trial, result] = finished;
  return with_checksum({{"format", format_version},
                        {"search", fingerprint},
                        {"genome", json_of(trial.genome)},
                        {"fold", trial.fold},
                        {"repeat", trial.repeat},
                        {"mse", std::isfinite(result.error) ? Json(result.error) : Json()},
                        {"work", result.work},
                        {"steps", result.steps}});
}

std::optional<Finished> read_line(const std::string& line, const std::string& fingerprint) {
  return read_checked(line, format_version, [&](const Json& json) {
    return json.at("search") == fingerprint ? std::optional(finished_of(json, {})) : std::nullopt;
  });
}

std::string write_budget_line(TimedBudget budget, const std::string& fingerprint) {
  return with_checksum(
      {{"format", format_version}, {"search", fingerprint}, {"minutes", budget.minutes}, {"work", budget.work}});
}

std::optional<TimedBudget> read_budget_line(const std::string& line, const std::string& fingerprint) {
  return read_checked(line, format_version, [&](const Json& json) {
    return json.at("search") == fingerprint ? std::optional(TimedBudget{json.at("minutes"), json.at("work")})
                                            : std::nullopt;
  });
}

std::optional<FormerTrial> read_former_line(const std::string& line, const Genome& own) {
  return read_checked(line, 1, [&](const Json& json) {
    return std::optional(FormerTrial{json.at("search"), finished_of(json, own)});
  });
}

std::string genome_text(const Genome& genome) { return json_of(genome).dump(); }

Genome genome_from_text(const std::string& text) try {
  return genome_of(Json::parse(text));
} catch (const Json::exception&) {
  throw DataError("the stored model is damaged: the winner of its search cannot be read; run its recipe again");
}

}  // namespace eofcast::search
