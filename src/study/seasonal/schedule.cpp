#include "study/seasonal/schedule.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/seasonal/pipeline.hpp"

namespace eofcast::seasonal {
namespace {

std::vector<int> years_of(const std::vector<Example>& examples) {
  std::vector<int> years(examples.size());
  std::ranges::transform(examples, years.begin(), [](const Example& example) { return example.outlook.year; });
  return years;
}

std::vector<Example> usable_years(const Record& record) {
  std::vector<Example> examples = record.examples();
  if (examples.size() > least_training_years) return examples;
  std::string reasons;
  for (const std::string& note : record.notes())
    if (note.starts_with("Dropped")) reasons += " " + note;
  throw DataError(
      "the record is too short: expected at least {} years with the target season and every predictor, found {}.{}",
      least_training_years + 1, examples.size(), reasons);
}

size_t training_count(const Record& record, const std::vector<Example>& examples, const std::string& train_until) {
  const std::optional<Period> until = parse_period(train_until, record.calendar());
  if (!until)
    throw UsageError("hindcast.train_until: expected a date such as \"1990\" or \"1990-12\", found \"{}\"",
                     train_until);
  const size_t count = std::ranges::count_if(
      examples, [&](const Example& each) { return record.last_month(each.outlook.year) < until->end; });
  if (count < least_training_years || count == examples.size()) {
    throw DataError(
        "hindcast.train_until = \"{}\": expected at least {} years to train on and 1 to test, found {} and {}; choose "
        "a year "
        "from {} to {}",
        train_until, least_training_years, count, examples.size() - count,
        examples[least_training_years - 1].outlook.year, examples.back().outlook.year - 1);
  }
  return count;
}

std::vector<Round> leaving_out(const std::vector<Example>& examples, int window, size_t every) {
  std::vector<Round> rounds;
  for (size_t i = 0; i < examples.size(); i += every) {
    Round& round = rounds.emplace_back(Round{.predicted = {examples[i]}});
    const int first = examples[i].outlook.year - (window - 1) / 2;
    std::ranges::copy_if(examples, std::back_inserter(round.training), [&](const Example& each) {
      return each.outlook.year < first || each.outlook.year >= first + window;
    });
    if (round.training.size() < least_training_years) {
      throw DataError("hindcast.leave_out = {}: expected at least {} years left to train on, found {}; leave out fewer",
                      window, least_training_years, round.training.size());
    }
  }
  return rounds;
}

}  // namespace

int default_train_until(const Record& record) {
  const std::vector<Example> examples = usable_years(record);
  return examples[std::max(least_training_years, examples.size() * 2 / 3) - 1].outlook.year;
}

std::vector<Round> schedule(const Record& record, const HindcastSettings& settings) {
  const std::vector<Example> examples = usable_years(record);
  const size_t every = settings.every.value_or(1), refit_every = settings.refit_every;
  if (settings.leave_out > 0) return leaving_out(examples, settings.leave_out, every);
  std::vector<Round> rounds;
  for (size_t i = training_count(record, examples, settings.train_until); i < examples.size(); i += every) {
    if (rounds.empty() || rounds.back().predicted.size() == refit_every)
      rounds.push_back({{examples.data(), examples.data() + i}});
    rounds.back().predicted.push_back(examples[i]);
  }
  return rounds;
}

std::string describe(const std::vector<Round>& rounds, const HindcastSettings& settings) {
  std::vector<int> predicted;
  for (const Round& round : rounds) std::ranges::copy(years_of(round.predicted), std::back_inserter(predicted));
  if (settings.leave_out > 0) {
    return fmt::format(
        "Cross-validation predicts {}, leaving out {} around each. It trains on later years too, so it is not what a "
        "forecaster could have issued at the time.",
        list_years(predicted), counted(settings.leave_out, "year"));
  }
  return fmt::format(
      "The hindcast trains on {} and predicts {}, {}.", list_years(years_of(rounds[0].training)), list_years(predicted),
      rounds.size() == 1 ? "all with one fit" : fmt::format("in {} fits, each on all earlier years", rounds.size()));
}

}  // namespace eofcast::seasonal
