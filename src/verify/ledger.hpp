#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/metrics.hpp"
#include "verify/tally.hpp"
#include "verify/verification.hpp"

namespace eofcast::verify {

/// What to draw from a ledger.
struct Reckoning {
  std::vector<const Metric*> metrics;
  /// Time steps between issues.
  size_t every = 1;
};

/// All that is kept of one region: a tally for each start month and lead, and the squared errors of each issue.
class Ledger {
 public:
  Ledger(std::string region, size_t leads) : region_(std::move(region)), leads_(leads), squares_(leads) {}

  /// One issue at one lead, from 0.
  void add(int month, size_t lead, const Tally& tally);
  /// A term summed over all issues and leads.
  double total(Term term) const;
  /// Appends the region's scores, skill intervals and diagrams.
  void report(const Reckoning& reckoning, Verification& verification) const;

 private:
  using Squares = std::array<double, source_count>;

  std::vector<Tally> by_lead() const;
  void report_intervals(const Reckoning& reckoning, const std::vector<Tally>& tallies, size_t lead,
                        Verification& verification) const;
  void report_months(const Reckoning& reckoning, Verification& verification) const;

  std::string region_;
  size_t leads_;
  /// A tally for each lead; none for a month without issues.
  std::array<std::vector<Tally>, 12> months_;
  /// Lead x issue.
  std::vector<std::vector<Squares>> squares_;
};

}  // namespace eofcast::verify
