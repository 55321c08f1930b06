#include "io/output/source_labels.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/cpt/cpt_blocks.hpp"
#include "io/file_kind.hpp"
#include "io/netcdf_file.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"

namespace eofcast::io {
namespace {

/// The last method that applies to time, as "mean" in "time: maximum within days time: mean over days".
std::string time_method(const std::string& cell_methods) {
  std::string method;
  bool of_time = false;
  for (const std::string_view word : split(cell_methods)) {
    if (of_time && !word.ends_with(':')) method = word;
    of_time = word.ends_with(':') && (of_time || word == "t:" || lower_case(word).find("time") != std::string::npos);
  }
  return is_one_of(method, {"point", "sum", "mean", "maximum", "minimum", "median"}) ? method : "";
}

}  // namespace

SourceLabels SourceLabels::of(const Source& local, const std::string& variable) try {
  SourceLabels labels;
  const std::string& path = local.files.back();
  const FileKind kind = file_kind(path);
  if (kind == FileKind::classic_netcdf || kind == FileKind::netcdf4) {
    const NetcdfFile file = NetcdfFile::open(path);
    if (const auto found = file.find_variable(variable))
      labels.cell_method = time_method(file.text(*found, "cell_methods"));
  } else if (kind == FileKind::cpt) {
    for (const CptBlock& block : parse_blocks(read_text_file(path, local.encoding), path, {}))
      for (size_t i = 0; i < block.names.size(); ++i)
        if (!block.names[i].empty()) labels.station_names.emplace(block.columns[i], block.names[i]);
  }
  return labels;
} catch (const DataError&) {
  return {};  // a damaged file that the reader had no need of
}

}  // namespace eofcast::io
