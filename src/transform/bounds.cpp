#include "transform/bounds.hpp"

#include <limits>
#include <string_view>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"

namespace eofcast {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
/// The slack of a bound, as a share of the range of the values.
constexpr float packing_error = 1e-3F;
/// Values pile up at an extreme if it holds this many, this share of all, and more than the value next to it does.
constexpr double least_pile = 5, least_pile_share = 0.02;
/// Anomalies under this share of the mean are too small for a bound at zero to skew them.
constexpr double least_variation = 0.2;
/// Sea water freezes at about -1.9 degrees Celsius, and analyses go a little lower.
constexpr float coldest_sea = -2, zero_celsius = 273.15F;
/// More rows than this tell nothing new about piles or skewness.
constexpr size_t most_rows = 2000;

/// The two least values met so far, and how often.
struct Extreme {
  float value = infinity, next = infinity;
  double count = 0, next_count = 0;

  void add(float other, double times = 1) {
    if (!(other <= next)) return;
    if (other < value) {
      *this = {other, value, times, count};
    } else if (other == value) {
      count += times;
    } else {
      next_count = times + (other == next ? next_count : 0);
      next = other;
    }
  }
  void add(const Extreme& other) {
    add(other.value, other.count);
    add(other.next, other.next_count);
  }
  bool is_pile(double all) const {
    return std::isfinite(next) && count >= std::max(least_pile, least_pile_share * all) && count > next_count;
  }
};

/// The values of one place, or of a whole grid.
struct PlaceCensus {
  /// `top` is of the negated values.
  Extreme bottom, top;
  double count = 0, zeros = 0, squares = 0, cubes = 0;
};

std::vector<PlaceCensus> take_census(const Past& training, const Climatology& climatology) {
  std::vector<PlaceCensus> places(climatology.size());
  const std::vector<size_t> rows = spread_over(0, training.rows(), most_rows);
  parallel_blocks(places.size(), location_block, [&](size_t first, size_t count) {
    for (size_t row = 0, next = 0; row < training.rows(); ++row) {
      const bool sampled = next < rows.size() && rows[next] == row;
      next += sampled ? 1 : 0;
      for (size_t place = first; place < first + count; ++place) {
        const float value = training.values()(row, climatology.locations()[place]);
        PlaceCensus& census = places[place];
        census.bottom.add(value, sampled ? 1 : 0);
        census.top.add(-value, sampled ? 1 : 0);
        if (!sampled || std::isnan(value)) continue;
        const double departure = value - climatology.mean()[place];
        census.count += 1;
        census.zeros += value <= 0 ? 1 : 0;
        census.squares += departure * departure;
        census.cubes += departure * departure * departure;
      }
    }
  });
  return places;
}

bool has_units(const Variable& variable, std::initializer_list<std::string_view> spellings) {
  std::string units = lower_case(variable.units);
  std::erase_if(units, [](char letter) { return letter == ' ' || letter == '_'; });
  return std::ranges::count(spellings, units) > 0;
}

bool is_in_celsius(const Variable& variable) {
  return has_units(variable, {"degc", "°c", "c", "celsius", "degreec", "degreesc", "degreecelsius", "degreescelsius"});
}

/// Whether its zero is only a mark on a scale, so that a record can stay above it by chance.
bool may_be_negative(const Variable& variable) {
  return is_anomaly(variable) || is_in_celsius(variable) || has_units(variable, {"degf", "°f"}) ||
         is_sea_surface_temperature(variable) ||
         is_described_as(variable, {"temperature", "sea surface height", "sea level", "eastward", "northward"});
}

/// What the names and units say, whatever the values.
std::pair<float, float> declared_bounds(const Variable& variable) {
  if (is_anomaly(variable)) return {-infinity, infinity};
  if (is_sea_surface_temperature(variable) || is_described_as(variable, {"sea water temperature"})) {
    if (is_in_celsius(variable)) return {coldest_sea, infinity};
    if (has_units(variable, {"k", "kelvin"})) return {zero_celsius + coldest_sea, infinity};
  }
  if (is_described_as(variable, {"fraction", "ice concentration", "ice cover", "cloud cover", "relative humidity"})) {
    if (has_units(variable, {"%", "percent"})) return {0, 100};
    if (has_units(variable, {"1", "", "fraction", "(0-1)", "0-1"})) return {0, 1};
  }
  return {-infinity, infinity};
}

/// An amount varies widely for its size, and is not clearly less skewed than half a gamma distribution would be.
bool looks_like_amount(const PlaceCensus& census, double mean, double variance) {
  const double variation = std::sqrt(variance) / mean;
  const double skewness = census.cubes / census.count / std::pow(census.squares / census.count, 1.5);
  return variation > least_variation && skewness + 2 * std::sqrt(6 / census.count) > variation;
}

}  // namespace

Bounds Bounds::fit(const Past& training, const Climate& climate) {
  const std::vector<PlaceCensus> places = take_census(training, climate.climatology);
  PlaceCensus whole;
  for (const PlaceCensus& place : places) {
    whole.bottom.add(place.bottom);
    whole.top.add(place.top);
    whole.count += place.count;
  }
  const auto [floor, ceiling] = declared_bounds(training.variable());
  const bool has_true_zero = !may_be_negative(training.variable()) && !climate.climatology.has_tide(),
             is_rain = is_rainfall(training.variable());
  Bounds bounds;
  size_t amounts = 0, varying = 0;
  for (size_t place = 0; place < places.size(); ++place) {
    const PlaceCensus& census = training.space().is_grid() ? whole : places[place];
    const float least = census.bottom.value, most = -census.top.value, slack = packing_error * (most - least);
    float lower = least >= floor - slack ? floor : -infinity, upper = most <= ceiling + slack ? ceiling : infinity;
    if (census.bottom.is_pile(census.count)) lower = least;
    if (has_true_zero && least >= -slack && (lower <= slack || is_rain)) lower = 0;
    if (census.top.is_pile(census.count) && !is_rain) upper = most;
    bounds.lower.push_back(lower);
    bounds.upper.push_back(upper);
    bounds.slack.push_back(slack);
    bounds.dry_share.push_back(static_cast<float>(places[place].zeros / std::max(places[place].count, 1.0)));
    if (!climate.varies(place)) continue;
    ++varying;
    if (lower == 0 && std::isinf(upper) &&
        (is_rain || looks_like_amount(places[place], climate.climatology.mean()[place], climate.variance[place])))
      ++amounts;
  }
  bounds.is_amount = amounts > 0 && 2 * amounts >= varying;
  return bounds;
}

void Bounds::overrule(float least, float most) {
  std::ranges::fill(lower, least);
  std::ranges::fill(upper, most);
  std::ranges::fill(slack, infinity);
}

Archive Bounds::save() const {
  Archive archive;
  archive.put("lower", lower);
  archive.put("upper", upper);
  archive.put("slack", slack);
  archive.put_flag("is_amount", is_amount);
  archive.put("dry_share", dry_share);
  return archive;
}

Bounds Bounds::load(const Archive& archive) {
  const auto floats = [&](const char* name) { return archive.get<std::vector<float>>(name); };
  return {floats("lower"), floats("upper"), floats("slack"), archive.flag("is_amount"), floats("dry_share")};
}

}  // namespace eofcast
