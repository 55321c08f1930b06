#include "study/combination.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/archive_list.hpp"
#include "core/error.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

/// The relative spread of a small ensemble is noisy, and counts only within these.
constexpr float least_spread = 0.25F, most_spread = 4;
/// A start is no forecast if its typical anomaly, in standard deviations of the target, passes both this and twice any
/// in training. A single value may go `wild_factor` times as far.
constexpr float least_implausible = 4, wild_factor = 4;
/// One value at this many places is a failed job.
constexpr size_t places_for_constant = 8;

/// The median size of lead x place anomalies.
float typical_size(const Matrix<float>& anomalies, const Frame& frame, std::span<const size_t> places) {
  std::vector<float> sizes;
  for (size_t lead = 0; lead < anomalies.rows(); ++lead)
    for (size_t i = 0; i < places.size(); ++i)
      if (const float size = std::abs(anomalies(lead, i)) / std::sqrt(frame.climate.variance[places[i]]); size >= 0)
        sizes.push_back(size);
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

bool is_constant(const Matrix<float>& values) {
  float least = HUGE_VALF, most = -HUGE_VALF;
  for (const float value : values.flat())
    std::tie(least, most) = std::pair(std::min(least, value), std::max(most, value));
  return values.columns() >= places_for_constant && least == most;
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

}  // namespace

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

void Combination::learn_limits(const std::vector<PastForecast>& past, const Frame& frame,
                               std::span<const size_t> places) {
  // An archive may hold a few failed jobs itself.
  constexpr double most_constant = 0.05;
  const size_t leads = slopes_.columns();
  std::vector<float> limits(sources_.size(), least_implausible);
  std::vector<double> constant(sources_.size());
  for (const PastForecast& each : past) {
    const Advice advice = advice_at(frame, each.issue, leads, places);
    for (size_t source = 0; source < limits.size(); ++source) {
      limits[source] = std::max(limits[source], 2 * typical_size(advice.anomalies[source], frame, places));
      const std::optional<GuidanceValues> values = values_of(source, frame, each.issue, leads, places);
      if (values) constant[source] += (is_constant(values->mean) ? 1 : 0) - most_constant;
    }
  }
  for (size_t source = 0; source < limits.size(); ++source)
    std::tie(sources_[source].plausible, sources_[source].varies) = std::pair(limits[source], constant[source] < 0);
}

Combination::Advice Combination::advice_at(const Frame& frame, Case issue, size_t leads,
                                           std::span<const size_t> places) const {
  const auto reach = static_cast<size_t>(blur_ * static_cast<double>(leads));
  const Matrix<float> normal = frame.climate.climatology.ahead(issue.target().time, issue.row, leads + reach);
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
    const float limit = sources_[source].plausible;
    if ((sources_[source].varies && is_constant(values->mean)) || typical_size(anomalies, frame, places) > limit) {
      advice.implausible.push_back(source);
      continue;
    }
    for (size_t i = 0; i < anomalies.flat().size(); ++i)
      if (std::abs(anomalies.data()[i]) >
          wild_factor * limit * std::sqrt(frame.climate.variance[places[i % places.size()]]))
        anomalies.data()[i] = missing_value;
    if (!has_value(anomalies.flat())) continue;
    if (!advice.newest || values->age < advice.age)
      std::tie(advice.age, advice.newest) = std::pair(values->age, source);
    advice.anomalies[source] = std::move(anomalies);
    advice.spreads[source] = std::move(spreads);
  }
  return advice;
}

// The slopes suit the mean of all the sources. That of fewer is shrunk by how much less it follows the observations.
Combination::Consensus Combination::consensus_of(const Advice& advice, size_t lead, size_t column) const {
  const size_t count = sources_.size();
  const auto weight_here = [&](size_t source) {
    const Matrix<float>& own = advice.anomalies[source];
    return own.empty() || std::isnan(own(lead, column)) ? 0 : sources_[source].weight;
  };
  double sum = 0, spread = 0, total = 0;
  bool is_whole = true;
  for (size_t source = 0; source < count; ++source) {
    const double weight = weight_here(source);
    is_whole = is_whole && weight == sources_[source].weight;
    if (weight == 0) continue;
    const float relative = advice.spreads[source](lead, column);
    sum += weight * advice.anomalies[source](lead, column);
    spread += std::isfinite(relative) ? weight * std::log(std::clamp(relative, least_spread, most_spread)) : 0;
    total += weight;
  }
  Consensus consensus{static_cast<float>(sum / total), static_cast<float>(spread / total)};
  if (is_whole || total == 0) return consensus;
  // The covariance of a weighted sum of sources with the observations, and its variance.
  const auto moments = [&](const auto& weight_of) {
    double covariance = 0, variance = 0;
    for (size_t a = 0; a < count; ++a) {
      covariance += weight_of(a) * covariances_(a, count);
      for (size_t b = 0; b < count; ++b) variance += weight_of(a) * weight_of(b) * covariances_(a, b);
    }
    return std::pair(std::max(covariance, 0.0), variance);
  };
  const auto [covariance, variance] = moments([&](size_t source) { return weight_here(source) / total; });
  const auto [whole_covariance, whole_variance] = moments([&](size_t source) { return sources_[source].weight; });
  if (!(whole_covariance > 0 && variance > 0 && whole_variance > 0)) return consensus;
  const double shrinkage = covariance / variance * whole_variance / whole_covariance;
  consensus.mean *= static_cast<float>(std::min(1.0, shrinkage));
  consensus.share = std::min(1.0, shrinkage * covariance / whole_covariance);
  return consensus;
}

float Combination::change(const Advice& advice, const Consensus& consensus, size_t lead, size_t place,
                          float forecast) const {
  // The sources' anomalies are from the mean of their own years, and so is the blend's here.
  const float own = forecast - sources_[advice.newest.value_or(0)].climate.target_mean(place);
  return slopes_(class_of(advice.age), lead) * consensus.mean -
         overlaps_(class_of(advice.age), lead) * strength_of(consensus) * own;
}

float Combination::strength_of(const Consensus& consensus) const {
  return static_cast<float>(std::min(1.0, consensus.share / usual_share_));
}

Matrix<float> Combination::apply(const Frame& frame, Case issue, Matrix<float>& anomalies) const {
  if (slopes_.empty()) return {};
  const Advice advice = advice_at(frame, issue, anomalies.rows(), spread_over(0, frame.places(), frame.places()));
  if (!advice.newest) return {};
  Matrix<float> factors(anomalies.rows(), anomalies.columns(), 1.0F);
  for (size_t lead = 0; lead < anomalies.rows(); ++lead) {
    for (size_t place = 0; place < anomalies.columns(); ++place) {
      const Consensus consensus = consensus_of(advice, lead, place);
      const float added = change(advice, consensus, lead, place, anomalies(lead, place));
      if (std::isnan(added)) continue;
      anomalies(lead, place) += added;
      const double removed = strength_of(consensus) * (1 - std::pow(remaining_(class_of(advice.age), lead), 2));
      factors(lead, place) =
          static_cast<float>(std::sqrt(1 - removed) * std::exp(spread_constant_ + spread_exponent_ * consensus.spread));
    }
  }
  return factors;
}

std::vector<std::string> Combination::notes_at(const Frame& frame, Case issue, size_t leads) const {
  if (sources_.empty()) return {};
  const Advice advice = advice_at(frame, issue, leads, spread_over(0, frame.places(), frame.places()));
  std::vector<std::string> notes, absent;
  for (const size_t source : advice.implausible)
    notes.push_back(
        fmt::format("The newest start of the guidance {} is unlike any in training, as after a change of "
                    "units or a failed job, and was left out.",
                    sources_[source].name));
  for (size_t source = 0; source < sources_.size(); ++source)
    if (advice.anomalies[source].empty()) absent.push_back(sources_[source].name);
  if (absent.empty()) return notes;
  notes.push_back(
      fmt::format("The guidance {} has no usable start for the issue of {}, so the forecast {}.",
                  fmt::join(absent, ", "), format_instant(issue.init(), issue.target().time.calendar),
                  advice.newest ? "goes by the other sources" : "falls back on the record, with a wider interval"));
  return notes;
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
    own.put("plausible", double{source.plausible});
    own.put_flag("varies", source.varies);
    return own;
  });
  archive.put("slopes", slopes_);
  archive.put("overlaps", overlaps_);
  archive.put("remaining", remaining_);
  archive.put("covariances", covariances_);
  archive.put("usual_share", usual_share_);
  archive.put("blur", blur_);
  archive.put("spread_exponent", spread_exponent_);
  archive.put("spread_constant", spread_constant_);
  return archive;
}

Combination Combination::load(const Archive& archive) {
  Combination combination;
  combination.sources_ = load_list(archive, "sources", [](const Archive& own) {
    return Adviser{own.get<std::string>("name"), GuidanceClimate::load(own), own.get<double>("weight"),
                   static_cast<float>(own.get<double>("plausible")), own.flag("varies")};
  });
  combination.slopes_ = archive.get<Matrix<float>>("slopes");
  combination.overlaps_ = archive.get<Matrix<float>>("overlaps");
  combination.remaining_ = archive.get<Matrix<float>>("remaining");
  combination.covariances_ = archive.get<Matrix<double>>("covariances");
  combination.usual_share_ = archive.get<double>("usual_share");
  combination.blur_ = archive.get<double>("blur");
  require_intact(combination.blur_ >= 0 && combination.blur_ < 1);
  combination.spread_exponent_ = archive.get<double>("spread_exponent");
  combination.spread_constant_ = archive.get<double>("spread_constant");
  return combination;
}

}  // namespace eofcast
