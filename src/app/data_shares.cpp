#include "app/data_shares.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "app/conform.hpp"
#include "app/inputs.hpp"
#include "core/error.hpp"
#include "core/platform.hpp"
#include "core/text.hpp"
#include "io/download.hpp"
#include "io/guidance/guidance_reader.hpp"
#include "io/output/forecast_reader.hpp"

namespace eofcast::app {
namespace {

namespace fs = std::filesystem;

/// Analyses also come with starts and leads, but not with several that reach beyond a day.
bool surely_forecasts(const Guidance& source) {
  return std::ranges::any_of(source.starts, [](const Guidance::Start& start) {
    return start.periods.size() > 1 && start.periods.back().end > start.time + seconds_per_day;
  });
}

class DataShares {
 public:
  DataShares(const StoredModel& model, const ModelRequest& request, Recipe& recipe, Monitor& monitor)
      : model_(model), request_(request), recipe_(recipe), monitor_(monitor) {
    for (size_t position = 0; position < recipe_.sources().size(); ++position) {
      const std::string own = files_key(position), table = own.substr(0, own.find('.'));
      const auto names_files = [&](const std::string& text) {
        return text.starts_with(own) || text.starts_with(table + ".files=");
      };
      if (std::ranges::none_of(request.overrides, names_files))
        (position < model_.inputs.size() ? open_ : open_guidance_).push_back(position);
    }
  }

  void share_out() {
    if (open_.empty() && open_guidance_.empty() && !request_.data.empty())
      throw UsageError("--set names the files of every input, so give no others");
    std::vector<std::vector<std::string>> shares(recipe_.sources().size());
    for (const std::string& given : request_.data) {
      const std::string path = anchored(given);
      const std::vector<size_t> guided = guidance_for(path);
      if (!one_source(guided)) refuse_choice(path, guided);
      for (const size_t position : guided.empty() ? takers_of(path) : guided) shares[position].push_back(path);
    }
    for (const std::vector<size_t>& positions : {open_, open_guidance_}) {
      for (const size_t position : positions) {
        std::vector<std::string>& files = source(position).files;
        std::string label = recipe_.table_of(position);
        std::ranges::replace(label, '.', ' ');
        if (!shares[position].empty())
          files = shares[position];
        else
          monitor_.say(fmt::format("{}: no file given, so reading {}", label, files.front()));
      }
    }
  }

 private:
  io::Source& source(size_t position) { return *recipe_.sources()[position]; }

  std::string files_key(size_t position) const { return recipe_.table_of(position) + ".files="; }

  bool fits(const std::string& path, size_t position) {
    io::Source trial = source(position);
    trial.files = {path};
    trial.from = "";
    try {
      Monitor silent;
      const Series series = io::read_series(trial, {.last_rows = 2}, silent);
      const std::vector<size_t> matches = match_locations(model_.inputs[position].space, series.space, {});
      return std::ranges::count(matches, off_grid) < std::ssize(matches);
    } catch (const Error&) {
      return false;
    }
  }

  bool one_source(const std::vector<size_t>& takers) {
    return std::ranges::all_of(takers, [&](size_t at) { return source(at).files == source(takers.front()).files; });
  }

  [[noreturn]] void refuse_choice(const std::string& path, const std::vector<size_t>& takers) {
    std::vector<std::string> choices;
    choices.reserve(takers.size());
    for (const size_t at : takers)
      choices.push_back(fmt::format("--set {}FILE in place of {}", files_key(at),
                                    fs::path(source(at).files.front()).filename().string()));
    throw UsageError("{} fits several inputs; say which it is for, with {}", io::public_url(path),
                     fmt::join(choices, ", or "));
  }

  /// Those of some sources whose paths or globs end in the file's name.
  std::vector<size_t> namesakes(const std::string& path, std::vector<size_t> positions) {
    const fs::path name = fs::path(path).filename();
    std::erase_if(positions, [&](size_t at) {
      return std::ranges::none_of(source(at).files, [&](const fs::path& old) {
        return old.filename() == name || platform::name_matches(old.filename(), name);
      });
    });
    return positions;
  }

  /// Of several tables that a file fits, those that its name points to.
  std::vector<size_t> narrowed(const std::string& path, const std::vector<size_t>& takers) {
    if (one_source(takers)) return takers;
    if (auto named = namesakes(path, takers); !named.empty() && one_source(named)) return named;
    const std::string file = lower_case(fs::path(path).filename().string());
    std::vector<size_t> mentioned;
    std::ranges::copy_if(takers, std::back_inserter(mentioned), [&](size_t at) {
      const std::string& name = recipe_.guidance[at - model_.inputs.size()].name;
      return !name.empty() && file.find(lower_case(name)) != std::string::npos;
    });
    return mentioned.empty() ? takers : mentioned;
  }

  /// The guidance that a file is for. None if it is for a record.
  std::vector<size_t> guidance_for(const std::string& path) {
    if (open_guidance_.empty()) return {};
    const KnownInput& known = model_.inputs.front();
    const Input target = input_of(recipe_.target, 0, {known.variable, known.time, known.space});
    std::vector<size_t> takers;
    std::string failure;
    bool sure = false;
    for (const size_t at : open_guidance_) {
      io::Source trial = source(at);
      trial.files = {path};
      try {
        sure |= std::ranges::any_of(io::read_guidance(trial, target, monitor_).models, surely_forecasts);
        takers.push_back(at);
      } catch (const Error& error) {
        monitor_.check();
        failure = error.what();
      }
    }
    if (sure) return narrowed(path, takers);
    const std::vector<size_t> named = namesakes(path, open_guidance_);
    if (named.empty() && !namesakes(path, open_).empty()) return {};
    std::vector<size_t> records;
    std::ranges::copy_if(open_, std::back_inserter(records), [&](size_t at) { return fits(path, at); });
    if (!takers.empty()) {
      takers = narrowed(path, takers);
      if (named.empty()) takers.insert(takers.end(), records.begin(), records.end());
      return takers;
    }
    if (!records.empty() || !namesakes(path, open_).empty()) return {};
    // It may not have arrived, which only reading it in earnest can tell from damage.
    if (!named.empty()) return narrowed(path, named);
    if (open_.empty() || io::holds_forecasts(path)) throw DataError("{}", failure);
    return {};
  }

  /// The inputs that were read from a file of the same name or, failing that, the ones that the file fits.
  std::vector<size_t> takers_of(const std::string& path) {
    if (open_.size() < 2) return open_;
    std::vector<size_t> takers;
    const auto same_name = [&](const std::string& old) {
      return fs::path(old).filename() == fs::path(path).filename();
    };
    std::ranges::copy_if(open_, std::back_inserter(takers),
                         [&](size_t at) { return std::ranges::any_of(source(at).files, same_name); });
    if (!takers.empty() && one_source(takers)) return takers;
    takers.clear();
    std::ranges::copy_if(open_, std::back_inserter(takers), [&](size_t at) { return fits(path, at); });
    if (!one_source(takers)) refuse_choice(path, takers);
    // Reading it as the first input will say what is wrong with it.
    return takers.empty() ? std::vector{open_.front()} : takers;
  }

  const StoredModel& model_;
  const ModelRequest& request_;
  Recipe& recipe_;
  Monitor& monitor_;
  /// The inputs and the guidance whose files `--set` does not name, as positions among the recipe's sources.
  std::vector<size_t> open_, open_guidance_;
};

}  // namespace

void share_out_data(const StoredModel& model, const ModelRequest& request, Recipe& recipe, Monitor& monitor) {
  DataShares(model, request, recipe, monitor).share_out();
}

}  // namespace eofcast::app
