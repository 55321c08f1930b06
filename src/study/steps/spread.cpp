#include "study/steps/spread.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/archive_list.hpp"
#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

/// Squared errors at some places, at one lead.
struct Tallies {
  std::vector<double> squares, counts;
  /// How the error should vary from place to place, judged by the whole training period.
  std::vector<double> pattern;

  explicit Tallies(size_t places) : squares(places), counts(places), pattern(places) {}

  /// Each place's own mean square, moved by `shrinkage` toward the pattern, and further where it has few errors.
  std::vector<double> variances(double shrinkage) const {
    double observed = 0, expected = 0;
    for (size_t i = 0; i < counts.size(); ++i) {
      if (!(pattern[i] > 0)) continue;
      // In units of the pattern, so that stations in different units can be pooled.
      observed += std::min(squares[i] / pattern[i], 100 * counts[i]);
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
  return climate.variance[place] * climate.forgotten(place, lead + 1);
}

double blended(std::span<const double> weights, const Matrix<float>& errors, size_t lead, size_t column) {
  double sum = 0;
  for (size_t part = 0; part < weights.size(); ++part)
    sum += weights[part] * errors(lead * weights.size() + part, column);
  return sum;
}

/// The blend's errors at the sampled places and one lead, split into the earlier and the later issues. Sizing each
/// half by the other shows how a size learnt in one period holds in another.
class Halves {
 public:
  /// Each error is divided by its season's factor, of which there is a lead x place matrix for each issue.
  Halves(const Evidence& evidence, const Blend& blend, const Frame& frame, const std::vector<size_t>& places,
         const std::vector<Matrix<float>>& seasons, size_t lead) {
    errors_ = Matrix<float>(evidence.issues().size(), places.size());
    tallies_.assign(2, Tallies(places.size()));
    for (size_t i = 0; i < places.size(); ++i) {
      const std::vector<double> weights = blend.weights_at(lead, places[i]);
      tallies_[0].pattern[i] = tallies_[1].pattern[i] = expected_variance(frame.climate, places[i], lead);
      for (size_t issue = 0; issue < errors_.rows(); ++issue) {
        const double error =
            blended(weights, evidence.issues()[issue].sampled_errors, lead, i) / seasons[issue](lead, i);
        errors_(issue, i) = static_cast<float>(-error);
        if (std::isnan(error)) continue;
        tallies_[half_of(issue)].squares[i] += error * error;
        tallies_[half_of(issue)].counts[i] += 1;
      }
    }
  }

  /// The negative log likelihood of each half under the other's variances.
  double surprise(double shrinkage) const {
    double sum = 0;
    for (size_t half = 0; half < 2; ++half) {
      const std::vector<double> variances = tallies_[1 - half].variances(shrinkage);
      const Tallies& own = tallies_[half];
      for (size_t i = 0; i < variances.size(); ++i) {
        if (variances[i] > 0)
          sum += own.counts[i] * std::log(variances[i]) + std::min(own.squares[i] / variances[i], 25 * own.counts[i]);
      }
    }
    return sum;
  }

  std::vector<float> standardised(double shrinkage) const {
    const std::array variances{tallies_[1].variances(shrinkage), tallies_[0].variances(shrinkage)};
    std::vector<float> result;
    for (size_t issue = 0; issue < errors_.rows(); ++issue) {
      for (size_t i = 0; i < errors_.columns(); ++i) {
        const double error = errors_(issue, i) / std::sqrt(variances[half_of(issue)][i]);
        if (std::isfinite(error)) result.push_back(static_cast<float>(std::clamp(error, -8.0, 8.0)));
      }
    }
    return result;
  }

  size_t places() const { return errors_.columns(); }

 private:
  size_t half_of(size_t issue) const { return 2 * issue / errors_.rows(); }

  Matrix<float> errors_;
  std::vector<Tallies> tallies_;
};

double choose_shrinkage(const std::vector<Halves>& by_lead) {
  constexpr std::array candidates{0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9};
  return *std::ranges::min_element(candidates, {}, [&](double shrinkage) {
    double sum = 0;
    for (const Halves& halves : by_lead) sum += halves.surprise(shrinkage);
    return sum;
  });
}

void fit_sizes(const Evidence& evidence, const Blend& blend, const Frame& frame, size_t lead, double shrinkage,
               std::span<float> sizes) {
  Tallies tallies(frame.places());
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
    sizes[place] = std::max(static_cast<float>(std::sqrt(variances[place])), rounding);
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

Spread Spread::fit(const Evidence& evidence, const Blend& blend, const Frame& frame, const Past& training,
                   const std::vector<Region>& indices) {
  SeasonalVariance season = SeasonalVariance::fit(training, frame.climate);
  const std::vector<size_t> sampled = frame.places_of({"", evidence.sampled_locations()}).locations;
  std::vector<Matrix<float>> seasons;
  for (const Evidence::Issue& issue : evidence.issues())
    seasons.push_back(season.ahead(frame.climate, training.time(), issue.row, evidence.leads(), sampled));
  std::vector<Halves> by_lead;
  for (size_t lead = 0; lead < evidence.leads(); ++lead)
    by_lead.emplace_back(evidence, blend, frame, sampled, seasons, lead);
  const double shrinkage = choose_shrinkage(by_lead);

  Spread spread{.size = {evidence.leads(), frame.places()},
                .index_size = {evidence.leads(), indices.size()},
                .fields = blend_fields(evidence, blend, frame),
                .season = std::move(season)};
  parallel_for(evidence.leads(),
               [&](size_t lead) { fit_sizes(evidence, blend, frame, lead, shrinkage, spread.size.row(lead)); });
  for (size_t lead = 0; lead < evidence.leads(); ++lead) {
    // Neighbouring places err together: count a few of them as one.
    const double places = std::max(1.0, static_cast<double>(by_lead[lead].places()) / 4);
    spread.shapes.push_back(
        ErrorShape::fit(by_lead[lead].standardised(shrinkage), evidence.independent_cases(lead) * places));
    for (size_t index = 0; index < indices.size(); ++index) {
      const std::vector<double> weights = blend.weights_in(lead, frame, frame.places_of(indices[index]));
      // The widening is that of Student's t, to first order.
      const double variance =
          blended_error(evidence.index_products(lead, index), weights) * (1 + 2 / evidence.independent_cases(lead));
      spread.index_size(lead, index) = static_cast<float>(std::sqrt(variance));
    }
  }
  return spread;
}

Matrix<float> Spread::size_at(const Frame& frame, const TimeAxis& time, size_t row) const {
  std::vector<size_t> places(frame.places());
  std::iota(places.begin(), places.end(), 0);
  Matrix<float> sizes = season.ahead(frame.climate, time, row, size.rows(), places);
  std::ranges::transform(sizes.flat(), size.flat(), sizes.data(), std::multiplies());
  return sizes;
}

Matrix<float> Spread::index_size_at(const Frame& frame, const TimeAxis& time, size_t row,
                                    const std::vector<Region>& indices) const {
  Matrix<float> sizes = index_size;
  for (size_t index = 0; index < sizes.columns(); ++index) {
    const std::vector<size_t> places = frame.places_of(indices[index]).locations;
    const Matrix<float> factors = season.ahead(frame.climate, time, row, sizes.rows(), places);
    for (size_t lead = 0; !places.empty() && lead < sizes.rows(); ++lead)
      sizes(lead, index) *= std::sqrt(dot(factors.row(lead), factors.row(lead)) / static_cast<float>(places.size()));
  }
  return sizes;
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
  archive.put("fields", fields);
  archive.put_child("season", season.save());
  put_list(archive, "shapes", shapes, &ErrorShape::save);
  return archive;
}

Spread Spread::load(const Archive& archive) {
  return {archive.get<Matrix<float>>("size"), archive.get<Matrix<float>>("index_size"),
          load_list(archive, "shapes", ErrorShape::load), archive.get<Matrix<float>>("fields"),
          SeasonalVariance::load(archive.child("season"))};
}

}  // namespace eofcast
