#pragma once

#include <string>
#include <vector>

#include "data/exhibit.hpp"
#include "data/task.hpp"
#include "verify/verification.hpp"

namespace eofcast::app {

/// The scores of each variant of a recipe, over its seeds.
class Comparison {
 public:
  /// One seed of one variant, with its scores on the validation steps if it has any. A variant's seeds come one after
  /// another.
  void add(const std::string& label, const Verification& test, const Verification& validation = {});

  /// For people: a row for each variant and reference, with "mean ± standard deviation" over all leads.
  Exhibit exhibit() const;
  /// The same by lead, if there are several.
  std::vector<Exhibit> exhibits_by_lead() const;
  /// comparison.csv, and comparison_by_lead.csv.
  std::string csv() const;
  std::string csv_by_lead() const;
  /// Each variant's mean scores, under its label.
  std::vector<Score> scores() const;
  /// Of a seasonal target: each series, method and year, with its observation, forecast and error by the first seed.
  Table years(const Input& target) const;

 private:
  struct Contender {
    std::string label;
    /// The scores of the variant itself, for each seed.
    std::vector<Verification> seeds, validation = {};
  };

  /// The variants, then the references of the first.
  std::vector<Contender> rows() const;
  std::vector<std::string> metrics() const;
  bool is_validated() const;

  std::vector<Contender> variants_, references_;
};

/// The table of `Comparison::years`, a series at a time.
std::vector<Exhibit> year_exhibits(const Table& years, const Input& target);

}  // namespace eofcast::app
