#include "app/cpt_files.hpp"

namespace eofcast::app {

CptFiles::CptFiles(const io::ForecastLayout& layout) : layout_(layout), time_{.calendar = layout.calendar} {}

void CptFiles::add(const Forecast& forecast) {
  for (size_t lead = 0; lead < forecast.leads(); ++lead) {
    time_.stamps.push_back(forecast.valid_time[lead]);
    time_.periods.push_back(layout_.period_of(forecast, lead));
    io::TercileForecast& chances = terciles_.emplace_back(io::TercileForecast{time_.periods.back()});
    for (const Matrix<float>& tercile : forecast.terciles)
      chances.chances.push_back(Matrix<float>::copy_of(tercile.view().row_range(lead, 1)));
  }
  means_.insert(means_.end(), forecast.field.mean.flat().begin(), forecast.field.mean.flat().end());
}

std::string CptFiles::means_text() const {
  return io::cpt_text({layout_.variable, time_, layout_.space, {time_.size(), layout_.space.size(), means_}},
                      layout_.labels.station_names);
}

std::string CptFiles::terciles_text() const {
  return io::cpt_tercile_text(layout_.variable, layout_.space, layout_.calendar, terciles_,
                              layout_.labels.station_names);
}

void CptFiles::write(const std::string& stem, io::RunFolder& folder) const {
  if (means_.empty()) return;
  io::write_text(folder.draft(stem + "-cpt.tsv"), means_text());
  io::write_text(folder.draft(stem + "-terciles-cpt.tsv"), terciles_text());
}

}  // namespace eofcast::app
