#include "report/page_shell.hpp"

#include <fmt/core.h>

#include "report/assets.hpp"

namespace eofcast::report {
namespace {

constexpr size_t most_bytes = 9'500'000, most_notes = 200;

/// Coastlines would only mislead on a simulated ocean.
bool needs_coastlines(const ReportInput& input) {
  const auto on_globe = [](const Exhibit& exhibit) {
    const auto* maps = std::get_if<Maps>(&exhibit.content);
    return maps != nullptr && !maps->space.latitude.empty();
  };
  return !input.simulated &&
         (!input.task.target.series.space.latitude.empty() || std::ranges::any_of(input.exhibits, on_globe));
}

Slots note_slots(const std::vector<std::string>& all) {
  Slots list;
  for (size_t i = 0; i < std::min(all.size(), most_notes); ++i) list.push_back(clipped(all[i], 2000));
  if (all.size() > most_notes) list.push_back(fmt::format("{} more notes are left out.", all.size() - most_notes));
  return list;
}

}  // namespace

Slots common_slots(const ReportInput& input) {
  const Boundaries none, &own = input.boundaries != nullptr ? *input.boundaries : none;
  const bool has_borders = needs_coastlines(input) && !own.borders;
  Slots slots;
  slots.set("title", clipped(input.title));
  slots.set("simulated", input.simulated);
  slots.set("notes", note_slots(input.notes));
  slots.set("has_notes", !input.notes.empty());
  slots.set("version", clipped(input.version));
  slots.set("credits", fmt::format("Figures drawn with D3; coastlines{} from GSHHG (Wessel and Smith){}.",
                                   has_borders ? " and borders" : "",
                                   own.credit.empty() ? "" : "; boundaries from " + own.credit));
  slots.set("notices", notices);
  slots.set("style", page_style);
  slots.set("scripts", script_elements);
  slots.set("d3", d3_script);
  slots.set("coastlines", needs_coastlines(input) ? coastlines : "[]");
  slots.set("borders", has_borders ? borders : "[]");
  return slots;
}

Slots slots_of(const Facts& facts) {
  Slots list;
  for (const auto& [name, value] : facts) {
    Slots fact("name", name);
    fact.set("value", clipped(value));
    list.push_back(fact);
  }
  return list;
}

std::string render_page(const char* page, Slots slots, const std::function<void(Slots&, Detail)>& add_detail) {
  for (Detail detail;; detail.scale *= 0.6) {
    add_detail(slots, detail);
    if (std::string html = slots.fill(page); html.size() <= most_bytes) return html;
  }
}

}  // namespace eofcast::report
