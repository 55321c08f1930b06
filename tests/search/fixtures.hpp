#pragma once

#include <deque>
#include <mutex>

#include "study/search/search.hpp"
#include "study/simulated_ocean.hpp"

namespace eofcast::testing {

inline constexpr size_t trained_rows = 240;

inline Task small_ocean() {
  return {.target = {"target", SimulatedOcean::simulate({.rows = 4, .columns = 6, .steps = 300}).series}};
}

/// Not yet completed.
inline Settings small_search(const std::string& preset = "halving") {
  Settings settings;
  settings.forecast.leads = 2;
  settings.model = {.kind = "lstm", .modes = 3, .window = 3, .units = 6, .epochs = 4, .members = 1};
  settings.search = {.method = "genetic", .preset = preset, .population = 6, .generations = 3};
  settings.search.blocks = {1, 2};
  settings.search.units = {3, 8};
  if (preset == "halving") settings.search.layers = {1, 2};
  return settings;
}

struct MemoryJournal final : Journal {
  std::vector<std::string> lines() override { return held; }
  void append(const std::string& line) override { held.push_back(line); }

  std::vector<std::string> held;
};

/// Ranks that are threads of this process.
class MemoryRanks final : public Ranks {
 public:
  struct Post {
    explicit Post(int ranks) : boxes(ranks) {}
    std::mutex mutex;
    std::vector<std::deque<Message>> boxes;
  };

  MemoryRanks(Post& post, int rank) : post_(post), rank_(rank) {}

  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(post_.boxes.size()); }
  void send(int to, const std::string& text) override {
    const std::lock_guard lock(post_.mutex);
    post_.boxes.at(to).push_back({rank_, text});
    sent.push_back(text);
  }
  std::optional<Message> poll() override {
    const std::lock_guard lock(post_.mutex);
    if (post_.boxes[rank_].empty()) return std::nullopt;
    Message message = post_.boxes[rank_].front();
    post_.boxes[rank_].pop_front();
    return message;
  }

  std::vector<std::string> sent;

 private:
  Post& post_;
  int rank_;
};

}  // namespace eofcast::testing
