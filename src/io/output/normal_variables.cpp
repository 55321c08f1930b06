#include "io/output/normal_variables.hpp"

#include "io/output/forecast_fields.hpp"

namespace eofcast::io {

NormalVariables::NormalVariables(CfFile& file, Setting setting, const Forecast& first) : setting_(std::move(setting)) {
  if (setting_.category)
    bound_ = file.label_axis(file.claim("bound"), {"lower", "upper"}, {{"long_name", "tercile bound"}});
  if (!first.heatwaves.chances.empty())
    severity_ = file.label_axis(file.claim("severity"), {Heatwaves::names.begin(), Heatwaves::names.end()},
                                {{"long_name", "category of marine heatwave"}});
  const auto dimensions_of = [&](const Content& content) {
    std::vector<int> dimensions = setting_.outer;
    if (content.dimension) dimensions.push_back(*content.dimension);
    return dimensions;
  };
  for (const Content& content : contents(first, false))
    fields_.push_back(file.field(file.claim(content.name), dimensions_of(content),
                                 {{"long_name", content.meaning}, {"units", content.units}}, "valid_time"));
  if (!first.boxes || !setting_.region) return;
  for (const Content& content : contents(*first.boxes, true)) {
    std::vector<int> dimensions = dimensions_of(content);
    dimensions.push_back(*setting_.region);
    box_variables_.push_back(file.floats(
        file.claim(content.name), dimensions,
        {{"long_name", "for the index: " + content.meaning}, {"units", content.units}, {"coordinates", "valid_time"}}));
  }
}

std::vector<NormalVariables::Content> NormalVariables::contents(const Forecast& forecast, bool of_boxes) const {
  const std::string prefix = of_boxes ? "index_" : "";
  std::vector<Content> all;
  for (ForecastField& field : fields_against_normal(forecast, setting_.units))
    all.push_back(
        {field.name[0] == '_' ? field.full_name(setting_.name + (of_boxes ? "_index" : "")) : prefix + field.name,
         field.meaning,
         field.units,
         {std::move(field.values)}});
  for (const ForecastField& score : of_boxes ? setting_.scores.of_boxes : setting_.scores.of_places)
    all.push_back({prefix + score.name, score.meaning, score.units, {score.values}});
  if (bound_) {
    all.push_back({prefix + "tercile_bound",
                   "bounds of the normal's middle tercile",
                   setting_.units,
                   {forecast.reference.lower_tercile, forecast.reference.upper_tercile},
                   bound_});
    if (of_boxes)
      all.push_back({"index_tercile_probability", "chance of each tercile of the normal", "1", forecast.terciles,
                     setting_.category});
  }
  if (severity_ && !forecast.heatwaves.chances.empty())
    all.push_back({prefix + "heatwave_probability", "chance of a marine heatwave of this category or worse", "1",
                   forecast.heatwaves.chances, severity_});
  return all;
}

void NormalVariables::add(CfFile& file, size_t issue, const Forecast& forecast) const {
  for (size_t i = 0; const Content& content : contents(forecast, false)) {
    for (size_t layer = 0; layer < content.layers.size(); ++layer)
      file.put_field(fields_.at(i), issue, content.layers[layer], layer);
    ++i;
  }
  if (box_variables_.empty()) return;
  for (size_t i = 0; const Content& content : contents(*forecast.boxes, true)) {
    std::vector<float> values;
    for (size_t lead = 0; lead < forecast.leads(); ++lead)
      for (const Matrix<float>& layer : content.layers)
        values.insert(values.end(), layer.row(lead).begin(), layer.row(lead).end());
    file.put_floats(box_variables_.at(i++), issue, values.data());
  }
}

}  // namespace eofcast::io
