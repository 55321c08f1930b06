#include "report/bulletin/messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "report/detail.hpp"

namespace eofcast::report {
namespace {

using Sentences = std::vector<std::string>;

constexpr size_t most_named = 6;
/// The figure of a district is not a headline if the data cover less of it.
constexpr double least_cover_named = 0.5;
/// A smaller share would read as 0%.
constexpr double least_share_named = 0.005;

/// "a, b and c"
std::string in_words(Sentences parts) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text += (i == 0 ? "" : i + 1 == parts.size() ? " and " : ", ") + parts[i];
  return text;
}

std::string sentence_of(std::string text) {
  if (text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text + ".";
}

/// "over 30% of the area", or "at 30% of the stations".
std::string extent(const Outlook& outlook, double share) {
  return fmt::format(
      fmt::runtime(outlook.locations.kind == PlaceGroup::Kind::cells ? "over {} of the area" : "at {} of the stations"),
      percent_text(share));
}

/// "over 30%", or "at 30%", after an `extent`.
std::string further_extent(const Outlook& outlook, double share) {
  return (outlook.locations.kind == PlaceGroup::Kind::cells ? "over " : "at ") + percent_text(share);
}

bool is_many(const Outlook& outlook) { return outlook.whole.locations.size() > most_named; }

void add_area_mean(const Outlook& outlook, const Matrix<float>& values, const char* what, Sentences& messages) {
  const Forecast& forecast = outlook.bulletin.forecast;
  // Stations may measure different things, and a mean of dates would count "none" as one.
  if (outlook.locations.kind != PlaceGroup::Kind::cells || outlook.bulletin.task.target.statistic == Statistic::onset)
    return;
  Matrix<float> normals = forecast.reference.normal, present = values;
  for (size_t i = 0; i < normals.flat().size(); ++i) {
    normals.data()[i] += 0 * values.data()[i];
    present.data()[i] += 0 * normals.data()[i];
  }
  const float mean = area_means(present, {outlook.whole})(0, 0), normal = area_means(normals, {outlook.whole})(0, 0);
  if (std::isnan(mean + normal)) return;
  const std::string units = outlook.units();
  messages.push_back(fmt::format("Over the whole area, {} {}{} for {}, {}.", what, outlook.value_text(mean),
                                 units.empty() ? "" : " " + units, outlook.valid(0),
                                 forecast.is_amount && normal > 0
                                     ? percent_text(mean / normal) + " of normal"
                                     : "against a normal of " + outlook.value_text(normal)));
}

void add_shares_of_leans(const Outlook& outlook, Sentences& messages) {
  const auto share_of = [&](Lean lean) {
    return outlook.share([&](size_t location) { return outlook.lean(outlook.locations, 0, location) == lean; });
  };
  std::array order{Lean::below, Lean::near, Lean::above};
  std::ranges::stable_sort(order, std::greater(), share_of);
  Sentences named, rest;
  for (const Lean lean : order) {
    if (share_of(lean) < least_share_named) continue;
    const std::string category = lower_case(outlook.wording.categories.at(static_cast<size_t>(lean)));
    named.push_back(named.empty()
                        ? fmt::format("{} is the likeliest outcome {}", category, extent(outlook, share_of(lean)))
                        : fmt::format("{} {}", category, further_extent(outlook, share_of(lean))));
  }
  messages.push_back(named.empty() ? fmt::format("No category is clearly favoured for {}.", outlook.valid(0))
                                   : fmt::format("For {}, {}.", outlook.valid(0), in_words(named)));
  for (const auto& [lean, words] :
       {std::pair(Lean::even, "there is no clear signal"), std::pair(Lean::unskilled, "past forecasts had no skill"),
        std::pair(Lean::dry, outlook.wording.why_no_terciles.c_str())})
    if (share_of(lean) >= least_share_named)
      rest.push_back(fmt::format(
          "{} {}", words, rest.empty() ? extent(outlook, share_of(lean)) : further_extent(outlook, share_of(lean))));
  if (!rest.empty()) messages.push_back(sentence_of(in_words(rest)));
}

void add_leaning_places(const Outlook& outlook, Sentences& messages) {
  for (const size_t category : {2, 0, 1}) {
    std::vector<std::pair<float, std::string>> places;
    for (const PlaceGroup& group : outlook.groups)
      for (size_t place = group.kind == PlaceGroup::Kind::districts ? 1 : 0; place < group.names.size(); ++place)
        if (outlook.lean(group, 0, place) == static_cast<Lean>(category) &&
            (group.covered.empty() || group.covered[place] >= least_cover_named))
          places.emplace_back(group.forecast.terciles[category](0, place), clipped(group.names[place]));
    if (places.empty()) continue;
    std::ranges::stable_sort(places, std::greater(), &std::pair<float, std::string>::first);
    Sentences names;
    for (const auto& [chance, name] : std::span(places).first(std::min(places.size(), most_named)))
      names.push_back(fmt::format("{} ({})", name, chance_text(chance)));
    if (places.size() > most_named) names.push_back(fmt::format("{} more", places.size() - most_named));
    messages.push_back(fmt::format("{} is favoured for {}.", outlook.wording.categories.at(category), in_words(names)));
  }
}

Sentences tercile_messages(const Outlook& outlook) {
  Sentences messages;
  if (is_many(outlook)) add_shares_of_leans(outlook, messages);
  add_leaning_places(outlook, messages);
  if (messages.empty())
    messages.push_back(fmt::format("No category is favoured with any skill for {}.", outlook.valid(0)));
  add_area_mean(outlook, outlook.bulletin.forecast.field.mean, "the forecast is", messages);
  return messages;
}

Sentences review_messages(const Outlook& outlook) {
  const PlaceGroup& all = outlook.locations;
  const double observed = outlook.share([&](size_t i) { return all.outcome(0, i).has_value(); });
  Sentences messages, parts;
  for (size_t category = 0; category < 3 && observed > 0; ++category) {
    const double share = outlook.share([&](size_t i) { return all.outcome(0, i) == category; }) / observed;
    if (share < least_share_named) continue;
    parts.push_back(fmt::format("{} {}", lower_case(outlook.wording.categories.at(category)),
                                parts.empty() ? extent(outlook, share) : further_extent(outlook, share)));
  }
  if (!parts.empty()) messages.push_back(fmt::format("{} was {}.", outlook.valid(0), in_words(parts)));
  // How many categories the outcome lay from the one that was favoured.
  const auto missed_by = [&](int categories) {
    return outlook.share([&](size_t i) {
      const std::optional<size_t> outcome = all.outcome(0, i);
      const Lean lean = outlook.lean(all, 0, i);
      return outcome && lean <= Lean::above &&
             std::abs(static_cast<int>(*outcome) - static_cast<int>(lean)) == categories;
    });
  };
  if (const double favoured = missed_by(0) + missed_by(1) + missed_by(2); favoured > 0)
    messages.push_back(
        fmt::format("The outlook favoured a category {}. Of that, it was right for {}, where a guess would be for 33%, "
                    "and the opposite came for {}.",
                    extent(outlook, favoured / observed), percent_text(missed_by(0) / favoured),
                    percent_text(missed_by(2) / favoured)));
  else
    messages.emplace_back("The outlook favoured no category.");
  add_area_mean(outlook, all.observed, "the observed mean is", messages);
  if (outlook.bulletin.has_values) add_area_mean(outlook, all.forecast.field.mean, "the forecast was", messages);
  return messages;
}

std::string heatwave_at(const Outlook& outlook, const PlaceGroup& group, size_t place) {
  const Heatwaves& heat = group.forecast.heatwaves;
  const size_t past = heat.past_category.rows(), last = group.forecast.leads() - 1;
  const auto category = [&](size_t ago) {
    return ago < past ? heat.past_category(past - 1 - ago, place) : missing_value;
  };
  size_t unknown = 0, days = 0;
  while (unknown < past && std::isnan(category(unknown))) ++unknown;
  while (category(unknown + days) > 0) ++days;
  const std::string name = clipped(group.names[place]),
                    length = (std::isnan(category(unknown + days)) ? "at least " : "") + counted(days, "day");
  const std::string ahead = fmt::format("The chance of one there on {} is {}.", outlook.valid(last),
                                        chance_text(heat.chances[0](last, place)));
  if (unknown == 0 && days == 0) return fmt::format("{} is not in a heatwave. {}", name, ahead);
  if (unknown == 0)
    return fmt::format("{} has been in a heatwave for {}, which is now {}. {}", name, length,
                       Heatwaves::names.at(static_cast<size_t>(category(0)) - 1), ahead);
  const std::string then =
      issue_label(group.forecast.init - static_cast<Instant>(unknown) * seconds_per_day, outlook.bulletin.task.target);
  return fmt::format("{} lacks the readings to tell whether it is in a heatwave{}. {}", name,
                     days > 0 ? fmt::format("; on {} it had been for {}", then, length) : "", ahead);
}

Sentences heatwave_messages(const Outlook& outlook) {
  const Forecast& forecast = outlook.bulletin.forecast;
  const Heatwaves& heat = forecast.heatwaves;
  const size_t last = forecast.leads() - 1;
  Sentences messages;
  if (is_many(outlook)) {
    const auto at_least = [&](float least) {
      return outlook.share([&](size_t i) { return heat.past_category(heat.past_category.rows() - 1, i) >= least; });
    };
    const auto now = [&](float least) { return at_least(least) / at_least(0); };
    const auto expected = [&](size_t category) { return area_means(heat.chances[category], {outlook.whole})(last, 0); };
    messages.push_back(fmt::format("On {} there was a marine heatwave {}, and a strong or worse one {}.",
                                   issue_label(forecast.init, outlook.bulletin.task.target), extent(outlook, now(1)),
                                   further_extent(outlook, now(2))));
    if (const double unknown = 1 - at_least(0); unknown >= least_share_named)
      messages.back() += fmt::format(" That leaves out the {} where readings are missing.", percent_text(unknown));
    messages.push_back(fmt::format("On {} one is expected {}, and a strong or worse one {}.", outlook.valid(last),
                                   extent(outlook, expected(0)), further_extent(outlook, expected(1))));
  }
  for (const PlaceGroup& group : outlook.groups)
    if (group.kind != PlaceGroup::Kind::districts && group.names.size() <= most_named)
      for (size_t place = 0; place < group.names.size(); ++place)
        if (!std::isnan(group.forecast.heatwaves.chances[0](last, place)))
          messages.push_back(heatwave_at(outlook, group, place));
  return messages;
}

std::string skill_paragraph(const Outlook& outlook) {
  const Verification& skill = outlook.bulletin.skill;
  const Input& target = outlook.bulletin.task.target;
  if (skill.issues == 0)
    return "The model was stored without the scores of its hindcast, so nothing is masked for lack of skill. A new run "
           "of its recipe adds them.";
  // A reader does not know the model by the name of its kind.
  std::string verdict = skill.verdict;
  if (const size_t at = verdict.find(", " + skill.model + " is"); at != std::string::npos)
    verdict.replace(at + 2, skill.model.size(), "it");
  return fmt::format("The model was tested on {} of {} to {}, each made without the outcome. {}",
                     counted(skill.issues, "past forecast"), valid_label(skill.valid_time.flat().front(), target),
                     valid_label(skill.valid_time.flat().back(), target), clipped(verdict, 2000));
}

std::string statistic_paragraph(const Input& target) {
  const RainRules& rules = target.rain;
  if (target.statistic == Statistic::wet_days) return fmt::format("A wet day has at least {:g} mm.", rules.wet_day);
  if (target.statistic == Statistic::dry_spell)
    return fmt::format("A dry spell is a run of days within the season with under {:g} mm each.", rules.wet_day);
  if (target.statistic != Statistic::onset) return {};
  return fmt::format(
      "The rains begin on the day by which {:g} mm have fallen within {}, unless {} in a row with under {:g} mm each "
      "start within {}. Charts count the season's first day as 1, and no onset as the day after its last.",
      rules.onset_rain, counted(rules.onset_days, "day"), counted(rules.onset_dry_days, "day"), rules.wet_day,
      counted(rules.onset_watch, "day"));
}

}  // namespace

std::vector<std::string> key_messages(const Outlook& outlook) {
  return outlook.is_review()       ? review_messages(outlook)
         : outlook.has_heatwaves() ? heatwave_messages(outlook)
                                   : tercile_messages(outlook);
}

std::vector<std::string> explanations(const Outlook& outlook) {
  const Bulletin& bulletin = outlook.bulletin;
  const std::string period =
      bulletin.forecast.normal_period.empty() ? "the training years" : period_label(bulletin.forecast.normal_period);
  Sentences paragraphs{statistic_paragraph(bulletin.task.target)};
  if (outlook.has_heatwaves())
    paragraphs.push_back(
        fmt::format("A marine heatwave is five days or more on which the sea is warmer than on nine in ten days at "
                    "that time of year in {}; breaks of up "
                    "to two days do not end it. It is moderate, strong, severe or extreme as the anomaly passes one, "
                    "two, three or four times that of "
                    "the threshold (Hobday and others, 2016 and 2018). A warm spell that is not yet five days old does "
                    "not show as observed, but counts in the chances.",
                    period));
  else
    paragraphs.push_back(
        fmt::format("The three categories are the lowest, middle and highest third of {}, so each normally has a "
                    "chance of 33%. A category is favoured if "
                    "it is the likeliest and has at least {}; the other two can still happen.",
                    period, percent_text(Outlook::least_chance)));
  if (outlook.is_review())
    paragraphs.push_back(
        fmt::format("The outlook is shown {}. One season cannot show whether chances are right; the report beside this "
                    "page scores all the forecasts that were given.",
                    bulletin.skill.maps.empty() ? "without a mask, since its file has no scores of a hindcast"
                                                : "as it was published, masked where past forecasts had no skill"));
  else
    paragraphs.push_back(skill_paragraph(outlook));
  if (!outlook.has_heatwaves() && !outlook.is_review() && bulletin.skill.issues > 0 && bulletin.mask != "none")
    paragraphs.push_back(outlook.metric == "rpss"
                             ? "A place has no skill if the chances of those past forecasts scored no better there "
                               "than 33% each: a ranked probability skill score (RPSS) of 0 or less."
                             : fmt::format("A place has no skill if the correlation of those past forecasts with the "
                                           "outcomes is {:g} or less there.",
                                           outlook.least_skill));
  std::erase(paragraphs, "");
  return paragraphs;
}

}  // namespace eofcast::report
