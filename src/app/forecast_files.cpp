#include "app/forecast_files.hpp"

#include <algorithm>
#include <set>

#include "app/conform.hpp"
#include "app/recipe/recipe.hpp"
#include "core/error.hpp"
#include "io/file_kind.hpp"

namespace eofcast::app {

VerifyFiles VerifyFiles::of(const std::string& first, const std::vector<std::string>& others, Monitor& monitor) {
  VerifyFiles files{io::resolve_files({.files = {anchored(first)}}, {}, monitor)};
  std::set<std::string> seen(files.forecasts.begin(), files.forecasts.end());
  for (const std::string& pattern : others)
    for (const std::string& path : io::resolve_files({.files = {anchored(pattern)}}, {}, monitor)) {
      monitor.check();
      if (seen.insert(path).second) (io::holds_forecasts(path) ? files.forecasts : files.observations).push_back(path);
    }
  // If the first holds none, its reader will say that the order is wrong.
  if (files.observations.empty() &&
      (io::holds_forecasts(files.forecasts.front()) || io::file_kind(files.forecasts.front()) == io::FileKind::cpt))
    throw UsageError("verify needs the observations too; all the files given hold forecasts");
  return files;
}

ForecastFiles::ForecastFiles(std::vector<std::string> paths, std::string variable)
    : paths_(std::move(paths)),
      variable_(std::move(variable)),
      reader_(io::ForecastSource::open(paths_.front(), variable_)),
      layout_(reader_->layout()) {}

const io::ForecastSource& ForecastFiles::open(size_t file) const {
  if (reader_ && opened_ == file) return *reader_;
  opened_ = file;
  reader_.reset();
  reader_ = io::ForecastSource::open(paths_[file], variable_);
  const io::ForecastLayout& own = reader_->layout();
  const Parties parties{paths_[file], paths_.front()};
  conform_calendar({own.calendar}, layout_.calendar, parties);
  const auto quantity = [](const io::ForecastLayout& of) {
    const std::string season =
        fmt::format(", {} of {}", describe(of.statistic), describe(of.season.value_or(Season{})));
    return fmt::format("{} ({}){}", of.variable.name, of.variable.units, of.season ? season : "");
  };
  if (quantity(own) != quantity(layout_))
    throw DataError("{}: expected forecasts of {}, as in {}, found {}; verify them apart", parties.found,
                    quantity(layout_), parties.wanted, quantity(own));
  const std::vector<size_t> matches = match_locations(layout_.space, own.space, parties);
  if (own.space.size() != matches.size() || !std::ranges::is_sorted(matches) || matches.back() == off_grid)
    throw DataError("{}: expected the places of {}, in the same order; verify them apart", parties.found,
                    parties.wanted);
  return *reader_;
}

}  // namespace eofcast::app
