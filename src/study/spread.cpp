#include "study/spread.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/archive_list.hpp"
#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "study/error_state.hpp"

namespace eofcast {
namespace {

/// With no more independent errors than this, their shape is taken to be normal. With twice as many, their own counts
/// half.
constexpr double cases_for_shape = 30;
/// Neighbouring places err together, so this many count as one.
constexpr double places_as_one = 4;
/// In standard deviations. No single error has more say than this in a shape or a likelihood.
constexpr double wildest_error = 8;
/// How far to move each place's own error toward the pattern of all; the held-out errors choose among these.
constexpr std::array shrinkages{0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9};

/// Squared errors at some places, at one lead.
struct ErrorSums {
  std::vector<double> squares, counts;
  /// How the error should vary from place to place, judged by the whole training period.
  std::vector<double> pattern;

  explicit ErrorSums(size_t places) : squares(places), counts(places), pattern(places) {}

  /// Each place's own mean square, moved by `shrinkage` toward the pattern, and further where it has few errors.
  std::vector<double> variances(double shrinkage) const {
    double observed = 0, expected = 0;
    for (size_t i = 0; i < counts.size(); ++i) {
      if (!(pattern[i] > 0)) continue;
      // In units of the pattern, so that stations in different units can be pooled.
      observed += std::min(squares[i] / pattern[i], wildest_error * wildest_error * counts[i]);
      expected += counts[i];
    }
    const double factor = expected > 0 ? observed / expected : 1,
                 prior = shrinkage * std::max(1.0, std::ranges::max(counts));
    std::vector<double> result(counts.size());
    for (size_t i = 0; i < counts.size(); ++i)
      result[i] = ((1 - shrinkage) * squares[i] + prior * factor * pattern[i]) / ((1 - shrinkage) * counts[i] + prior);
    return result;
  }
};

/// The error variance of a first-order autoregression with the place's variance and persistence.
double expected_variance(const Climate& climate, size_t place, size_t lead) {
  return climate.varies(place) ? climate.variance[place] * climate.forgotten(place, lead + 1) : 0;
}

/// The blend's errors at the sampled places and one lead, split into the earlier and the later cases. Sizing each
/// half by the other shows how a size learnt in one period holds in another.
class Halves {
 public:
  Halves(const Evidence& evidence, const Blend& blend, const Frame& frame, const SampledPlaces& sampled, size_t lead)
      : errors_(evidence.entries().size(), sampled.places.size()), sums_(2, ErrorSums(sampled.places.size())) {
    for (size_t i = 0; i < sampled.places.size(); ++i) {
      const std::vector<double> weights = blend.weights_at(lead, sampled.places[i]);
      sums_[0].pattern[i] = sums_[1].pattern[i] = expected_variance(frame.climate, sampled.places[i], lead);
      for (size_t entry = 0; entry < errors_.rows(); ++entry) {
        const double error = -blended(weights, evidence.entries()[entry].sampled_errors, lead, sampled.columns[i]);
        errors_(entry, i) = sums_[0].pattern[i] > 0 ? static_cast<float>(error) : missing_value;
        if (std::isnan(errors_(entry, i))) continue;
        sums_[half_of(entry)].squares[i] += error * error;
        sums_[half_of(entry)].counts[i] += 1;
      }
    }
  }

  /// The negative log likelihood of each half under the other's variances.
  double surprise(double shrinkage) const {
    double sum = 0;
    for (size_t half = 0; half < 2; ++half) {
      const std::vector<double> variances = sums_[1 - half].variances(shrinkage);
      const ErrorSums& own = sums_[half];
      for (size_t i = 0; i < variances.size(); ++i) {
        if (variances[i] > 0)
          sum += own.counts[i] * std::log(variances[i]) +
                 std::min(own.squares[i] / variances[i], wildest_error * wildest_error * own.counts[i]);
      }
    }
    return sum;
  }

  /// Calls `use(entry, sampled place, error, the other half's size)` on each error that was verified.
  template <class Use>
  void for_each(double shrinkage, const Use& use) const {
    const std::array variances{sums_[1].variances(shrinkage), sums_[0].variances(shrinkage)};
    for (size_t entry = 0; entry < errors_.rows(); ++entry) {
      for (size_t i = 0; i < errors_.columns(); ++i) {
        const auto size = static_cast<float>(std::sqrt(variances[half_of(entry)][i]));
        if (std::isfinite(errors_(entry, i) / size)) use(entry, i, errors_(entry, i), size);
      }
    }
  }

 private:
  size_t half_of(size_t entry) const { return 2 * entry / errors_.rows(); }

  Matrix<float> errors_;
  std::vector<ErrorSums> sums_;
};

double choose_shrinkage(const std::vector<Halves>& by_lead) {
  return *std::ranges::min_element(shrinkages, {}, [&](double shrinkage) {
    double sum = 0;
    for (const Halves& halves : by_lead) sum += halves.surprise(shrinkage);
    return sum;
  });
}

/// What was known of the sampled places at one case, as lead x sampled place.
struct Circumstances {
  Matrix<float> season, widening, normal;
};

Circumstances circumstances_of(Case issue, size_t leads, const Frame& frame, const SeasonalVariance& season,
                               const SampledPlaces& sampled, bool with_normal) {
  const std::vector<size_t>& places = sampled.places;
  const TimeAxis& time = issue.target().time;
  const Climatology& climatology = frame.climate.climatology;
  Circumstances result{season.ahead(frame.climate, time, issue.row, leads, places),
                       {leads, places.size(), 1.0F},
                       {with_normal ? leads : 0, places.size()}};
  for (size_t i = 0; i < places.size(); ++i) {
    const std::vector<float> factors = widening_by_gaps(frame.climate, issue, places[i], leads);
    for (size_t lead = 0; lead < factors.size(); ++lead) result.widening(lead, i) = factors[lead];
  }
  for (size_t lead = 0; lead < result.normal.rows(); ++lead) {
    const std::vector<float> terms = climatology.terms(time, issue.row, lead + 1);
    for (size_t i = 0; i < places.size(); ++i)
      climatology.add(terms, places[i], 1, result.normal.row(lead).subspan(i, 1));
  }
  return result;
}

/// A variance that comes from few cases is itself in doubt, which widens the 80% interval as Student's t does.
double student_widening(double cases) { return student_quantile(std::max(cases, 2.0), 0.9) / normal_quantile(0.9); }

void fit_sizes(const Evidence& evidence, const Blend& blend, const Frame& frame, size_t lead, double shrinkage,
               double calibration, std::span<float> sizes) {
  ErrorSums tallies(frame.places());
  ErrorProducts sums(evidence.parts(), evidence.parts());
  for (size_t place = 0; place < frame.places(); ++place) {
    const size_t location = frame.climate.climatology.locations()[place];
    std::ranges::fill(sums.flat(), 0);
    evidence.add_products(lead, location, 1, sums);
    tallies.squares[place] = blended_error(sums, blend.weights_at(lead, place));
    tallies.counts[place] = evidence.count(lead, location);
    tallies.pattern[place] = expected_variance(frame.climate, place, lead);
  }
  const std::vector<double> variances = tallies.variances(shrinkage);
  for (size_t place = 0; place < sizes.size(); ++place) {
    // A value that never changes, as under sea ice, must not fall outside its interval by rounding.
    const float rounding = 1e-6F * std::abs(frame.climate.climatology.mean()[place]);
    sizes[place] = std::max(static_cast<float>(calibration * std::sqrt(variances[place])), rounding);
  }
}

Matrix<float> blend_fields(const Evidence& evidence, const Blend& blend, const Frame& frame) {
  Matrix<float> fields(evidence.fields().size(), evidence.fields().empty() ? 0 : evidence.leads() * frame.places());
  for (size_t column = 0; column < fields.columns(); ++column) {
    const size_t lead = column / frame.places(), place = column % frame.places();
    const std::vector<double> weights = blend.weights_at(lead, place);
    for (size_t i = 0; i < fields.rows(); ++i) {
      const double error = blended(weights, evidence.fields()[i], lead, frame.climate.climatology.locations()[place]);
      fields(i, column) = std::isnan(error) ? 0 : static_cast<float>(-error);
    }
  }
  return fields;
}

}  // namespace

Spread Spread::fit(const Evidence& evidence, const Blend& blend, const Frame& frame, const Bounds& bounds,
                   const Past& training) {
  const size_t leads = evidence.leads();
  const std::vector<Evidence::Entry>& entries = evidence.entries();
  const std::vector<Region>& indices = entries.front().issue.record->indices;
  Spread spread{{leads, frame.places()},
                {leads, indices.size()},
                {leads, frame.places()},
                {leads, state_terms},
                std::vector<ErrorShape>(leads),
                blend_fields(evidence, blend, frame),
                SeasonalVariance::fit(training, frame.climate)};
  const SampledPlaces sampled(evidence, frame);
  std::vector<Circumstances> known(entries.size());
  parallel_for(entries.size(), [&](size_t i) {
    known[i] = circumstances_of(entries[i].issue, leads, frame, spread.season, sampled, bounds.is_amount);
  });
  std::vector<Halves> by_lead;
  for (size_t lead = 0; lead < leads; ++lead) by_lead.emplace_back(evidence, blend, frame, sampled, lead);
  const double shrinkage = choose_shrinkage(by_lead);

  parallel_for(leads, [&](size_t lead) {
    std::vector<StatedError> errors;
    by_lead[lead].for_each(shrinkage, [&](size_t entry, size_t i, float error, float size) {
      ErrorState state{1, season_state(known[entry].season(lead, i)), 0, 0,
                       spell_state(entries[entry].volatility[sampled.columns[i]])};
      if (const size_t place = sampled.places[i]; bounds.is_amount_at(place)) {
        const float observed =
            entries[entry].issue.outcome(lead + 1)(lead, frame.climate.climatology.locations()[place]);
        set_amount_state(observed - error, known[entry].normal(lead, i), frame.climate.climatology.mean()[place],
                         state);
      }
      errors.push_back({state, error / (size * known[entry].widening(lead, i))});
    });
    const double times = evidence.independent_cases(lead);
    const double cases = times * std::max(1.0, static_cast<double>(sampled.places.size()) / places_as_one);
    const ErrorState exponents = fit_exponents(errors, cases, bounds.is_amount);
    std::ranges::copy(exponents, spread.exponents.row(lead).begin());

    std::vector<float> standardised;
    double squares = 0;
    for (const auto& [state, error] : errors) {
      standardised.push_back(static_cast<float>(
          std::clamp<double>(error / scale_factor(exponents, state), -wildest_error, wildest_error)));
      squares += standardised.back() * standardised.back() / static_cast<double>(errors.size());
    }
    const double own = squares > 0 ? std::max(0.0, 1 - cases_for_shape / cases) : 0;
    const double calibration = std::pow(squares, own / 2) * std::pow(student_widening(times), 1 - own);
    spread.shapes[lead] = ErrorShape::fit(std::move(standardised), own);
    fit_sizes(evidence, blend, frame, lead, shrinkage, calibration, spread.size.row(lead));
    for (size_t place = 0; place < frame.places(); ++place)
      if (frame.climate.varies(place))
        spread.unexplained(lead, place) =
            std::min(1.0F, spread.size(lead, place) * spread.size(lead, place) / frame.climate.variance[place]);
    for (size_t index = 0; index < indices.size(); ++index) {
      const std::vector<double> weights = blend.weights_in(lead, frame, frame.places_of(indices[index]));
      spread.index_size(lead, index) = static_cast<float>(
          student_widening(times) * std::sqrt(blended_error(evidence.index_products(lead, index), weights)));
    }
  });
  return spread;
}

Spread::Factors Spread::factors(const Frame& frame, const Bounds& bounds, Case issue, const History& history,
                                const Matrix<float>& normal, const Matrix<float>& mean) const {
  const Climate& climate = frame.climate;
  const size_t leads = size.rows();
  std::vector<size_t> places(frame.places());
  std::iota(places.begin(), places.end(), 0);
  Factors result{{leads, places.size()}, season.ahead(climate, issue.target().time, issue.row, leads, places)};
  std::vector<float> spells(places.size());
  std::ranges::transform(history.volatility, spells.begin(), spell_state);
  parallel_blocks(leads, frame.is_small() ? leads : 1, [&](size_t first, size_t count) {
    for (size_t lead = first; lead < first + count; ++lead) {
      ErrorState own{};
      std::ranges::copy(exponents.row(lead), own.begin());
      for (const size_t place : places) {
        ErrorState state{1, season_state(result.normal(lead, place)), 0, 0, spells[place]};
        if (bounds.is_amount_at(place))
          set_amount_state(mean(lead, place), normal(lead, place), climate.climatology.mean()[place], state);
        result.forecast(lead, place) = scale_factor(own, state);
        state[level_term] = state[spell_term] = 0;
        result.normal(lead, place) = scale_factor(own, state);
      }
    }
  });
  for (const size_t place : places) {
    const std::vector<float> widening = widening_by_gaps(climate, issue, place, leads);
    for (size_t lead = 0; lead < widening.size(); ++lead) result.forecast(lead, place) *= widening[lead];
    // As a late predictor is forgotten, the error grows toward that of the place's own persistence.
    for (size_t lead = 0; lead < history.staleness.size() && history.staleness.back() > 0; ++lead) {
      const double loss = expected_variance(climate, place, lead) / std::pow(size(lead, place), 2) - 1;
      if (loss > 0) result.forecast(lead, place) *= static_cast<float>(std::sqrt(1 + history.staleness[lead] * loss));
    }
  }
  return result;
}

Matrix<float> Spread::perturbations(size_t members, Random random) const {
  Matrix<float> mixture(members, fields.rows()), result(members, size.flat().size());
  for (float& share : mixture.flat()) share = static_cast<float>(random.normal());
  if (!fields.empty()) linalg::multiply_into(result.view(), mixture, fields);
  std::vector<float> lone(members);
  for (float& value : lone) value = static_cast<float>(random.normal());
  for (size_t column = 0; column < result.columns(); ++column) {
    double sum = 0, squares = 0;
    // A place that none of the kept errors covers still gets its spread.
    const bool covered = result(0, column) != 0;
    for (size_t member = 0; member < members; ++member) {
      if (!covered) result(member, column) = lone[member];
      sum += result(member, column);
      squares += double{result(member, column)} * result(member, column);
    }
    const double mean = sum / static_cast<double>(members), deviations = squares - sum * mean;
    const double gain = members > 1 && deviations > 0 ? std::sqrt(static_cast<double>(members - 1) / deviations) : 0;
    for (size_t member = 0; member < members; ++member)
      result(member, column) = static_cast<float>((result(member, column) - mean) * gain);
  }
  return result;
}

Archive Spread::save() const {
  Archive archive;
  archive.put("size", size);
  archive.put("index_size", index_size);
  archive.put("unexplained", unexplained);
  archive.put("exponents", exponents);
  archive.put("fields", fields);
  archive.put_child("season", season.save());
  put_list(archive, "shapes", shapes, &ErrorShape::save);
  return archive;
}

Spread Spread::load(const Archive& archive) {
  const auto matrix = [&](const char* name) { return archive.get<Matrix<float>>(name); };
  Spread spread{matrix("size"),
                matrix("index_size"),
                matrix("unexplained"),
                matrix("exponents"),
                load_list(archive, "shapes", ErrorShape::load),
                matrix("fields"),
                SeasonalVariance::load(archive.child("season"))};
  const size_t leads = spread.size.rows();
  require_intact(spread.shapes.size() == leads && spread.exponents.rows() == leads &&
                 spread.exponents.columns() == state_terms);
  return spread;
}

}  // namespace eofcast
