#include "io/output/forecast_table.hpp"

#include <algorithm>

#include "io/output/csv.hpp"
#include "io/output/forecast_fields.hpp"

namespace eofcast::io {

ForecastTable::ForecastTable(Destination destination, const ForecastLayout& layout, std::string heading)
    : destination_(std::move(destination)),
      layout_(layout),
      heading_(std::move(heading)),
      file_(destination_.path, std::ios::binary) {
  if (!file_) fail_on(destination_.shown_as, "create the file");
}

void ForecastTable::add(const Forecast& forecast, const Space& space) {
  std::vector<ForecastField> fields = all_fields(forecast, layout_.variable, layout_.terciles);
  if (&space == &layout_.space) std::ranges::copy(layout_.scores.of_places, std::back_inserter(fields));
  if (names_.empty()) {
    Table top{.header = {"init", "lead", "valid_time"}};
    if (layout_.season) top.header.emplace_back("season");
    if (!space.is_grid()) top.header.push_back(space.shape.empty() ? heading_ : "point");
    if (!space.latitude.empty()) top.header.insert(top.header.end(), {"latitude", "longitude"});
    for (const ForecastField& field : fields) {
      names_.push_back(field.name);
      top.header.push_back(field.full_name(layout_.variable.name));
    }
    file_ << csv_text(top);
  }
  std::vector<const ForecastField*> columns;
  for (const std::string& name : names_) {
    const auto found = std::ranges::find(fields, name, &ForecastField::name);
    columns.push_back(found == fields.end() ? nullptr : &*found);
  }
  const auto time_text = [&](Instant time) {
    return layout_.calendar == Calendar::none ? std::to_string(time) : format_instant(time, layout_.calendar);
  };
  for (size_t lead = 0; lead < forecast.leads(); ++lead) {
    std::vector<Table::Cell> when{time_text(layout_.init_of(forecast)), static_cast<double>(lead + 1),
                                  time_text(forecast.valid_time[lead])};
    if (layout_.season) when.emplace_back(describe(*layout_.season));
    for (size_t location = 0; location < space.size(); ++location) {
      Table line{.rows = {when}};
      std::vector<Table::Cell>& row = line.rows.front();
      if (!space.is_grid()) row.emplace_back(space.names[location]);
      if (!space.latitude.empty()) row.insert(row.end(), {space.latitude[location], space.longitude[location]});
      for (const ForecastField* column : columns)
        row.emplace_back(double{column != nullptr ? column->values(lead, location) : missing_value});
      file_ << csv_text(line);
    }
    if (!file_) fail_on(destination_.shown_as, "write the file");
  }
}

void ForecastTable::close() {
  file_.close();
  if (!file_) fail_on(destination_.shown_as, "write the file");
}

}  // namespace eofcast::io
