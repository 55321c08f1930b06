#include "io/cpt/cpt_dataset.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "io/cpt/cpt_blocks.hpp"
#include "io/cpt/cpt_time.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

void turn(CptBlock& block) {
  std::vector<float> turned;
  for (size_t column = 0; column < block.columns.size(); ++column)
    for (size_t row = 0; row < block.rows.size(); ++row)
      turned.push_back(block.values[row * block.columns.size() + column]);
  block.values = std::move(turned);
  block.latitude.clear();
  std::swap(block.rows, block.columns);
  std::swap(block.tags["row"], block.tags["col"]);
}

Variable variable_of(const CptBlock& block) {
  return {block.tag("field"), block.tag("units"), block.tag("long_name"), block.tag("standard_name")};
}

Axis axis_of(const char* name, const std::vector<std::string>& labels) {
  Axis axis{name};
  for (const std::string& label : labels) axis.values.push_back(to_number(label).value_or(missing_value));
  return axis;
}

Layout layout_of(const CptBlock& block) {
  if (block.tag("row") == "Y") return Layout::of_grid(axis_of("lat", block.rows), axis_of("lon", block.columns));
  Layout layout = Layout::of_stations(block.columns);
  std::map<std::string, int> uses;
  for (std::string& name : layout.names)
    if (const int use = ++uses[name]; use > 1) name += fmt::format("#{}", use);
  if (!block.latitude.empty() && !block.longitude.empty())
    std::tie(layout.latitude, layout.longitude) = std::tie(block.latitude, block.longitude);
  return layout;
}

/// Without its units.
double number_in(const CptBlock& block, const char* tag) {
  const std::string text = block.tag(tag);
  return to_number(text.substr(0, text.find(' '))).value_or(0);
}

/// Heights, categories and members are levels. Returns the index of each block's.
std::vector<size_t> read_levels(const std::vector<const CptBlock*>& blocks, Part& part) {
  std::vector<size_t> level_of(blocks.size());
  for (const char* tag : {"Z", "C", "M"}) {
    if (blocks[0]->tag(tag).empty() || part.levels.values.size() > 1) continue;
    part.levels = {tag};
    std::vector<double>& levels = part.levels.values;
    for (size_t i = 0; i < blocks.size(); ++i) {
      const double level = number_in(*blocks[i], tag);
      level_of[i] = std::ranges::find(levels, level) - levels.begin();
      if (level_of[i] == levels.size()) levels.push_back(level);
    }
  }
  return level_of;
}

class CptDataset : public Dataset {
 public:
  CptDataset(std::string_view text, const std::string& path, const Source& source)
      : path_(path),
        calendar_(source.stated_calendar().value_or(Calendar::standard)),
        level_(source.level),
        blocks_(parse_blocks(text, path, source.missing)) {
    for (CptBlock& block : blocks_) {
      if (block.tag("col") == "T" || block.tag("row") == "X") turn(block);
      if (block.tag("field").empty()) block.tags["field"] = "value";
    }
  }

  std::vector<Offer> offers() const override {
    std::vector<Offer> offers;
    std::set<std::string> names;
    for (const CptBlock& block : blocks_)
      if (names.insert(block.tag("field")).second) offers.push_back({variable_of(block)});
    return offers;
  }

  Part part(const std::string& name) const override {
    const std::vector<const CptBlock*> blocks = blocks_of(name);
    Part part{path_, variable_of(*blocks[0]), {calendar_}, std::make_shared<Layout>(layout_of(*blocks[0]))};
    const std::vector<size_t> level_of = read_levels(blocks, part);
    const size_t levels = std::max<size_t>(1, part.levels.values.size()), cells = part.layout->size();
    std::vector<float> values;
    // A time that comes again at the same level gets a step of its own, and is reported as an overlap.
    std::map<std::pair<Instant, size_t>, size_t> sightings, step_of;
    for (size_t b = 0; b < blocks.size(); ++b) {
      const CptBlock& block = *blocks[b];
      const std::vector<std::string> labels = times_of(block, part);
      for (size_t i = 0; i < labels.size(); ++i) {
        const Moment moment = moment_of(labels[i], block);
        const size_t sighting = sightings[{moment.stamp, level_of[b]}]++;
        const auto [entry, fresh] = step_of.emplace(std::pair(moment.stamp, sighting), step_of.size());
        if (fresh) {
          part.times.stamps.push_back(moment.stamp);
          part.times.bounds.push_back(moment.bounds);
          const size_t size = values.size() + levels * cells;
          if (size > values.capacity()) require_memory(2.0 * static_cast<double>(size) * sizeof(float), path_);
          values.resize(size, missing_value);
        }
        std::copy_n(&block.values[i * cells], cells, &values[(entry->second * levels + level_of[b]) * cells]);
      }
    }
    part.open = reader_of(std::make_shared<Matrix<float>>(step_of.size() * levels, cells, std::move(values)),
                          part.layout->columns, levels);
    return part;
  }

  ForecastPart forecasts(const std::string& name, const ForecastTarget&) const override {
    const std::vector<const CptBlock*> blocks = blocks_of(name);
    ForecastPart forecasts{
        {path_, variable_of(*blocks[0]), {calendar_}, std::make_shared<Layout>(layout_of(*blocks[0]))}};
    Part& part = forecasts.part;
    if (blocks[0]->tag("S").empty() || !blocks[0]->tag("C").empty())
      throw DataError(
          "{}: expected values of {}, not chances, with their starts in cpt:S; give forecasts without starts as a "
          "[[predictor]] that seasonal.model_output lists",
          path_, name);
    Axis levels{"Z"};
    for (const CptBlock* block : blocks)
      if (!block->tag("Z").empty()) levels.values.push_back(number_in(*block, "Z"));
    const size_t level = chosen_level(part, levels, level_), cells = part.layout->size();
    std::vector<float> values;
    // A start that is given once for many times is that of the first, and the others have the same lead.
    std::map<std::pair<std::string, std::string>, Date> first_times;
    for (const CptBlock* block : blocks) {
      if (!levels.values.empty() && number_in(*block, "Z") != levels.values[level]) continue;
      const Instant stated = moment_of(block->tag("S"), *block).stamp;
      for (const std::string& label : times_of(*block, part)) {
        const Period period = moment_of(label, *block).bounds;
        const Date date = to_date(period.start, calendar_);
        const Date first = first_times.emplace(std::pair(block->tag("S"), block->tag("L")), date).first->second;
        const int months = 12 * (date.year - first.year) + date.month - first.month;
        const Instant start = add_months(stated, block->tag("L").empty() ? months / 12 * 12 : months, calendar_);
        forecasts.maps.push_back({forecasts.maps.size(), 0, start, start, period, {number_in(*block, "M"), 0}});
      }
      values.insert(values.end(), block->values.begin(), block->values.end());
    }
    part.open = reader_of(std::make_shared<Matrix<float>>(forecasts.maps.size(), cells, std::move(values)),
                          part.layout->columns);
    return forecasts;
  }

 private:
  std::vector<const CptBlock*> blocks_of(const std::string& name) const {
    std::vector<const CptBlock*> blocks;
    for (const CptBlock& block : blocks_)
      if (block.tag("field") == name) blocks.push_back(&block);
    return blocks;
  }

  /// One for each of a block's maps, which must have the places of the part.
  std::vector<std::string> times_of(const CptBlock& block, const Part& part) const {
    if (!same_layout(layout_of(block), *part.layout))
      throw DataError("{}, line {}: the places of {} differ from those of its first block", path_, block.line,
                      part.variable.name);
    return block.tag("row") == "Y" ? std::vector{block.tag("T")} : block.rows;
  }

  Moment moment_of(const std::string& label, const CptBlock& block) const {
    const auto moment = parse_cpt_time(label, calendar_);
    if (!moment)
      throw DataError("{}: expected a time such as 1980-06 or 1980-06/09 in the block of line {}, found '{}'", path_,
                      block.line, excerpt(label));
    return *moment;
  }

  std::string path_;
  Calendar calendar_;
  std::optional<double> level_;
  std::vector<CptBlock> blocks_;
};

}  // namespace

std::unique_ptr<Dataset> parse_cpt(std::string_view text, const std::string& path, const Source& source) {
  return std::make_unique<CptDataset>(text, path, source);
}

}  // namespace eofcast::io
