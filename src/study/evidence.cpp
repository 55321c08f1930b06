#include "study/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

/// The errors of each case that are kept one by one, over leads and places, to learn their distribution from.
constexpr size_t sampled_values = 1200, least_sampled_places = 16;
/// Errors this many leads long overlap so far that a large field's sums lose little by taking every second case.
constexpr double overlapping_leads = 3;

void divide(ErrorProducts& products, double by) {
  for (double& value : products.flat()) value = by > 0 ? value / by : 0;
}

}  // namespace

/// One case's forecasts and observations, on the locations of the record.
struct Evidence::Errors {
  std::vector<View<const float>> parts;
  size_t forecasts = 0;
  Matrix<float> observed, weight;

  /// Nothing is taken from a correction, but it gets the same gaps.
  float at(size_t part, size_t lead, size_t location) const {
    return parts[part](lead, location) - (part < forecasts ? 1.0F : 0.0F) * observed(lead, location);
  }
};

double blended_error(const ErrorProducts& products, std::span<const double> weights) {
  double sum = 0;
  for (size_t a = 0; a < products.rows(); ++a)
    for (size_t b = 0; b < products.rows(); ++b) sum += weights[a] * products(a, b) * weights[b];
  return std::max(0.0, sum);
}

Evidence::Evidence(const Task& record, const std::vector<Learner>& parts, size_t leads, bool keep_fields)
    : parts_(parts.size()),
      forecasts_(std::ranges::count_if(parts, [](const Learner& part) { return !part.drift; })),
      leads_(leads),
      keep_fields_(keep_fields),
      counts_(leads, record.target.series.space.size()),
      sums_(leads, Matrix<float>(parts_ * (parts_ + 1) / 2, counts_.columns())) {}

void Evidence::add(const Frame& frame, Case issue, const History& history, const std::vector<Matrix<float>>& forecasts,
                   size_t known_rows) {
  const Series& series = issue.target();
  const Climatology& climatology = frame.climate.climatology;
  const auto located = [&](Matrix<float> values) {
    return climatology.on_locations(std::move(values), series.space.size());
  };
  Errors errors{.forecasts = forecasts_,
                .observed = located(climatology.ahead(series.time, issue.row, leads_)),
                .weight = located({1, frame.places(), {frame.weight.begin(), frame.weight.end()}})};
  for (size_t lead = 0; lead < leads_; ++lead) {
    const std::span<float> values = errors.observed.row(lead);
    const size_t row = issue.row + lead + 1;
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = row < known_rows ? series.values(row, i) - values[i] : missing_value;
  }
  std::vector<Matrix<float>> widened;
  for (size_t part = 0; frame.places() < series.space.size() && part < parts_; ++part)
    widened.push_back(located(forecasts[part]));
  for (const Matrix<float>& part : widened.empty() ? forecasts : widened) errors.parts.push_back(part);

  if (sampled_.empty()) {
    for (const size_t place : spread_over(0, frame.places(), std::max(least_sampled_places, sampled_values / leads_)))
      sampled_.push_back(climatology.locations()[place]);
  }
  const std::vector<Region>& indices = issue.record->indices;
  Entry entry{
      issue, std::vector<ErrorProducts>(leads_), {leads_ * parts_, indices.size()}, {leads_ * parts_, sampled_.size()}};
  const Matrix<float> volatility = located({1, frame.places(), history.volatility});
  for (const size_t location : sampled_) entry.volatility.push_back(volatility(0, location));
  // Steps of the golden ratio thin the cases evenly, and favour no season.
  const double turn = std::fmod(static_cast<double>(entries_.size()) * std::numbers::phi, 1);
  const bool thinned = !frame.is_small() && frame.has_steady_mean;
  parallel_blocks(leads_, frame.is_small() ? leads_ : 1, [&](size_t first, size_t count) {
    std::vector<float> field(indices.empty() ? 0 : series.space.size());
    for (size_t lead = first; lead < first + count; ++lead) {
      entry.products[lead] =
          accumulate(errors, lead, !thinned || turn * static_cast<double>(lead + 1) < overlapping_leads);
      for (size_t part = 0; part < parts_; ++part) {
        for (size_t i = 0; i < indices.size(); ++i) {
          for (const size_t location : indices[i].locations) field[location] = errors.at(part, lead, location);
          entry.index_errors(lead * parts_ + part, i) = region_mean(field, series.space, indices[i]);
        }
        for (size_t i = 0; i < sampled_.size(); ++i)
          entry.sampled_errors(lead * parts_ + part, i) = errors.at(part, lead, sampled_[i]);
      }
    }
  });
  if (keep_fields_ && !entry.products.back().empty()) keep_field(issue.row, errors);
  const auto later =
      std::ranges::upper_bound(entries_, issue.row, {}, [](const Entry& each) { return each.issue.row; });
  entries_.insert(later, std::move(entry));
}

ErrorProducts Evidence::accumulate(const Errors& errors, size_t lead, bool by_location) {
  // Every part's errors at this many locations fit the fastest cache together.
  constexpr size_t block = 512;
  const size_t locations = counts_.columns(), width = std::min(block, locations);
  Matrix<float> zeroed(parts_, width);
  std::vector<float> weight(width), weighted(width);
  ErrorProducts products(parts_, parts_);
  double area = 0;
  for (size_t first = 0; first < locations; first += block) {
    const size_t count = std::min(block, locations - first);
    const float* observed = &errors.observed(lead, first);
    for (size_t i = 0; i < count; ++i) {
      weight[i] = std::isnan(observed[i]) ? 0 : errors.weight(0, first + i);
      area += weight[i];
      if (by_location && !std::isnan(observed[i])) counts_(lead, first + i) += 1;
    }
    for (size_t a = 0, pair = 0; a < parts_; ++a) {
      const std::span<float> own = zeroed.row(a).first(count);
      const float *forecast = &errors.parts[a](lead, first), taken = a < forecasts_ ? 1 : 0;
      for (size_t i = 0; i < count; ++i) {
        const float error = forecast[i] - taken * observed[i];
        own[i] = std::isnan(error) ? 0 : error;
      }
      for (size_t i = 0; i < count; ++i) weighted[i] = own[i] * weight[i];
      for (size_t b = 0; b <= a; ++b, ++pair) {
        products(b, a) = products(a, b) += dot(std::span(weighted).first(count), zeroed.row(b));
        if (by_location) add_product(sums_[lead].row(pair).subspan(first, count), own, zeroed.row(b));
      }
    }
  }
  divide(products, area);
  return area > 0 ? products : ErrorProducts();
}

// Keeping the issues whose rows hash lowest is a fair sample at every point of the stream.
void Evidence::keep_field(size_t row, const Errors& errors) {
  constexpr size_t most_fields = 24;
  const std::uint64_t rank = Random(row).bits();
  if (fields_.size() < most_fields) {
    fields_.emplace_back();
    field_ranks_.push_back(~std::uint64_t{0});
  }
  const auto last = std::ranges::max_element(field_ranks_);
  if (rank > *last) return;
  *last = rank;
  Matrix<float>& field = fields_[last - field_ranks_.begin()];
  field = Matrix<float>(leads_ * parts_, counts_.columns());
  for (size_t r = 0; r < field.rows(); ++r)
    for (size_t location = 0; location < field.columns(); ++location)
      field(r, location) = errors.at(r % parts_, r / parts_, location);
}

void Evidence::add_products(size_t lead, size_t location, double weight, ErrorProducts& sums) const {
  for (size_t a = 0, pair = 0; a < parts_; ++a)
    for (size_t b = 0; b <= a; ++b, ++pair) sums(b, a) = sums(a, b) += weight * sums_[lead](pair, location);
}

ErrorProducts Evidence::domain_products(size_t lead) const {
  ErrorProducts mean(parts_, parts_);
  double count = 0;
  for (const Entry& entry : entries_) {
    const std::span<const double> products = entry.products[lead].flat();
    for (size_t i = 0; i < products.size(); ++i) mean.flat()[i] += products[i];
    count += products.empty() ? 0 : 1;
  }
  divide(mean, count);
  return mean;
}

ErrorProducts Evidence::index_products(size_t lead, size_t index) const {
  ErrorProducts mean(parts_, parts_);
  double count = 0;
  for (const Entry& entry : entries_) {
    const auto error = [&](size_t part) { return double{entry.index_errors(lead * parts_ + part, index)}; };
    if (std::isnan(error(0))) continue;
    for (size_t a = 0; a < parts_; ++a)
      for (size_t b = 0; b < parts_; ++b) mean(a, b) += error(a) * error(b);
    count += 1;
  }
  divide(mean, count);
  return mean;
}

double Evidence::independent_cases(size_t lead) const {
  const auto span = static_cast<double>(entries_.back().issue.row - entries_.front().issue.row + 1);
  return std::clamp(span / static_cast<double>(lead + 1), 1.0, static_cast<double>(entries_.size()));
}

SampledPlaces::SampledPlaces(const Evidence& evidence, const Frame& frame) {
  for (size_t column = 0; column < evidence.sampled_locations().size(); ++column) {
    for (const size_t place : frame.places_of({"", {evidence.sampled_locations()[column]}}).locations) {
      columns.push_back(column);
      places.push_back(place);
    }
  }
}

double blended(std::span<const double> weights, const Matrix<float>& errors, size_t lead, size_t column) {
  double sum = 0;
  for (size_t part = 0; part < weights.size(); ++part)
    sum += weights[part] * errors(lead * weights.size() + part, column);
  return sum;
}

}  // namespace eofcast
