#pragma once

#include <map>
#include <set>

#include "study/search/followers.hpp"
#include "study/search/journal_line.hpp"

namespace eofcast::search {

/// Gets the results of trials: from memory, from the journal, or else from whichever thread or rank falls idle.
class Trials {
 public:
  /// `journal` may be null.
  Trials(const Judge& judge, std::string fingerprint, Journal* journal, Followers& followers, Monitor& monitor);

  const Judge& judge() const { return judge_; }
  /// The work of the whole search. Before the first trial that the journal does not hold, the user is told how long
  /// the rest will take.
  void expect(double work) { expected_ = work; }
  /// The work of so many minutes here. It is measured once, and from then on taken from the journal.
  double work_in(double minutes);
  /// In the order asked for.
  std::vector<Result> run(const std::vector<Trial>& trials);

  /// Of the distinct trials asked for so far, whatever gave their results.
  size_t count() const { return asked_.size(); }
  double work() const { return work_; }
  const std::vector<Finished>& finished() const { return finished_; }

 private:
  size_t threads() const { return crew_.size() * (1 + followers_.size()); }
  void announce(const Trial& typical);
  void carry_out(const std::vector<Trial>& trials);
  void keep(const Finished& finished);

  const Judge& judge_;
  std::string fingerprint_;
  Journal* journal_;
  Followers& followers_;
  Monitor& monitor_;
  std::map<Trial, Result> known_;
  std::set<Trial> asked_;
  std::vector<Finished> finished_;
  std::map<double, double> work_in_minutes_;
  double work_ = 0, expected_ = 0;
  bool announced_ = false;
  Crew crew_;
};

}  // namespace eofcast::search
