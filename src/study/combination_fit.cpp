// How a Combination learns its weights, slopes and spread.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/vector_math.hpp"
#include "study/combination.hpp"
#include "study/error_state.hpp"
#include "study/weights.hpp"

namespace eofcast {
namespace {

/// A standard error over these blocks of time tells whether a slope is more than luck.
constexpr size_t time_blocks = 16;
/// These give a standard deviation to a tenth.
constexpr double cases_for_size = 50;
/// The standard deviations of the priors on a source's weight, about an equal share, and on a slope, about 0.
constexpr double weight_deviation = 0.15, slope_deviation = 0.5;
/// A system's timing goes astray as the lead grows, so its mean over nearby leads may do better than any one. These are
/// the half-widths tried, as shares of the lead. Each must cut the squared error by `least_gain` to be preferred.
constexpr std::array blurs{0.15, 0.3};
constexpr double least_gain = 0.003;

/// Sums of products of the sources' mean (g), the blend's anomaly (f) and the blend's error (e).
struct Products {
  double gg = 0, gf = 0, ff = 0, ge = 0, fe = 0, ee = 0;

  void add(const Products& other, double share) {
    *this = {gg + share * other.gg, gf + share * other.gf, ff + share * other.ff,
             ge + share * other.ge, fe + share * other.fe, ee + share * other.ee};
  }
};

struct Slope {
  double slope = 0, overlap = 0;
};

/// Takes the products in each block of time, and the independent cases behind them all.
Slope slope_of(const std::vector<Products>& by_block, double cases) {
  Products all;
  for (const Products& block : by_block) all.add(block, 1);
  if (!(all.gg > 0 && all.ee > 0)) return {};
  // What the blend has foreseen already is no news. Where it says next to nothing, nothing is taken off.
  const double own = all.ff + all.gg / 1000, overlap = all.gf / own;
  const double news = all.gg - 2 * overlap * all.gf + overlap * overlap * all.ff, gain = all.ge - overlap * all.fe;
  double squares = 0, count = 0;
  for (const Products& block : by_block) {
    if (!(block.gg > 0)) continue;
    squares += std::pow(block.ge - overlap * block.fe - gain * block.gg / all.gg, 2);
    count += 1;
  }
  if (count < 3 || !(gain > 0)) return {};
  // The share of the gain's square that chance does not account for.
  const double belief = std::max(0.0, 1 - squares * count / (count - 1) / (gain * gain));
  const double slope = belief * gain / (news + all.ee / (cases * slope_deviation * slope_deviation));
  // The more the guidance explains, the better it shows what in the blend is only noise.
  const double explained = slope * gain / all.ee;
  return {slope, std::clamp(slope * overlap - explained * all.fe / own, 0.0, 1.0)};
}

/// The size of the errors that a slope leaves, over that of those it found.
double remaining_after(const Slope& fitted, const Products& sums, double cases) {
  const auto [slope, overlap] = fitted;
  if (slope == 0 || !(sums.ee > 0)) return 1;
  const double left = sums.ee - 2 * slope * sums.ge + 2 * overlap * sums.fe + slope * slope * sums.gg -
                      2 * slope * overlap * sums.gf + overlap * overlap * sums.ff;
  // A slope does a little worse on new cases than on those that it was fitted to.
  return std::sqrt(std::clamp(left / sums.ee * (1 + 2 / cases), 1e-6, 1.0));
}

}  // namespace

Exhibit Combination::calibrate(const std::vector<PastForecast>& past, const Frame& frame,
                               std::span<const size_t> places) {
  const size_t leads = past.front().forecast.rows();
  Exhibit best = calibrate_at_blur(past, frame, places);
  for (const double blur : blurs) {
    if (blur * static_cast<double>(leads) < 1) continue;
    Combination trial = *this;
    trial.blur_ = blur;
    Exhibit own = trial.calibrate_at_blur(past, frame, places);
    if (trial.error_left() > (1 - least_gain) * error_left()) break;
    *this = std::move(trial);
    best = std::move(own);
  }
  learn_limits(past, frame, places);
  return best;
}

double Combination::error_left() const { return dot(remaining_.row(0), remaining_.row(0)); }

Exhibit Combination::calibrate_at_blur(const std::vector<PastForecast>& past, const Frame& frame,
                                       std::span<const size_t> places) {
  const size_t leads = past.front().forecast.rows();
  std::vector<PastForecast> guided;
  std::vector<Advice> advice;
  for (const PastForecast& each : past) {
    Advice own = advice_at(frame, each.issue, leads, places);
    if (!own.newest) continue;
    guided.push_back(each);
    advice.push_back(std::move(own));
  }
  // Each place counts in units of its own standard deviation.
  std::vector<float> sizes;
  for (const size_t place : places)
    sizes.push_back(frame.climate.varies(place) ? std::sqrt(frame.climate.variance[place]) : missing_value);
  slopes_ = overlaps_ = Matrix<float>(age_classes, leads);
  remaining_ = Matrix<float>(age_classes, leads, 1.0F);
  weigh_sources(guided, advice, sizes);
  fit_covariances(guided, advice, sizes);
  fit_slopes(guided, advice, places, sizes);
  fit_spread(guided, advice, places, sizes);
  return exhibit(guided, advice, places);
}

// Sources cover different years, so each pair is compared where both have a value.
void Combination::weigh_sources(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                                std::span<const float> sizes) {
  const size_t count = sources_.size();
  ErrorProducts products(count, count), pairs(count, count);
  std::vector<double> errors(count);
  for (size_t t = 0; t < past.size(); ++t) {
    for (size_t i = 0; i < past[t].observed.flat().size(); ++i) {
      for (size_t a = 0; a < count; ++a) {
        const Matrix<float>& own = advice[t].anomalies[a];
        errors[a] =
            own.empty() ? missing_value : (own.data()[i] - past[t].observed.data()[i]) / sizes[i % sizes.size()];
        for (size_t b = 0; b <= a; ++b) {
          if (std::isnan(errors[a] * errors[b])) continue;
          products(a, b) += errors[a] * errors[b];
          pairs(a, b) += 1;
        }
      }
    }
  }
  WeightRules rules{count, std::vector<double>(count), std::vector<double>(count), std::vector<bool>(count)};
  double known = 0, typical = 0;
  for (size_t a = 0; a < count; ++a) {
    rules.allowed[a] = pairs(a, a) > 0;
    known += rules.allowed[a] ? 1 : 0;
    for (size_t b = 0; b <= a; ++b) products(b, a) = products(a, b) /= std::max(pairs(a, b), 1.0);
    typical += products(a, a);
  }
  if (known == 0) return;
  for (size_t a = 0; a < count; ++a) {
    // Two that never overlap are taken to share half their error, as the part that nothing foresees is shared.
    for (size_t b = 0; b < a; ++b)
      if (pairs(a, b) == 0) products(b, a) = products(a, b) = std::sqrt(products(a, a) * products(b, b)) / 2;
    const double cases =
        static_cast<double>(std::max<size_t>(sources_[a].climate.starts(), 1)) * independent_places(sizes.size());
    rules.penalty[a] = typical / known / (cases * weight_deviation * weight_deviation);
    rules.expected[a] = 1 / known;
  }
  const std::vector<double> weights = best_weights(products, rules);
  for (size_t a = 0; a < count; ++a) sources_[a].weight = weights[a];
}

void Combination::fit_covariances(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                                  std::span<const float> sizes) {
  const size_t count = sources_.size();
  Matrix<double> pairs(count + 1, count + 1);
  covariances_ = pairs;
  std::vector<double> values(count + 1);
  for (size_t t = 0; t < past.size(); ++t) {
    for (size_t i = 0; i < past[t].observed.flat().size(); ++i) {
      for (size_t a = 0; a <= count; ++a) {
        const Matrix<float>& own = a < count ? advice[t].anomalies[a] : past[t].observed;
        values[a] = own.empty() ? missing_value : own.data()[i] / sizes[i % sizes.size()];
        for (size_t b = 0; b <= a; ++b)
          if (!std::isnan(values[a] * values[b]))
            covariances_(b, a) = covariances_(a, b) += (values[a] * values[b] - covariances_(a, b)) / ++pairs(a, b);
      }
    }
  }
  // Two that never overlap are taken to share only what they foresee.
  for (size_t a = 0; a < count; ++a)
    for (size_t b = 0; b < a; ++b)
      if (pairs(a, b) == 0 && covariances_(count, count) > 0)
        covariances_(b, a) = covariances_(a, b) =
            covariances_(a, count) * covariances_(b, count) / covariances_(count, count);
  double shares = 0, cases = 0;
  for (const Advice& each : advice) {
    for (size_t i = 0; i < sizes.size(); ++i) {
      const Consensus consensus = consensus_of(each, 0, i);
      if (!std::isnan(consensus.mean)) std::tie(shares, cases) = std::pair(shares + consensus.share, cases + 1);
    }
  }
  usual_share_ = shares > 0 ? shares / cases : 1;
}

void Combination::fit_slopes(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                             std::span<const size_t> places, std::span<const float> sizes) {
  const size_t leads = slopes_.columns();
  for (size_t age = 0; age < age_classes; ++age) {
    std::vector<size_t> own;
    for (size_t t = 0; t < past.size(); ++t)
      if (class_of(advice[t].age) == age) own.push_back(t);
    std::vector<std::vector<Products>> by_lead(leads, std::vector<Products>(time_blocks));
    for (size_t k = 0; k < own.size(); ++k) {
      const PastForecast& each = past[own[k]];
      const GuidanceClimate& climate = sources_[advice[own[k]].newest.value_or(0)].climate;
      for (size_t lead = 0; lead < leads; ++lead) {
        for (size_t i = 0; i < sizes.size(); ++i) {
          const double g = consensus_of(advice[own[k]], lead, i).mean / sizes[i],
                       f = (each.forecast(lead, i) - climate.target_mean(places[i])) / sizes[i];
          const double e = (each.observed(lead, i) - each.forecast(lead, i)) / sizes[i];
          if (!std::isnan(g + e))
            by_lead[lead][k * time_blocks / own.size()].add({g * g, g * f, f * f, g * e, f * e, e * e}, 1);
        }
      }
    }
    for (size_t lead = 0; lead < leads && !own.empty(); ++lead) {
      // Nearby leads share a slope, the more so the longer they are and the fewer the starts.
      const double cases = static_cast<double>(own.size()) * independent_places(sizes.size());
      const double reach = 1 + static_cast<double>(lead) / 3 + time_blocks / cases;
      // The size of the errors changes faster with the lead, and is pooled only as far as few starts demand.
      const double near_reach = 1 + cases_for_size / cases;
      std::vector<Products> pooled(time_blocks);
      Products near;
      for (size_t other = 0; other < leads; ++other) {
        const double distance = std::abs(static_cast<double>(other) - static_cast<double>(lead));
        for (size_t block = 0; block < time_blocks; ++block) {
          pooled[block].add(by_lead[other][block], std::max(0.0, 1 - distance / reach));
          near.add(by_lead[other][block], std::max(0.0, 1 - distance / near_reach));
        }
      }
      const Slope fitted = slope_of(pooled, cases);
      slopes_(age, lead) = static_cast<float>(fitted.slope);
      overlaps_(age, lead) = static_cast<float>(fitted.overlap);
      remaining_(age, lead) = static_cast<float>(remaining_after(fitted, near, cases));
    }
  }
}

void Combination::fit_spread(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                             std::span<const size_t> places, std::span<const float> sizes) {
  std::vector<StatedError> errors;
  double cases = 0;
  for (size_t lead = 0; lead < slopes_.columns(); ++lead) {
    const size_t first = errors.size();
    double squares = 0;
    for (size_t t = 0; t < past.size(); ++t) {
      if (advice[t].age > 0) continue;
      cases += lead == 0 ? independent_places(places.size()) : 0;
      for (size_t i = 0; i < places.size(); ++i) {
        const float forecast = past[t].forecast(lead, i);
        const Consensus consensus = consensus_of(advice[t], lead, i);
        const float error =
            (past[t].observed(lead, i) - forecast - change(advice[t], consensus, lead, places[i], forecast)) / sizes[i];
        if (std::isnan(error)) continue;
        errors.push_back({{1, 0, 0, 0, consensus.spread}, error});
        squares += error * error;
      }
    }
    for (size_t i = first; squares > 0 && i < errors.size(); ++i)
      errors[i].error *= static_cast<float>(std::sqrt(static_cast<double>(errors.size() - first) / squares));
  }
  const ErrorState exponents = fit_exponents(errors, cases, false);
  spread_constant_ = exponents[always];
  spread_exponent_ = exponents[spell_term];
}

Exhibit Combination::exhibit(const std::vector<PastForecast>& past, const std::vector<Advice>& advice,
                             std::span<const size_t> places) const {
  Table table{{"Source", "Starts", "Weight (%)", "Correlation", "RMSE of the record alone", "RMSE with the guidance"},
              {}};
  for (size_t source = 0; source < sources_.size(); ++source) {
    double gg = 0, gy = 0, yy = 0, alone = 0, combined = 0, count = 0;
    for (size_t t = 0; t < past.size(); ++t) {
      const Matrix<float>& own = advice[t].anomalies[source];
      for (size_t i = 0; i < own.flat().size(); ++i) {
        const size_t lead = i / places.size(), column = i % places.size();
        const float g = own.data()[i], forecast = past[t].forecast.data()[i],
                    error = past[t].observed.data()[i] - forecast;
        const double y = error + forecast - sources_[source].climate.target_mean(places[column]);
        const double left =
            error - change(advice[t], consensus_of(advice[t], lead, column), lead, places[column], forecast);
        if (std::isnan(g + error)) continue;
        std::tie(gg, gy, yy) = std::tuple(gg + g * g, gy + g * y, yy + y * y);
        std::tie(alone, combined, count) =
            std::tuple(alone + error * error, combined + (std::isnan(left) ? error * error : left * left), count + 1);
      }
    }
    table.rows.push_back({sources_[source].name, std::to_string(sources_[source].climate.starts()),
                          std::round(100 * sources_[source].weight), gy / std::sqrt(gg * yy), std::sqrt(alone / count),
                          std::sqrt(combined / count)});
  }
  return {
      "Guidance in training",
      "Each source's share in the mean of the sources, and its correlation with the observed anomalies. The errors are "
      "over all leads, at a sample of places and the issues at which it had a start. The hindcast is the independent "
      "test.",
      std::move(table)};
}

}  // namespace eofcast
