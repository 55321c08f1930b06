#include "transform/guidance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/vector_math.hpp"

namespace eofcast {
namespace {

constexpr size_t months_in_year = 12;
/// Enough places to tell whether a source is in values or in anomalies.
constexpr size_t sampled_places = 64;
/// Leads may leave this share of a step uncovered at either end.
constexpr Instant uncovered_parts = 10;

/// The leads of a start that make up a period, or else the one within which it lies.
RowRange leads_of(const Guidance::Start& start, Period period) {
  const std::vector<Period>& own = start.periods;
  const auto before = [&](Instant instant) {
    return static_cast<size_t>(std::ranges::partition_point(own, [&](Period lead) { return lead.middle() < instant; }) -
                               own.begin());
  };
  // An instant stands for the time up to the next.
  const Instant gap = own.size() > 1 && own[0].start == own[0].end ? own[1].start - own[0].start : 0;
  const Instant slack = std::max(gap, (period.end - period.start) / uncovered_parts);
  if (own.front().start > period.start + slack || own.back().end < period.end - slack) return {};
  const RowRange within{before(period.start), before(period.end)};
  if (within.first < within.end) return within;
  const size_t nearest =
      within.first == own.size() || (within.first > 0 && period.middle() - own[within.first - 1].end <
                                                             own[within.first].start - period.middle())
          ? within.first - 1
          : within.first;
  return {nearest, nearest + 1};
}

const Guidance::Start* latest_start(const Guidance& guidance, Instant issue_time, Calendar calendar) {
  const auto is_known = [&](const Guidance::Start& start) { return start.known <= issue_time; };
  for (auto next = std::ranges::partition_point(guidance.starts, is_known); next != guidance.starts.begin(); --next)
    if (!guidance.start_month || to_date(next[-1].time, calendar).month == *guidance.start_month) return &next[-1];
  return nullptr;
}

void average_leads(const Matrix<float>& own, RowRange leads, const Frame& frame, std::span<const size_t> places,
                   std::span<float> out) {
  const std::vector<size_t>& locations = frame.climate.climatology.locations();
  std::ranges::fill(out, 0);
  for (size_t lead = leads.first; lead < leads.end; ++lead)
    for (size_t i = 0; i < out.size(); ++i)
      out[i] += own(lead, locations[places[i]]) / static_cast<float>(leads.end - leads.first);
}

/// Running means of some cells.
struct Means {
  Matrix<float> counts, means;

  Means() = default;
  Means(size_t rows, size_t columns) : counts(rows, columns), means(rows, columns, missing_value) {}
  /// Returns what the value adds to the sum of squares about the mean.
  double add(size_t row, size_t column, float value) {
    if (std::isnan(value)) return 0;
    float& mean = means(row, column);
    if (++counts(row, column) == 1) mean = value;
    const float departure = value - mean;
    mean += departure / counts(row, column);
    return double{departure} * (value - mean);
  }
};

/// A source's values at the issues that were the first to know each start.
struct Survey {
  std::vector<Means> by_month = std::vector<Means>(months_in_year);
  Means overall, spread, target;
  /// For each place: the sum of squares about each month's mean and its degrees of freedom, and that about the overall
  /// mean.
  std::vector<double> within, freedom, total;
  std::vector<std::set<int>> years = std::vector<std::set<int>>(months_in_year);
  size_t starts = 0;

  Survey(const Guidance& guidance, const Task& record, const TrainingPeriod& period, const Frame& frame, size_t leads,
         std::span<const size_t> places, bool less_normal)
      : overall(leads, places.size()),
        spread(overall),
        target(1, places.size()),
        within(places.size()),
        freedom(within),
        total(within) {
    const Series& series = record.target.series;
    for (size_t i = 0; i < period.size(); ++i) {
      const Case issue{&record, period.chosen.empty() ? i : period.chosen[i] - 1};
      const std::optional<GuidanceValues> fresh = guidance_at(guidance, issue, leads, frame, {});
      if (!fresh || fresh->age > 0) continue;
      const GuidanceValues values = guidance_at(guidance, issue, leads, frame, places).value_or(*fresh);
      ++starts;
      years[values.month].insert(to_date(issue.valid_time(1), series.time.calendar).year);
      Means& month = by_month[values.month];
      if (month.counts.empty()) month = Means(leads, places.size());
      const Matrix<float> normal = frame.climate.climatology.ahead(series.time, issue.row, leads);
      for (size_t lead = 0; lead < leads; ++lead) {
        for (size_t c = 0; c < places.size(); ++c) {
          const float usual = normal(lead, places[c]), value = values.mean(lead, c) - (less_normal ? usual : 0);
          if (std::isnan(value)) continue;
          within[c] += month.add(lead, c, value);
          freedom[c] += month.counts(lead, c) > 1 ? 1 : 0;
          total[c] += overall.add(lead, c, value);
          if (!values.spread.empty()) spread.add(lead, c, values.spread(lead, c));
          if (const size_t row = issue.row + lead + 1; row < period.end)
            target.add(0, c, series.values(row, frame.climate.climatology.locations()[places[c]]) - usual);
        }
      }
    }
  }

  double variance(size_t column) const { return within[column] / freedom[column]; }

  /// The share of the months' departures from the overall mean that is more than chance would give.
  double seasonal_share() const {
    const double seen =
        static_cast<double>(std::ranges::count_if(years, [](const std::set<int>& each) { return !each.empty(); }));
    double chance = 0, found = 0;
    for (size_t month = 0; month < months_in_year; ++month) {
      const Matrix<float>& means = by_month[month].means;
      for (size_t i = 0; i < means.flat().size(); ++i) {
        const double square = std::pow(means.data()[i] - overall.means.data()[i], 2) / variance(i % means.columns());
        if (!std::isfinite(square)) continue;
        found += square;
        // The starts of one month in one year are much alike.
        chance += (1 - 1 / seen) / static_cast<double>(years[month].size());
      }
    }
    return seen < 2 ? 1 : found > chance ? 1 - chance / found : 0;
  }
};

/// The target's standard deviation over the source's at each place, drawn toward their geometric mean as far as they
/// differ by chance.
std::vector<float> gains_of(const Survey& survey, const Frame& frame) {
  std::vector<double> logs(frame.places());
  double count = 0, sum = 0, squares = 0;
  for (size_t place = 0; place < logs.size(); ++place) {
    logs[place] = std::log(frame.climate.variance[place] / survey.variance(place)) / 2;
    if (!std::isfinite(logs[place])) continue;
    count += 1;
    sum += logs[place];
    squares += logs[place] * logs[place];
  }
  const double mean = sum / count, variance = squares / count - mean * mean,
               chance = 1 / static_cast<double>(survey.starts);
  const double own = variance > chance ? 1 - chance / variance : 0;
  std::vector<float> gains(logs.size());
  for (size_t place = 0; place < logs.size(); ++place)
    gains[place] =
        std::isfinite(logs[place]) ? static_cast<float>(std::exp(mean + own * (logs[place] - mean))) : missing_value;
  return gains;
}

}  // namespace

const Guidance::Start* start_for(const Guidance& guidance, Instant issue_time, Period period, Calendar calendar) {
  const Guidance::Start* start = latest_start(guidance, issue_time, calendar);
  if (start == nullptr) return nullptr;
  if (start->periods.empty()) return add_months(start->time, months_in_year, calendar) > period.start ? start : nullptr;
  const RowRange leads = leads_of(*start, period);
  return leads.first < leads.end ? start : nullptr;
}

std::optional<GuidanceValues> guidance_at(const Guidance& guidance, Case issue, size_t leads, const Frame& frame,
                                          std::span<const size_t> places) {
  const TimeAxis& time = issue.target().time;
  const bool seasonal = issue.record->seasonal();
  const Instant issue_time = seasonal ? time.period_after(issue.row, 1).start : time.periods[issue.row].end;
  const Guidance::Start* start = seasonal
                                     ? start_for(guidance, issue_time, time.period_after(issue.row, 1), time.calendar)
                                     : latest_start(guidance, issue_time, time.calendar);
  if (start == nullptr || (!seasonal && (start->periods.empty() || start->periods.back().end < issue_time)))
    return std::nullopt;
  GuidanceValues values{seasonal ? 0 : issue.row - time.rows_known_at(start->known - 1),
                        static_cast<size_t>(to_date(start->time, time.calendar).month - 1),
                        {leads, places.size(), missing_value}};
  if (!start->spread.empty()) values.spread = values.mean;
  for (size_t lead = 0; lead < leads && !places.empty(); ++lead) {
    const RowRange own =
        start->periods.empty() ? RowRange{0, 1} : leads_of(*start, time.period_after(issue.row, lead + 1));
    if (own.first == own.end) continue;
    average_leads(start->mean, own, frame, places, values.mean.row(lead));
    if (!start->spread.empty()) average_leads(start->spread, own, frame, places, values.spread.row(lead));
  }
  return values;
}

GuidanceClimate GuidanceClimate::fit(const Guidance& guidance, const Task& record, const TrainingPeriod& period,
                                     const Frame& frame, size_t leads) {
  // An issue between starts needs longer leads than the task's own, as far as the source has them.
  size_t own_leads = leads;
  const double step =
      days_in_year(record.target.series.time.calendar) * seconds_per_day / record.target.series.time.steps_per_year();
  for (const Guidance::Start& start : guidance.starts) {
    if (record.seasonal() || start.periods.empty() ||
        start.known > record.target.series.time.periods[period.end - 1].end)
      continue;
    own_leads =
        std::max(own_leads,
                 static_cast<size_t>(std::clamp(static_cast<double>(start.periods.back().end - start.known) / step + 1,
                                                0.0, 2.0 * leads + months_in_year)));
  }
  const auto scatter = [&](bool less_normal) {
    const Survey survey(guidance, record, period, frame, own_leads, spread_over(0, frame.places(), sampled_places),
                        less_normal);
    return std::accumulate(survey.total.begin(), survey.total.end(), 0.0);
  };
  GuidanceClimate climate;
  climate.less_normal_ = frame.climate.climatology.term_count() > 1 && scatter(true) < scatter(false);
  Survey survey(guidance, record, period, frame, own_leads, spread_over(0, frame.places(), frame.places()),
                climate.less_normal_);
  climate.starts_ = survey.starts;
  const auto share = static_cast<float>(survey.seasonal_share());
  for (Means& month : survey.by_month) {
    Matrix<float>& means = climate.means_.emplace_back(std::move(month.means));
    // A month without starts can go by the others only if the months hardly differ.
    if (means.empty() && share < 0.5) means = survey.overall.means;
    for (size_t i = 0; i < means.flat().size(); ++i)
      means.data()[i] = std::lerp(survey.overall.means.data()[i], means.data()[i], share);
  }
  climate.gain_ = gains_of(survey, frame);
  climate.spread_ = std::move(survey.spread.means);
  climate.target_mean_ = std::move(survey.target.means).release();
  std::ranges::replace_if(
      climate.target_mean_, [](float mean) { return std::isnan(mean); }, 0.0F);
  return climate;
}

float GuidanceClimate::mean_at(const GuidanceValues& values, size_t lead, size_t place) const {
  const Matrix<float>& means = means_[values.month];
  return values.age + lead < means.rows() ? means(values.age + lead, place) : missing_value;
}

float GuidanceClimate::anomaly(const GuidanceValues& values, size_t lead, size_t column, size_t place,
                               float normal) const {
  return gain_[place] * (values.mean(lead, column) - (less_normal_ ? normal : 0) - mean_at(values, lead, place));
}

float GuidanceClimate::debiased(const GuidanceValues& values, size_t lead, size_t place, float normal,
                                bool is_amount) const {
  const float own = mean_at(values, lead, place) + (less_normal_ ? normal : 0), observed = normal + target_mean_[place];
  // A source that is in anomalies has no factor.
  const bool by_factor = is_amount && values.mean(lead, place) >= 0 && own * gain_[place] > observed / 10;
  return by_factor ? values.mean(lead, place) * observed / own : values.mean(lead, place) - own + observed;
}

float GuidanceClimate::relative_spread(const GuidanceValues& values, size_t lead, size_t column, size_t place) const {
  if (values.spread.empty() || values.age + lead >= spread_.rows()) return missing_value;
  return values.spread(lead, column) / spread_(values.age + lead, place);
}

Archive GuidanceClimate::save() const {
  Archive archive;
  archive.put_count("starts", starts_);
  archive.put_flag("less_normal", less_normal_);
  for (size_t month = 0; month < months_in_year; ++month) archive.put("means_" + std::to_string(month), means_[month]);
  archive.put("spread", spread_);
  archive.put("gain", gain_);
  archive.put("target_mean", target_mean_);
  return archive;
}

GuidanceClimate GuidanceClimate::load(const Archive& archive) {
  GuidanceClimate climate;
  climate.starts_ = archive.count("starts");
  climate.less_normal_ = archive.flag("less_normal");
  for (size_t month = 0; month < months_in_year; ++month)
    climate.means_.push_back(archive.get<Matrix<float>>("means_" + std::to_string(month)));
  climate.spread_ = archive.get<Matrix<float>>("spread");
  climate.gain_ = archive.get<std::vector<float>>("gain");
  climate.target_mean_ = archive.get<std::vector<float>>("target_mean");
  return climate;
}

}  // namespace eofcast
