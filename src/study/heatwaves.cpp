#include "study/heatwaves.hpp"

#include <bitset>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace eofcast {
namespace {

constexpr size_t least_duration = 5, longest_break = 2;
/// Whether a day is in a heatwave depends on this many days on either side of it.
constexpr size_t heatwave_reach = least_duration + longest_break - 1;
/// A sea's anomaly changes slowly enough for a line to stand in for this many missing days.
constexpr size_t longest_bridge = 7;
/// The past of a grid is cut to a season, and that of a large one to this many values.
constexpr size_t most_grid_days = 96, most_past_values = 2'000'000;
/// The sampling error of a chance is then about 0.01.
constexpr size_t path_count = 1024;

/// One bit for each of the ways in which the days ahead may go.
using Paths = std::bitset<path_count>;

/// Which days are in a heatwave, given which are above the threshold. A `Day` is a set of bits.
template <class Day>
std::vector<Day> days_in_heatwave(const std::vector<Day>& warm) {
  std::vector<Day> spell(warm.size());
  for (size_t first = 0; first + least_duration <= warm.size(); ++first) {
    Day throughout = warm[first];
    for (size_t day = first + 1; day < first + least_duration; ++day) throughout &= warm[day];
    for (size_t day = first; day < first + least_duration; ++day) spell[day] |= throughout;
  }
  std::vector<Day> joined = spell;
  for (size_t length = 1; length <= longest_break; ++length)
    for (size_t before = 0; before + length + 1 < warm.size(); ++before)
      for (size_t day = before + 1; day <= before + length; ++day)
        joined[day] |= spell[before] & spell[before + length + 1];
  return joined;
}

/// How much of one day's surprise is left on each later day. For a linear process that follows from how the error
/// grows. Past the last lead it dies away as it did between the last two.
std::vector<double> surprise_left(const Matrix<float>& error, size_t days) {
  constexpr double usual_decay = 0.9, slowest_decay = 0.98;
  std::vector<double> left;
  double before = 0;
  for (size_t lead = 0; lead < error.rows(); ++lead) {
    double variance = 0;
    for (const double size : error.row(lead)) variance += std::isfinite(size) ? size * size : 0;
    left.push_back(std::sqrt(std::max(variance - before, 0.0)));
    before = std::max(before, variance);
  }
  const double decay = left.size() > 1 ? std::fmin(left.back() / left[left.size() - 2], slowest_decay) : usual_decay;
  while (left.size() < days) left.push_back(decay * left.back());
  return left;
}

/// Day x count: the paths that are among so many of the warmest on that day. All places share them.
std::vector<std::vector<Paths>> warmest_paths(const Matrix<float>& error, size_t days) {
  const std::vector<double> left = surprise_left(error, days);
  Random random = Random(1).fork("heatwave paths");
  Matrix<double> warmth(days, path_count);
  for (size_t path = 0; path < path_count; ++path) {
    for (size_t day = 0; day < days; ++day) {
      const double surprise = random.normal();
      for (size_t later = day; later < days; ++later) warmth(later, path) += left[later - day] * surprise;
    }
  }
  std::vector<std::vector<Paths>> warmest(days, {Paths()});
  std::vector<size_t> order(path_count);
  for (size_t day = 0; day < days; ++day) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t path) { return warmth(day, path); });
    for (const size_t path : order) warmest[day].push_back(Paths(warmest[day].back()).set(path));
  }
  return warmest;
}

/// Fills the short gaps that have a value on either side.
void bridge_days(std::span<float> values) {
  for (size_t day = 1, last = 0; day < values.size(); ++day) {
    if (std::isnan(values[day])) continue;
    for (size_t gap = last + 1; day - last - 1 <= longest_bridge && gap < day; ++gap)
      values[gap] =
          values[last] + (values[day] - values[last]) * static_cast<float>(gap - last) / static_cast<float>(day - last);
    last = day;
  }
}

/// Fills in the observed days, on the places. A day has no category if the days still missing could change whether it
/// is in a heatwave. Returns how far each was above the threshold, as place x day.
Matrix<float> look_back(const Prospect& prospect, Heatwaves& heatwaves) {
  const Normals& normals = prospect.normals;
  const std::vector<size_t>& locations = normals.climatology.locations();
  const size_t wanted = prospect.record.space.is_grid() ? most_grid_days : heatwave_past_days;
  const size_t days = std::min(
      prospect.row + 1, std::clamp(most_past_values / locations.size(), heatwave_reach + longest_bridge + 1, wanted));
  const size_t first = prospect.row + 1 - days;
  std::vector<size_t> steps(days);
  std::iota(steps.begin(), steps.end(), 0);
  heatwaves.past_normal = normals.mean(prospect.record.time, first, steps);
  heatwaves.past_threshold = normals.at_level(normals.heatwave_index, prospect.record.time, first, steps);
  heatwaves.past_value = heatwaves.past_category = {days, locations.size()};
  Matrix<float> excess(locations.size(), days);
  // One bit takes the missing days for cool, and the other for warm.
  constexpr unsigned char surely = 1, possibly = 2;
  std::vector<unsigned char> warm(days);
  for (size_t place = 0; place < locations.size(); ++place) {
    const std::span<float> above = excess.row(place);
    for (size_t day = 0; day < days; ++day) {
      heatwaves.past_value(day, place) = prospect.record.values(first + day, locations[place]);
      above[day] = heatwaves.past_value(day, place) - heatwaves.past_threshold(day, place);
    }
    bridge_days(above);
    for (size_t day = 0; day < days; ++day)
      warm[day] = std::isnan(above[day]) ? possibly : above[day] > 0 ? surely | possibly : 0;
    const std::vector<unsigned char> inside = days_in_heatwave(warm);
    for (size_t day = 0; day < days; ++day) {
      const float multiple =
          1 + std::floor(above[day] / (heatwaves.past_threshold(day, place) - heatwaves.past_normal(day, place)));
      heatwaves.past_category(day, place) = std::isnan(above[day]) || inside[day] == possibly ? missing_value
                                            : inside[day] != 0
                                                ? std::fmin(std::fmax(multiple, 1.0F), float{Heatwaves::categories})
                                                : 0;
    }
  }
  return excess;
}

/// For each category, the chance of a day that warm, however short the spell.
std::vector<Matrix<float>> chances_of_warmth(const Prospect& prospect, const Matrix<float>& threshold) {
  const Matrix<float> normal = prospect.normals.mean(prospect.record.time, prospect.row, prospect.steps());
  std::vector<Matrix<float>> chances;
  for (size_t category = 1; category <= Heatwaves::categories; ++category) {
    Matrix<float> bound = threshold;
    // Under sea ice the threshold may lie below the mean.
    for (size_t i = 0; i < bound.flat().size(); ++i)
      bound.data()[i] += static_cast<float>(category - 1) * std::abs(threshold.data()[i] - normal.data()[i]);
    chances.push_back(prospect.distribution.chance_above(std::move(bound)));
  }
  return chances;
}

}  // namespace

Heatwaves heatwaves_of(const Prospect& prospect) {
  const size_t leads = prospect.distribution.mean.rows(), places = prospect.distribution.mean.columns();
  Heatwaves heatwaves{.threshold = prospect.normals.at_level(prospect.normals.heatwave_index, prospect.record.time,
                                                             prospect.row, prospect.steps()),
                      .category = {leads, places, missing_value}};
  const Matrix<float> excess = look_back(prospect, heatwaves);
  const std::vector<Matrix<float>> warmth = chances_of_warmth(prospect, heatwaves.threshold);
  heatwaves.chances.assign(Heatwaves::categories, heatwaves.category);
  const auto warmest = warmest_paths(prospect.usual_error, leads + heatwave_reach);
  const size_t past = heatwaves.past_value.rows(), known = std::min(past, heatwave_reach);

  parallel_blocks(places, location_block, [&](size_t first, size_t count) {
    for (size_t place = first; place < first + count; ++place) {
      // The days past the last lead, which may yet make a spell long enough, have that lead's chance.
      const auto paths_above = [&](size_t category, size_t day) -> const Paths& {
        const float chance = std::fmax(warmth[category](std::min(day, leads - 1), place), 0.0F);
        return warmest[day][static_cast<size_t>(std::lround(chance * path_count))];
      };
      std::vector<Paths> warm;
      // A day that is still missing goes as the first lead does.
      for (const float above : excess.row(place).last(known))
        warm.push_back(std::isnan(above) ? paths_above(0, 0) : above > 0 ? ~Paths() : Paths());
      for (size_t day = 0; day < warmest.size(); ++day) warm.push_back(paths_above(0, day));
      const std::vector<Paths> inside = days_in_heatwave(warm);
      for (size_t lead = 0; lead < leads; ++lead) {
        if (std::isnan(warmth[0](lead, place))) continue;
        heatwaves.category(lead, place) = 0;
        for (size_t category = 0; category < Heatwaves::categories; ++category) {
          const Paths paths = category == 0 ? inside[known + lead] : inside[known + lead] & paths_above(category, lead);
          heatwaves.chances[category](lead, place) = static_cast<float>(paths.count()) / path_count;
          heatwaves.category(lead, place) += 2 * paths.count() >= path_count ? 1.0F : 0.0F;
        }
      }
    }
  });
  for (Matrix<float>* part : {&heatwaves.threshold, &heatwaves.category, &heatwaves.past_value, &heatwaves.past_normal,
                              &heatwaves.past_threshold, &heatwaves.past_category})
    *part = prospect.located(std::move(*part));
  for (Matrix<float>& chance : heatwaves.chances) chance = prospect.located(std::move(chance));
  return heatwaves;
}

}  // namespace eofcast
