#include "app/foreign_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/summary.hpp"

namespace eofcast::app {

void commit_results(io::RunFolder& folder, const std::vector<std::string>& results,
                    const std::vector<std::string>& outdated, Monitor& monitor) {
  const auto is_there = [&](const std::string& name) { return std::filesystem::exists(folder.path(name)); };
  std::vector<std::string> ours, remarks;
  if (is_there("summary.json")) ours = files_in_summary(io::read_text(folder.path("summary.json")));
  if (!ours.empty()) ours.insert(ours.end(), {"summary.json", journal_name});
  for (const std::string& name : results) {
    if (is_there(name) && std::ranges::count(ours, name) == 0)
      remarks.push_back(fmt::format("{} was not an earlier result, and is kept as {}", name, folder.keep(name)));
  }
  std::set<std::string> either(folder.drafted().begin(), folder.drafted().end());
  either.insert(ours.begin(), ours.end());
  folder.commit(outdated, incomplete_summary({either.begin(), either.end()}));
  for (const std::string& remark : remarks) monitor.say(remark);
}

}  // namespace eofcast::app
