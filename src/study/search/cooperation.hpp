#pragma once

#include <optional>
#include <string>
#include <vector>

namespace eofcast {

/// Where a search keeps its finished trials: search.jsonl.
class Journal {
 public:
  virtual ~Journal() = default;
  /// The whole lines stored so far. A torn last line is not among them.
  virtual std::vector<std::string> lines() = 0;
  /// The line is on disk when this returns.
  virtual void append(const std::string& line) = 0;
};

/// The processes that share a search. Rank 0 leads, and it alone writes files. One thread at a time may call.
class Ranks {
 public:
  struct Message {
    int from = 0;
    std::string text;
  };

  virtual ~Ranks() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual void send(int to, const std::string& text) = 0;
  /// The next message from any rank, if one has arrived. It does not wait.
  virtual std::optional<Message> poll() = 0;
};

}  // namespace eofcast
