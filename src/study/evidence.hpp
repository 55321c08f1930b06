#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "data/case.hpp"
#include "learn/model.hpp"

namespace eofcast {

/// The mean products of the errors of every two parts. A blend with weights w has the mean squared error w' E w.
using ErrorProducts = Matrix<double>;

double blended_error(const ErrorProducts& products, std::span<const double> weights);

/// Places err together, and even a global field has few independent ones.
inline double independent_places(size_t places) { return std::min(20.0, std::sqrt(static_cast<double>(places))); }

/// What the out-of-sample errors of a pipeline's parts have shown so far: enough to weigh the parts and to size the
/// intervals, without keeping the fields.
class Evidence {
 public:
  /// Matrices with a row for each lead and part hold the parts of the first lead, then of the second, and so on.
  struct Entry {
    Case issue;
    /// Over the whole domain, for each lead; empty where nothing was verified.
    std::vector<ErrorProducts> products;
    /// (Lead, part) x index box, and (lead, part) x sampled location.
    Matrix<float> index_errors, sampled_errors;
    /// At each sampled location, as in `History`.
    std::vector<float> volatility;
  };

  /// With `keep_fields`, a few whole fields of errors are kept, from which to make ensemble members.
  Evidence(const Task& record, const std::vector<Learner>& parts, size_t leads, bool keep_fields);

  /// Takes each part's forecast, as anomalies of the frame. It is verified as far as the record's first `known_rows`.
  void add(const Frame& frame, Case issue, const History& history, const std::vector<Matrix<float>>& forecasts,
           size_t known_rows);

  size_t parts() const { return parts_; }
  /// The parts before the corrections. A correction stands for its own "error", which is what it adds to a blend's.
  size_t forecasts() const { return forecasts_; }
  size_t leads() const { return leads_; }
  /// In order of time.
  const std::vector<Entry>& entries() const { return entries_; }
  const std::vector<size_t>& sampled_locations() const { return sampled_; }
  /// Each is (lead, part) x location.
  const std::vector<Matrix<float>>& fields() const { return fields_; }

  /// The errors summed at a location of the record, and the sums of their products, added to `sums`.
  float count(size_t lead, size_t location) const { return counts_(lead, location); }
  void add_products(size_t lead, size_t location, double weight, ErrorProducts& sums) const;
  /// Means over all cases.
  ErrorProducts domain_products(size_t lead) const;
  ErrorProducts index_products(size_t lead, size_t index) const;
  /// Roughly how many of the errors at a lead are independent: those whose spans do not overlap.
  double independent_cases(size_t lead) const;

 private:
  struct Errors;
  ErrorProducts accumulate(const Errors& errors, size_t lead, bool by_location);
  void keep_field(size_t row, const Errors& errors);

  size_t parts_, forecasts_, leads_;
  bool keep_fields_;
  Matrix<float> counts_;
  /// For each lead: pair of parts x location.
  std::vector<Matrix<float>> sums_;
  std::vector<Entry> entries_;
  std::vector<size_t> sampled_;
  std::vector<Matrix<float>> fields_;
  std::vector<std::uint64_t> field_ranks_;
};

/// The evidence's sampled locations that a frame has: the column of each in the evidence, and its place.
struct SampledPlaces {
  std::vector<size_t> columns, places;

  SampledPlaces(const Evidence& evidence, const Frame& frame);
};

/// A blend's error in one column of a (lead, part) x column matrix of the evidence.
double blended(std::span<const double> weights, const Matrix<float>& errors, size_t lead, size_t column);

}  // namespace eofcast
