#include "app/cpt_files.hpp"

namespace eofcast::app {

CptFiles::CptFiles(const io::ForecastLayout& layout)
    : layout_(layout), time_{.calendar = layout.calendar, .step = {.months = 12}} {}

void CptFiles::add(const Forecast& forecast) {
  if (!layout_.season) return;
  time_.stamps.push_back(forecast.valid_time.front());
  time_.periods.push_back(io::season_at(time_.stamps.back(), *layout_.season, layout_.calendar));
  means_.insert(means_.end(), forecast.field.mean.flat().begin(), forecast.field.mean.flat().end());
  if (!forecast.terciles.empty()) terciles_.push_back({time_.periods.back(), forecast.terciles});
}

void CptFiles::write(const std::string& stem, io::RunFolder& folder) const {
  if (means_.empty()) return;
  const Series series{layout_.variable, time_, layout_.space,
                      Matrix<float>(time_.size(), layout_.space.size(), means_)};
  io::write_text(folder.draft(stem + "-cpt.tsv"), io::cpt_text(series, layout_.labels.station_names));
  if (!terciles_.empty())
    io::write_text(folder.draft(stem + "-terciles-cpt.tsv"),
                   io::cpt_tercile_text(layout_.variable, layout_.space, layout_.calendar, terciles_,
                                        layout_.labels.station_names));
}

}  // namespace eofcast::app
