#include "app/forecast_outputs.hpp"

#include <filesystem>

#include "core/error.hpp"
#include "io/output/geotiff.hpp"
#include "io/text.hpp"
#include "report/bulletin/outlook.hpp"

namespace eofcast::app {
namespace {

std::string suffix_of(const std::string& path) { return lower_case(std::filesystem::path(path).extension().string()); }

std::string terciles_beside(const std::filesystem::path& path) {
  return path.parent_path() / (path.stem().string() + "-terciles" + path.extension().string());
}

}  // namespace

void ForecastOutputs::check_names(const Products& products) {
  if (products.files.empty() && products.report.empty() && products.areas.empty())
    throw UsageError("say what to write, with --out FILE, --report FILE.html or both");
  for (const std::string& path : products.files) io::refuse_other_format(path, io::Output::forecast);
  if (!products.report.empty() && !io::is_one_of(suffix_of(products.report), {".html", ".htm"}))
    throw UsageError("--report {}: the page is HTML, so end its name in .html; a browser prints it to PDF",
                     products.report);
  if (!products.areas.empty() && suffix_of(products.areas) != ".csv")
    throw UsageError("--areas {}: the table is CSV, so end its name in .csv", products.areas);
}

ForecastOutputs::ForecastOutputs(const Products& products, const io::ForecastLayout& layout,
                                 const Publication& publication, std::vector<std::string> inputs)
    : products_(products), layout_(layout), publication_(publication), inputs_(std::move(inputs)), cpt_(layout) {
  inputs_.insert(inputs_.end(), publication.files().begin(), publication.files().end());
  for (const std::string& path : products.files) {
    const std::string suffix = suffix_of(path);
    if (suffix == ".csv") {
      tables_.emplace_back(draft(path), layout);
    } else if (suffix == ".tsv") {
      cpt_paths_.push_back(path);
    } else if (suffix == ".tif" || suffix == ".tiff") {
      io::require_raster(layout.space, path);
      rasters_.push_back(path);
    } else {
      writers_.emplace_back(draft(path), layout);
    }
  }
  if (products.areas.empty()) return;
  if (layout.regions.empty() && publication.boundaries().districts.empty())
    throw UsageError("--areas needs bulletin.districts, or a model with index boxes");
  area_table_.emplace(draft(products.areas), layout, "area");
}

const io::Destination& ForecastOutputs::draft(const std::string& path) {
  io::refuse_to_overwrite(path, inputs_);
  for (const std::string& other : names())
    if (std::filesystem::weakly_canonical(std::filesystem::absolute(other)) ==
        std::filesystem::weakly_canonical(std::filesystem::absolute(path)))
      throw UsageError("{} would be written twice; give each output a name of its own", path);
  return files_.emplace_back(path).draft();
}

std::vector<std::string> ForecastOutputs::names() const {
  std::vector<std::string> all;
  for (const io::Replacement& file : files_) all.push_back(file.draft().shown_as);
  return all;
}

void ForecastOutputs::add_areas(const Forecast& forecast) {
  if (!publication_.boundaries().districts.empty()) {
    if (areas_.empty()) areas_ = report::areas_with_whole(publication_.boundaries(), layout_.space, forecast);
    area_table_->add(area_means(forecast, areas_), space_of(areas_));
  }
  if (layout_.regions.empty()) return;
  // A model of format 1 knows no normal of its boxes.
  const Forecast bare{.init = forecast.init, .valid_time = forecast.valid_time, .field = forecast.indices};
  area_table_->add(forecast.boxes ? *forecast.boxes : bare, Space::of_stations(layout_.regions));
}

void ForecastOutputs::add(const Forecast& forecast) {
  const bool one_only = !rasters_.empty() || (!cpt_paths_.empty() && forecast.leads() > 1);
  if (++issues_ > 1 && one_only)
    throw UsageError(
        "--out {}: this file holds one forecast, but the range has several; give --from and --until the same date, "
        "such as {}",
        (rasters_.empty() ? cpt_paths_ : rasters_).front(), format_instant(forecast.init, layout_.calendar));
  for (io::ForecastWriter& writer : writers_) writer.add(forecast);
  for (io::ForecastTable& table : tables_) table.add(forecast, layout_.space);
  if (area_table_) add_areas(forecast);
  if (!cpt_paths_.empty()) cpt_.add(forecast);
  last_ = forecast;
}

void ForecastOutputs::commit(const Task& task, const Verification& skill, const std::vector<std::string>& notes,
                             std::vector<std::string> cautions) {
  for (io::ForecastWriter& writer : writers_) writer.close(notes);
  for (io::ForecastTable& table : tables_) table.close();
  if (area_table_) area_table_->close();
  for (const std::string& path : rasters_) io::write_geotiff(draft(path), layout_, last_);
  for (const std::string& path : cpt_paths_) {
    io::write_text(draft(path), cpt_.means_text());
    if (layout_.terciles) io::write_text(draft(terciles_beside(path)), cpt_.terciles_text());
  }
  if (!products_.report.empty()) {
    Bulletin bulletin = publication_.bulletin(task, last_, skill, notes);
    bulletin.cautions = std::move(cautions);
    io::write_text(draft(products_.report), render_bulletin(std::move(bulletin)));
  }
  for (io::Replacement& file : files_) file.commit();
}

}  // namespace eofcast::app
