#include "study/combination.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/archive_list.hpp"
#include "core/error.hpp"
#include "core/vector_math.hpp"
#include "study/error_state.hpp"
#include "study/weights.hpp"

namespace eofcast {
namespace {

/// Starts are 0, 1 or 2, 3 to 6, 7 to 14 or more steps old.
constexpr size_t age_classes = 5;
/// A standard error over these blocks of time tells whether a slope is more than luck.
constexpr size_t time_blocks = 16;
/// The standard deviations of the priors on a source's weight, about an equal share, and on a slope, about 0.
constexpr double weight_deviation = 0.15, slope_deviation = 0.5;
/// The relative spread of a small ensemble is noisy, and counts only within these.
constexpr float least_spread = 0.25F, most_spread = 4;
/// A system's timing goes astray as the lead grows, so its mean over nearby leads may do better than any one. These are
/// the half-widths tried, as shares of the lead. Each must cut the squared error by `least_gain` to be preferred.
constexpr std::array blurs{0.15, 0.3};
constexpr double least_gain = 0.003;

size_t leads_to_blur(size_t leads, double blur) {
  return leads + static_cast<size_t>(blur * static_cast<double>(leads));
}

/// Triangular means over the leads, for the first `leads` of them. A lead that has no value keeps none.
Matrix<float> blurred(const Matrix<float>& values, size_t leads, double blur) {
  Matrix<float> means(leads, values.columns(), missing_value);
  for (size_t lead = 0; lead < leads; ++lead) {
    const double reach = blur * static_cast<double>(lead);
    const auto steps = static_cast<size_t>(std::ceil(reach));
    for (size_t i = 0; i < values.columns(); ++i) {
      double sum = 0, total = 0;
      for (size_t other = lead - steps; other < std::min(lead + steps + 1, values.rows()); ++other) {
        if (std::isnan(values(other, i))) continue;
        const double share = 1 + reach - std::abs(static_cast<double>(other) - static_cast<double>(lead));
        sum += share * values(other, i);
        total += share;
      }
      if (!std::isnan(values(lead, i))) means(lead, i) = static_cast<float>(sum / total);
    }
  }
  return means;
}

size_t class_of(size_t age) { return std::min<size_t>(std::bit_width(age + 1) - 1, age_classes - 1); }

/// Sums of products of the sources' mean (g), the blend's anomaly (f) and the blend's error (e).
struct Products {
  double gg = 0, gf = 0, ff = 0, ge = 0, fe = 0, ee = 0;

  void add(const Products& other, double share) {
    *this = {gg + share * other.gg, gf + share * other.gf, ff + share * other.ff,
             ge + share * other.ge, fe + share * other.fe, ee + share * other.ee};
  }
};

struct Slope {
  double slope = 0, overlap = 0, remaining = 1;
};

/// Takes the products in each block of time, and the independent cases behind them all.
Slope slope_of(const std::vector<Products>& by_block, double cases) {
  Products all;
  for (const Products& block : by_block) all.add(block, 1);
  if (!(all.gg > 0 && all.ee > 0)) return {};
  // What the blend has foreseen already is no news. Where it says next to nothing, nothing is taken off.
  const double overlap = std::max(0.0, all.gf / (all.ff + all.gg / 100));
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
  // A slope does a little worse on new cases than on those that it was fitted to.
  const double left = (all.ee - 2 * slope * gain + slope * slope * news) / all.ee * (1 + 2 * belief / cases);
  return {slope, std::min(1.0, slope * overlap), std::sqrt(std::clamp(left, 1e-6, 1.0))};
}

}  // namespace

/// What the sources say at one issue.
struct Combination::Advice {
  /// For each source: its anomalies and its relative spread as lead x place, or empty.
  std::vector<Matrix<float>> anomalies, spreads;
  /// Of the newest start, and the first source that has it.
  size_t age = 0;
  std::optional<size_t> newest;
};

Combination Combination::of_sources(const Task& record, const TrainingPeriod& period, const Frame& frame,
                                    size_t leads) {
  Combination combination;
  for (const Guidance& guidance : record.guidance)
    combination.sources_.push_back({guidance.name, GuidanceClimate::fit(guidance, record, period, frame, leads)});
  return combination;
}

std::optional<GuidanceValues> Combination::values_of(size_t source, const Frame& frame, Case issue, size_t leads,
                                                     std::span<const size_t> places) const {
  const std::vector<Guidance>& all = issue.record->guidance;
  const auto found = std::ranges::find(all, sources_[source].name, &Guidance::name);
  if (found == all.end() || sources_[source].climate.starts() == 0) return std::nullopt;
  return guidance_at(*found, issue, leads, frame, places);
}

Combination::Advice Combination::advice_at(const Frame& frame, Case issue, size_t leads,
                                           std::span<const size_t> places) const {
  const Matrix<float> normal =
      frame.climate.climatology.ahead(issue.target().time, issue.row, leads_to_blur(leads, blur_));
  Advice advice{std::vector<Matrix<float>>(sources_.size()), std::vector<Matrix<float>>(sources_.size())};
  for (size_t source = 0; source < sources_.size(); ++source) {
    const std::optional<GuidanceValues> values = values_of(source, frame, issue, normal.rows(), places);
    if (!values) continue;
    const GuidanceClimate& climate = sources_[source].climate;
    Matrix<float> anomalies = values->mean, spreads = values->mean;
    for (size_t lead = 0; lead < normal.rows(); ++lead) {
      for (size_t i = 0; i < places.size(); ++i) {
        anomalies(lead, i) = climate.anomaly(*values, lead, i, places[i], normal(lead, places[i]));
        spreads(lead, i) = climate.relative_spread(*values, lead, i, places[i]);
      }
    }
    anomalies = blurred(anomalies, leads, blur_);
    if (!has_value(anomalies.flat())) continue;
    if (!advice.newest || values->age < advice.age)
      std::tie(advice.age, advice.newest) = std::pair(values->age, source);
    advice.anomalies[source] = std::move(anomalies);
    advice.spreads[source] = std::move(spreads);
  }
  return advice;
}

std::pair<float, float> Combination::mean_of(const Advice& advice, size_t lead, size_t column) const {
  double sum = 0, spread = 0, total = 0;
  for (size_t source = 0; source < sources_.size(); ++source) {
    if (advice.anomalies[source].empty() || std::isnan(advice.anomalies[source](lead, column))) continue;
    const double weight = sources_[source].weight;
    const float relative = advice.spreads[source](lead, column);
    sum += weight * advice.anomalies[source](lead, column);
    spread += std::isfinite(relative) ? weight * std::log(std::clamp(relative, least_spread, most_spread)) : 0;
    total += weight;
  }
  return {static_cast<float>(sum / total), static_cast<float>(spread / total)};
}

float Combination::change(const Advice& advice, size_t lead, size_t column, size_t place, float forecast) const {
  // The sources' anomalies are from the mean of their own years, and so is the blend's here.
  const float own = forecast - sources_[advice.newest.value_or(0)].climate.target_mean(place);
  return slopes_(class_of(advice.age), lead) * mean_of(advice, lead, column).first -
         overlaps_(class_of(advice.age), lead) * own;
}

Exhibit Combination::calibrate(const std::vector<PastForecast>& past, const Frame& frame,
                               std::span<const size_t> places) {
  const size_t leads = past.front().forecast.rows();
  Exhibit best = calibrate_at_blur(past, frame, places);
  for (const double blur : blurs) {
    if (leads_to_blur(leads, blur) == leads) continue;
    Combination trial = *this;
    trial.blur_ = blur;
    Exhibit own = trial.calibrate_at_blur(past, frame, places);
    if (trial.error_left() > (1 - least_gain) * error_left()) break;
    *this = std::move(trial);
    best = std::move(own);
  }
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
          const double g = mean_of(advice[own[k]], lead, i).first / sizes[i],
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
      std::vector<Products> pooled(time_blocks);
      for (size_t other = 0; other < leads; ++other) {
        const double share = 1 - std::abs(static_cast<double>(other) - static_cast<double>(lead)) / reach;
        for (size_t block = 0; share > 0 && block < time_blocks; ++block)
          pooled[block].add(by_lead[other][block], share);
      }
      const Slope fitted = slope_of(pooled, cases);
      slopes_(age, lead) = static_cast<float>(fitted.slope);
      overlaps_(age, lead) = static_cast<float>(fitted.overlap);
      remaining_(age, lead) = static_cast<float>(fitted.remaining);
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
        const float error =
            (past[t].observed(lead, i) - forecast - change(advice[t], lead, i, places[i], forecast)) / sizes[i];
        if (std::isnan(error)) continue;
        errors.push_back({{1, 0, 0, 0, mean_of(advice[t], lead, i).second}, error});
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
        const double left = error - change(advice[t], lead, column, places[column], forecast);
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

Matrix<float> Combination::apply(const Frame& frame, Case issue, Matrix<float>& anomalies) const {
  if (slopes_.empty()) return {};
  const Advice advice = advice_at(frame, issue, anomalies.rows(), spread_over(0, frame.places(), frame.places()));
  if (!advice.newest) return {};
  Matrix<float> factors(anomalies.rows(), anomalies.columns(), 1.0F);
  for (size_t lead = 0; lead < anomalies.rows(); ++lead) {
    for (size_t place = 0; place < anomalies.columns(); ++place) {
      const float added = change(advice, lead, place, place, anomalies(lead, place));
      if (std::isnan(added)) continue;
      anomalies(lead, place) += added;
      factors(lead, place) =
          remaining_(class_of(advice.age), lead) *
          static_cast<float>(std::exp(spread_constant_ + spread_exponent_ * mean_of(advice, lead, place).second));
    }
  }
  return factors;
}

Matrix<float> Combination::debiased(size_t source, const Frame& frame, Case issue, size_t leads, bool is_amount) const {
  const std::optional<GuidanceValues> values =
      values_of(source, frame, issue, leads, spread_over(0, frame.places(), frame.places()));
  if (!values) return {};
  Matrix<float> field = frame.climate.climatology.ahead(issue.target().time, issue.row, leads);
  for (size_t lead = 0; lead < leads; ++lead)
    for (size_t place = 0; place < frame.places(); ++place)
      field(lead, place) = sources_[source].climate.debiased(*values, lead, place, field(lead, place), is_amount);
  return has_value(field.flat()) ? frame.climate.climatology.on_locations(std::move(field), issue.target().space.size())
                                 : Matrix<float>();
}

Archive Combination::save() const {
  Archive archive;
  put_list(archive, "sources", sources_, [](const Adviser& source) {
    Archive own = source.climate.save();
    own.put("name", source.name);
    own.put("weight", source.weight);
    return own;
  });
  archive.put("slopes", slopes_);
  archive.put("overlaps", overlaps_);
  archive.put("remaining", remaining_);
  archive.put("blur", blur_);
  archive.put("spread_exponent", spread_exponent_);
  archive.put("spread_constant", spread_constant_);
  return archive;
}

Combination Combination::load(const Archive& archive) {
  Combination combination;
  combination.sources_ = load_list(archive, "sources", [](const Archive& own) {
    return Adviser{own.get<std::string>("name"), GuidanceClimate::load(own), own.get<double>("weight")};
  });
  combination.slopes_ = archive.get<Matrix<float>>("slopes");
  combination.overlaps_ = archive.get<Matrix<float>>("overlaps");
  combination.remaining_ = archive.get<Matrix<float>>("remaining");
  combination.blur_ = archive.get<double>("blur");
  require_intact(combination.blur_ >= 0 && combination.blur_ < 1);
  combination.spread_exponent_ = archive.get<double>("spread_exponent");
  combination.spread_constant_ = archive.get<double>("spread_constant");
  return combination;
}

}  // namespace eofcast
