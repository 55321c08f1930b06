#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "study/pipeline.hpp"

namespace eofcast {

/// What the simulations added: in the hindcasts, beside the same blend without them, and on the runs that were held
/// out.
class SimulationScores {
 public:
  /// Refers to the record.
  SimulationScores(const Task& record, size_t leads);

  /// Takes the evidence that the pipeline was blended by.
  void begin_round(const Pipeline& pipeline, const Evidence& evidence, const std::vector<Learner>& learners);
  /// The parts' forecasts and their blend, as anomalies.
  void add(const Frame& frame, Case issue, const std::vector<Matrix<float>>& parts, const Matrix<float>& blend);

  /// None without simulations.
  std::vector<Exhibit> finish() const;
  /// One sentence.
  std::string summary() const;

 private:
  /// Of forecasts and observations, for their error and their correlation.
  struct Sums {
    double weight = 0, forecast = 0, observed = 0, forecast_squares = 0, observed_squares = 0, products = 0;

    void add(double forecast_value, double observed_value, double share);
    double squared_error() const { return (forecast_squares + observed_squares - 2 * products) / weight; }
    double correlation() const;
  };

  std::string region_name(size_t region) const;
  double rmse(size_t with, size_t region) const;
  Exhibit hindcast_exhibit() const;
  Exhibit held_out_exhibit() const;

  const Task& record_;
  std::shared_ptr<const pretrained::Pretraining> pretraining_;
  std::optional<Blend> without_;
  /// Without the simulations and with them: region x lead. The whole domain comes first, then the indices.
  std::array<Matrix<Sums>, 2> sums_;
};

}  // namespace eofcast
