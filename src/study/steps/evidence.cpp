#include "study/steps/evidence.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

void divide(ErrorProducts& products, double by) {
  for (double& value : products.flat()) value = by > 0 ? value / by : 0;
}

}  // namespace

double blended_error(const ErrorProducts& products, std::span<const double> weights) {
  double sum = 0;
  for (size_t a = 0; a < products.rows(); ++a)
    for (size_t b = 0; b < products.rows(); ++b) sum += weights[a] * products(a, b) * weights[b];
  return std::max(0.0, sum);
}

Evidence::Evidence(const Task& task, const std::vector<Learner>& parts, size_t leads, bool keep_fields)
    : task_(&task),
      parts_(parts.size()),
      forecasts_(std::ranges::count_if(parts, [](const Learner& part) { return !part.drift; })),
      leads_(leads),
      keep_fields_(keep_fields),
      counts_(leads, task.target.series.space.size()),
      sums_(leads, Matrix<float>(parts_ * (parts_ + 1) / 2, counts_.columns())) {}

void Evidence::add(const Frame& frame, size_t row, std::vector<Matrix<float>> forecasts,
                   const Matrix<float>& observed) {
  std::vector<Matrix<float>>& errors = forecasts;
  // Nothing is taken from a correction, but it gets the same gaps.
  for (size_t part = 0; part < parts_; ++part)
    add_scaled(errors[part].flat(), part < forecasts_ ? -1 : 0, observed.flat());
  const std::vector<size_t>& locations = frame.climate.climatology.locations();
  if (sampled_.empty()) {
    for (const size_t place : spread_over(0, frame.places(), std::max<size_t>(16, 1200 / leads_)))
      sampled_.push_back(locations[place]);
  }
  const Region sampled = frame.places_of({"", sampled_});
  std::vector<Region> indices;
  for (const Region& index : task_->indices) indices.push_back(frame.places_of(index));

  Issue issue{
      row, std::vector<ErrorProducts>(leads_), {leads_ * parts_, indices.size()}, {leads_ * parts_, sampled_.size()}};
  parallel_blocks(leads_, frame.is_small() ? leads_ : 1, [&](size_t first, size_t count) {
    for (size_t lead = first; lead < first + count; ++lead) {
      issue.products[lead] = accumulate(frame, lead, errors);
      for (size_t part = 0; part < parts_; ++part) {
        const std::span<const float> field = errors[part].row(lead);
        for (size_t i = 0; i < indices.size(); ++i)
          issue.index_errors(lead * parts_ + part, i) = region_mean(field, frame.space, indices[i]);
        for (size_t i = 0; i < sampled_.size(); ++i)
          issue.sampled_errors(lead * parts_ + part, i) = field[sampled.locations[i]];
      }
    }
  });
  if (keep_fields_ && !issue.products.back().empty()) keep_field(frame, row, errors);
  issues_.push_back(std::move(issue));
}

ErrorProducts Evidence::accumulate(const Frame& frame, size_t lead, const std::vector<Matrix<float>>& errors) {
  const std::vector<size_t>& locations = frame.climate.climatology.locations();
  Matrix<float> zeroed(parts_, frame.places());
  std::vector<float> weight(frame.weight.begin(), frame.weight.end()), product(frame.places());
  double area = 0;
  for (size_t place = 0; place < frame.places(); ++place) {
    if (std::isnan(errors[0](lead, place))) continue;
    for (size_t part = 0; part < parts_; ++part) zeroed(part, place) = errors[part](lead, place);
    counts_(lead, locations[place]) += 1;
    area += weight[place];
  }
  if (area == 0) return {};
  ErrorProducts products(parts_, parts_);
  for (size_t a = 0, pair = 0; a < parts_; ++a) {
    for (size_t b = 0; b <= a; ++b, ++pair) {
      const float *one = zeroed.row(a).data(), *other = zeroed.row(b).data();
      for (size_t place = 0; place < product.size(); ++place) product[place] = one[place] * other[place];
      const std::span<float> sums = sums_[lead].row(pair);
      for (size_t place = 0; place < product.size(); ++place) sums[locations[place]] += product[place];
      products(a, b) = products(b, a) = dot(product, weight) / area;
    }
  }
  return products;
}

// Keeping the issues whose rows hash lowest is a fair sample at every point of the stream.
void Evidence::keep_field(const Frame& frame, size_t row, const std::vector<Matrix<float>>& errors) {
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
  field = Matrix<float>(leads_ * parts_, counts_.columns(), missing_value);
  for (size_t r = 0; r < field.rows(); ++r)
    for (size_t place = 0; place < frame.places(); ++place)
      field(r, frame.climate.climatology.locations()[place]) = errors[r % parts_](r / parts_, place);
}

void Evidence::add_products(size_t lead, size_t location, double weight, ErrorProducts& sums) const {
  for (size_t a = 0, pair = 0; a < parts_; ++a)
    for (size_t b = 0; b <= a; ++b, ++pair) sums(b, a) = sums(a, b) += weight * sums_[lead](pair, location);
}

ErrorProducts Evidence::domain_products(size_t lead) const {
  ErrorProducts mean(parts_, parts_);
  double count = 0;
  for (const Issue& issue : issues_) {
    const std::span<const double> products = issue.products[lead].flat();
    for (size_t i = 0; i < products.size(); ++i) mean.flat()[i] += products[i];
    count += products.empty() ? 0 : 1;
  }
  divide(mean, count);
  return mean;
}

ErrorProducts Evidence::index_products(size_t lead, size_t index) const {
  ErrorProducts mean(parts_, parts_);
  double count = 0;
  for (const Issue& issue : issues_) {
    const auto error = [&](size_t part) { return double{issue.index_errors(lead * parts_ + part, index)}; };
    if (std::isnan(error(0))) continue;
    for (size_t a = 0; a < parts_; ++a)
      for (size_t b = 0; b < parts_; ++b) mean(a, b) += error(a) * error(b);
    count += 1;
  }
  divide(mean, count);
  return mean;
}

double Evidence::independent_cases(size_t lead) const {
  const auto span = static_cast<double>(issues_.back().row - issues_.front().row + 1);
  return std::clamp(span / static_cast<double>(lead + 1), 1.0, static_cast<double>(issues_.size()));
}

}  // namespace eofcast
