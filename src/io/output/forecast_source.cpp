#include "io/output/forecast_source.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "data/rate.hpp"
#include "io/cpt/cpt_blocks.hpp"
#include "io/cpt/cpt_time.hpp"
#include "io/file_kind.hpp"
#include "io/output/forecast_reader.hpp"
#include "io/text_file.hpp"

namespace eofcast::io {
namespace {

/// CPT's forecasts of one season, year by year: their values, or the chances of the terciles.
class CptForecasts final : public ForecastSource {
 public:
  CptForecasts(const std::string& path, const std::string& variable) {
    const CptBlock first = parse_blocks(read_text_file(path, ""), path, {}).front();
    Monitor silent;
    Source source{.files = {path}};
    if (!variable.empty()) source.variable = {variable};
    if (first.tag("C").empty()) layers_.push_back(read_series(source, {}, silent));
    for (int category = 1; category <= 3 && !first.tag("C").empty(); ++category) {
      source.level = category;
      layers_.push_back(read_series(source, {}, silent));
    }
    const Series& series = layers_.front();
    layout_ = {.variable = series.variable, .space = series.space, .calendar = series.time.calendar};
    if (has_only_chances()) {
      check_chances(path);
      layout_.variable.units.clear();
    }
    layout_.statistic = is_rainfall(layout_.variable) && !rate_of(layout_.variable) ? Statistic::sum : Statistic::mean;
    read_times(path, first);
  }

  bool has_only_chances() const override { return layers_.size() > 1; }

  Forecast read(size_t issue) const override {
    const auto map_of = [&](const Series& layer) {
      return Matrix<float>::copy_of(layer.values.view().row_range(rows_[issue], 1));
    };
    Forecast forecast{.init = inits_[issue], .valid_time = valid_times(issue), .field = {map_of(layers_.front())}};
    if (!has_only_chances()) return forecast;
    for (const Series& layer : layers_) forecast.terciles.push_back(map_of(layer));
    for (size_t i = 0; i < layout_.space.size(); ++i) {
      const float total = forecast.terciles[0](0, i) + forecast.terciles[1](0, i) + forecast.terciles[2](0, i);
      for (Matrix<float>& chance : forecast.terciles) chance(0, i) /= total;
      forecast.field.mean(0, i) = 0 * forecast.terciles[0](0, i);
    }
    return forecast;
  }

 private:
  void check_chances(const std::string& path) const {
    // CPT rounds them, at the coarsest to fives.
    constexpr float rounding = 0.08F;
    const Series& first = layers_.front();
    for (const Series& layer : layers_)
      if (layer.time.stamps != first.time.stamps || layer.space.cells != first.space.cells ||
          layer.space.names != first.space.names)
        throw DataError("{}: expected its three categories at the same times and places", path);
    for (size_t i = 0; i < first.values.flat().size(); ++i) {
      const float total = first.values.data()[i] + layers_[1].values.data()[i] + layers_[2].values.data()[i];
      if (std::abs(total / 100 - 1) > rounding && std::abs(total - 1) > rounding)
        throw DataError("{}: expected the chances of three categories, which make 100%, found some that make {:g}",
                        path, total);
    }
  }

  void read_times(const std::string& path, const CptBlock& first) {
    const Series& series = layers_.front();
    const TimeAxis& time = series.time;
    const Date start = to_date(time.periods.front().start, time.calendar),
               end = to_date(time.periods.front().end, time.calendar);
    const int months = 12 * (end.year - start.year) + end.month - start.month;
    if (start.day != 1 || end.day != 1 || months > 12 || (time.size() > 1 && time.step.months != 12))
      throw DataError("{}: expected forecasts of one season of whole months, once a year; found {} and steps of {}",
                      path, cpt_time(time.periods.front(), time.calendar), describe(time.step));
    layout_.season = Season{start.month, months};
    // The file may say when its first forecast started, and the others have the same lead.
    const std::optional<Moment> started = parse_cpt_time(first.tag("S"), time.calendar);
    const Date issued =
        to_date(started ? started->stamp : add_months(time.periods.front().start, -1, time.calendar), time.calendar);
    std::vector<Instant> valid;
    for (size_t row = 0; row < time.size(); ++row) {
      if (!has_value(series.values.row(row))) continue;
      rows_.push_back(row);
      inits_.push_back(add_months(time.periods[row].start, -((start.month - issued.month + 12) % 12), time.calendar));
      valid.push_back(time.periods[row].middle());
    }
    leads_ = {1};
    valid_times_ = {valid.size(), 1, valid};
  }

  std::vector<Series> layers_;
  /// Of each issue.
  std::vector<size_t> rows_;
};

}  // namespace

std::unique_ptr<ForecastSource> ForecastSource::open(const std::string& path, const std::string& variable) {
  if (file_kind(path) == FileKind::cpt) return std::make_unique<CptForecasts>(path, variable);
  return std::make_unique<ForecastReader>(path, variable);
}

std::vector<Instant> ForecastSource::valid_times(size_t issue) const {
  if (valid_times_.empty()) return {};
  return {valid_times_.row(issue).begin(), valid_times_.row(issue).end()};
}

}  // namespace eofcast::io
