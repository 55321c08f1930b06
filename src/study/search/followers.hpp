#pragma once

#include <functional>

#include "study/search/cooperation.hpp"
#include "study/search/crew.hpp"

/// Both ends of the talk between ranks. A follower says "ready" with its number of threads, answers each "trial" with
/// a "result", and ends with "stopped" once told to "stop", or else with "failed".
namespace eofcast::search {

/// The other ranks, as the first one sees them. However it ends, they are told to stop.
class Followers {
 public:
  /// `ranks` may be null.
  Followers(Ranks* ranks, std::string fingerprint);
  Followers(const Followers&) = delete;
  Followers& operator=(const Followers&) = delete;
  ~Followers();

  size_t size() const { return idle_.empty() ? 0 : idle_.size() - 1; }
  /// Takes in what they have said, and hands each idle thread a trial that the crew has not begun. It does not wait.
  /// Throws if a rank has failed, or has other settings or data.
  std::vector<Finished> exchange(Crew& crew);
  /// Tells them to stop and waits until they have, so that no message is left over for a later search.
  void dismiss(Monitor& monitor);

 private:
  std::vector<Finished> listen();
  void send_stop();

  Ranks* ranks_;
  std::string fingerprint_;
  /// The threads of each rank that await a trial.
  std::vector<size_t> idle_;
  size_t stopped_ = 0;
  bool stop_sent_ = false;
};

/// Runs trials for the first rank until it says to stop. It is told of any failure here, in `prepare` too.
void follow(Ranks& ranks, const std::string& fingerprint, const std::function<std::unique_ptr<Judge>()>& prepare,
            Monitor& monitor);

}  // namespace eofcast::search
