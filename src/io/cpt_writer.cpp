#include "io/cpt_writer.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/cpt/cpt_time.hpp"

namespace eofcast::io {
namespace {

constexpr std::string_view preamble = "xmlns:cpt=http://iri.columbia.edu/CPT/v10/\n";

/// Tags are parted by commas, and names by any blank. A spreadsheet would run a name that starts like a formula.
std::string plain(std::string text, bool keep_blanks = false) {
  std::ranges::replace_if(
      text, [&](unsigned char c) { return c < ' ' || c == ',' || c == '=' || c == '"' || (c == ' ' && !keep_blanks); },
      '_');
  return text.empty() || text.find_first_of("+-@") != 0 ? text : "_" + text;
}

bool is_map(const Space& space) { return space.is_grid() && !space.grid.curvilinear(); }

/// Writes the blocks of one field. `rows` are the values of every location at one time each.
class FieldWriter {
 public:
  FieldWriter(const Space& space, const CptNames& stations, const std::string& name, const std::string& units,
              float code)
      : space_(space),
        stations_(stations),
        name_(name.empty() ? "value" : plain(name)),
        units_(plain(units, true)),
        code_(code) {}

  void add_map(const std::string& tags, const std::string& time, std::span<const float> values) {
    const Grid& grid = space_.grid;
    add_tags(fmt::format("{}cpt:T={}, cpt:nrow={}, cpt:ncol={}, cpt:row=Y, cpt:col=X", tags, time, grid.rows(),
                         grid.columns()));
    add_positions("", grid.x.values);
    std::vector<float> map(grid.rows() * grid.columns(), missing_value);
    for (size_t location = 0; location < values.size(); ++location) map[space_.cells[location]] = values[location];
    for (size_t row = grid.rows(); row-- > 0;)  // CPT runs from north to south
      add_row(fmt::format("{}", static_cast<float>(grid.y.values[row])),
              std::span(map).subspan(row * grid.columns(), grid.columns()));
  }

  void add_table(const std::string& tags, const std::vector<std::string>& times, View<const float> values) {
    add_tags(fmt::format("{}cpt:nrow={}, cpt:ncol={}, cpt:row=T, cpt:col={}", tags, times.size(), space_.size(),
                         space_.latitude.empty() ? "index" : "station"));
    for (size_t i = 0; i < space_.size(); ++i)
      text_ += "\t" + (space_.names.empty() ? fmt::format("cell{}", space_.cells[i]) : plain(space_.names[i]));
    text_ += '\n';
    if (!space_.latitude.empty()) {
      add_positions("cpt:X", space_.longitude);
      add_positions("cpt:Y", space_.latitude);
    }
    if (!stations_.empty()) {
      text_ += "cpt:Name";
      for (const std::string& id : space_.names)
        text_ += "\t" + plain(stations_.contains(id) ? stations_.at(id) : id, true);
      text_ += '\n';
    }
    for (size_t row = 0; row < times.size(); ++row) add_row(times[row], values.row(row));
  }

  const std::string& text() const { return text_; }

 private:
  void add_tags(const std::string& tags) {
    text_ += fmt::format("cpt:field={}, {}{}, cpt:missing={}\n", name_, tags,
                         units_.empty() ? "" : ", cpt:units=" + units_, code_);
  }

  void add_positions(std::string_view label, const std::vector<double>& degrees) {
    text_ += label;
    for (const double position : degrees) text_ += fmt::format("\t{}", static_cast<float>(position));
    text_ += '\n';
  }

  void add_row(const std::string& label, std::span<const float> values) {
    text_ += label;
    for (const float value : values) text_ += fmt::format("\t{}", std::isfinite(value) ? value : code_);
    text_ += '\n';
  }

  const Space& space_;
  const CptNames& stations_;
  std::string name_, units_, text_;
  float code_;
};

/// -999, unless the data reach down that far.
float code_below(std::span<const float> values) {
  float code = -999;
  for (const float value : values)
    while (value <= code && code > -1e29F) code = code * 10 - 9;
  return code;
}

}  // namespace

std::string cpt_text(const Series& series, const CptNames& names) {
  std::vector<std::string> times;
  std::string text = fmt::format("{}cpt:nfields=1\ncpt:T", preamble);
  for (const Period& period : series.time.periods) {
    times.push_back(cpt_time(period, series.time.calendar));
    text += "\t" + times.back();
  }
  FieldWriter field(series.space, names, series.variable.name, series.variable.units, code_below(series.values.flat()));
  if (is_map(series.space)) {
    for (size_t row = 0; row < times.size(); ++row) field.add_map("", times[row], series.values.row(row));
  } else {
    field.add_table("", times, series.values);
  }
  return text + "\n" + field.text();
}

std::string cpt_tercile_text(const Variable& variable, const Space& space, Calendar calendar,
                             const std::vector<TercileForecast>& forecasts, const CptNames& names) {
  constexpr size_t categories = 3;
  std::vector<std::string> times;
  std::vector<Matrix<float>> percents(categories, Matrix<float>(forecasts.size(), space.size()));
  for (const TercileForecast& forecast : forecasts) {
    const auto fits = [&](const Matrix<float>& chances) {
      return chances.rows() > 0 && chances.columns() == space.size();
    };
    if (forecast.chances.size() != categories || !std::ranges::all_of(forecast.chances, fits))
      throw Error("a CPT file of probabilities needs three categories at each of {} locations", space.size());
    for (size_t category = 0; category < categories; ++category)
      std::ranges::transform(forecast.chances[category].row(0), percents[category].row(times.size()).begin(),
                             [](float chance) { return std::round(chance * 1e5F) / 1e3F; });
    times.push_back(cpt_time(forecast.period, calendar));
  }

  FieldWriter field(space, names, variable.name, "probability (%)", -1);
  const auto tags = [](size_t category) {
    return fmt::format("cpt:C={}, cpt:clim_prob=0.333333333333, ", category + 1);
  };
  if (is_map(space)) {
    for (size_t row = 0; row < times.size(); ++row)
      for (size_t category = 0; category < categories; ++category)
        field.add_map(tags(category), times[row], percents[category].row(row));
  } else {
    for (size_t category = 0; category < categories; ++category)
      field.add_table(tags(category), times, percents[category]);
  }
  return fmt::format("{}cpt:ncats={}\n{}", preamble, categories, field.text());
}

}  // namespace eofcast::io
