// The input is a container's files: each starts at a line "== name". They are read as a Zarr store and as a workbook
// in each format.

#include <algorithm>
#include <cstdint>
#include <map>

#include "checks.hpp"
#include "core/error.hpp"
#include "io/workbook/sheet.hpp"
#include "io/zarr/zarr_store.hpp"

namespace eofcast::fuzz {
namespace {

using Files = std::map<std::string, std::string>;

Files files_of(std::string_view input) {
  Files files;
  while (input.starts_with("== ") && input.find('\n') != input.npos) {
    const size_t start = input.find('\n') + 1, end = std::min(input.find("\n== ", start), input.size());
    files[std::string(input.substr(3, start - 4))] = input.substr(start, end - start);
    input.remove_prefix(std::min(end + 1, input.size()));
  }
  return files;
}

void check_store(const Files& files) {
  const auto size = [&](const std::string& key) {
    return files.contains(key) ? std::optional(files.at(key).size()) : std::nullopt;
  };
  const auto read = [&](const std::string& key, size_t offset, size_t length) {
    require(offset + length <= files.at(key).size());
    return files.at(key).substr(offset, length);
  };
  const auto store = io::open_zarr({"store", {"", "a/", "a/b/"}, size, read});
  for (int variable = 0; variable < store->variable_count(); ++variable) {
    store->text(variable, "units");
    store->numbers(variable, "_FillValue");
    store->attribute_type(variable, "valid_range");
    double count = 1, chunk = 1;
    for (const int dimension : store->dimensions(variable))
      count *= static_cast<double>(store->dimension_length(dimension));
    for (const size_t side : store->chunks(variable)) chunk *= static_cast<double>(side);
    if (std::max(count, chunk) > 1e4) continue;
    const size_t found = store->is_numeric(variable) ? store->values(variable).size() : store->strings(variable).size();
    require(found == static_cast<size_t>(count));
  }
}

/// A sheet may repeat a cell up to the limit of size, which is past the fuzzer's limit of memory.
bool repeats_little(std::string_view xml) {
  for (size_t at = 0; (at = xml.find("repeated", at + 1)) != xml.npos;)
    if (xml.substr(at + 8, 2) != "=\"" || xml.find('"', at + 10) > at + 12) return false;
  return true;
}

void check_sheets(const std::vector<io::Worksheet>& sheets) {
  for (const io::Worksheet& sheet : sheets) {
    const std::string text = sheet.csv(false, "book");
    require(text.ends_with('\n') && std::ranges::count(text, '"') % 2 == 0);
  }
}

template <class Check>
void allowing_refusal(Check check) {
  try {
    check();
  } catch (const Error&) {
    return;
  }
}

}  // namespace
}  // namespace eofcast::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, size_t size) {
  using namespace eofcast;
  const fuzz::Files files = fuzz::files_of({reinterpret_cast<const char*>(bytes), size});
  const io::XmlParts parts = [&](const std::string& name) { return files.contains(name) ? files.at(name) : ""; };
  fuzz::allowing_refusal([&] { fuzz::check_store(files); });
  fuzz::allowing_refusal([&] { fuzz::check_sheets(io::xlsx_sheets(parts, "book")); });
  if (fuzz::repeats_little(parts("content.xml")))
    fuzz::allowing_refusal([&] { fuzz::check_sheets(io::ods_sheets(parts, "book")); });
  fuzz::allowing_refusal([&] {
    std::vector<io::Worksheet> sheets(1, io::Worksheet("only"));
    io::add_xls_numbers(parts("Workbook"), sheets);
    fuzz::check_sheets(sheets);
  });
  return 0;
}
