#include "study/search/followers.hpp"

#include "core/error.hpp"
#include "study/search/journal_line.hpp"

namespace eofcast::search {
namespace {

using namespace std::chrono_literals;

constexpr int leader = 0;

/// A message's first word, and the rest.
std::pair<std::string, std::string> split(const std::string& text) {
  const size_t space = text.find(' ');
  return {text.substr(0, space), space == std::string::npos ? "" : text.substr(space + 1)};
}

Finished read_message(const std::string& line, const std::string& fingerprint, int from) {
  std::optional<Finished> finished = read_line(line, fingerprint);
  if (!finished) throw Error("rank {} sent a trial that cannot be read; give every rank the same build", from);
  return std::move(*finished);
}

void run_trials(Ranks& ranks, const std::string& fingerprint, const Judge& judge, Monitor& monitor) {
  Crew crew(judge, monitor);
  ranks.send(leader, fmt::format("ready {} {}", crew.size(), fingerprint));
  for (;;) {
    monitor.check();
    while (const std::optional<Ranks::Message> message = ranks.poll()) {
      const auto [verb, rest] = split(message->text);
      if (verb == "stop") return;
      crew.add(read_message(rest, fingerprint, leader).trial);
    }
    if (const auto finished = crew.next(2ms)) ranks.send(leader, "result " + write_line(*finished, fingerprint));
  }
}

}  // namespace

Followers::Followers(Ranks* ranks, std::string fingerprint)
    : ranks_(ranks), fingerprint_(std::move(fingerprint)), idle_(ranks != nullptr ? ranks->size() : 0) {}

Followers::~Followers() {
  try {
    send_stop();
  } catch (...) {
    // The failure that brought us here is the one to report.
  }
}

std::vector<Finished> Followers::listen() {
  std::vector<Finished> results;
  while (const std::optional<Ranks::Message> message = size() > 0 ? ranks_->poll() : std::nullopt) {
    const auto [verb, rest] = split(message->text);
    if (verb == "failed") throw Error("rank {} failed: {}", message->from, rest);
    if (verb == "stopped") ++stopped_;
    if (verb == "ready") {
      const auto [threads, theirs] = split(rest);
      if (theirs != fingerprint_)
        throw Error("rank {} has another recipe, data or version than rank 0; give all the same files", message->from);
      idle_[message->from] = std::stoul(threads);
    }
    if (verb == "result") {
      results.push_back(read_message(rest, fingerprint_, message->from));
      ++idle_[message->from];
    }
  }
  return results;
}

std::vector<Finished> Followers::exchange(Crew& crew) {
  std::vector<Finished> results = listen();
  for (size_t rank = 1; rank < idle_.size(); ++rank) {
    for (; idle_[rank] > 0; --idle_[rank]) {
      const std::optional<Trial> trial = crew.take_back();
      if (!trial) return results;
      ranks_->send(static_cast<int>(rank), "trial " + write_line({*trial, {}}, fingerprint_));
    }
  }
  return results;
}

void Followers::send_stop() {
  if (std::exchange(stop_sent_, true)) return;
  for (size_t rank = 1; rank < idle_.size(); ++rank) ranks_->send(static_cast<int>(rank), "stop");
}

void Followers::dismiss(Monitor& monitor) {
  send_stop();
  for (listen(); stopped_ < size(); listen()) {
    monitor.check();
    std::this_thread::sleep_for(2ms);
  }
}

void follow(Ranks& ranks, const std::string& fingerprint, const std::function<std::unique_ptr<Judge>()>& prepare,
            Monitor& monitor) {
  try {
    run_trials(ranks, fingerprint, *prepare(), monitor);
  } catch (const std::exception& error) {
    ranks.send(leader, fmt::format("failed {}", error.what()));
    throw;
  }
  ranks.send(leader, "stopped");
}

}  // namespace eofcast::search
