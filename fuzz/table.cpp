// Any text, as a table or as CPT, gives a record with a sound time axis or an `Error`. First lines that start with @
// set a key, as in "@recode T = 0". Read again with the codes, order of dates and decimal mark that were decided, a
// table gives the same record. The keys of its layout are tried too, but a damaged header may make them miss.

#include <cstdint>
#include <cstring>

#include "checks.hpp"
#include "core/error.hpp"
#include "io/cpt/cpt_dataset.hpp"
#include "io/table/tables.hpp"

namespace eofcast::fuzz {
namespace {

std::vector<float> checked_values(const io::Part& part) {
  const io::Slab all{{0, part.times.stamps.size()}, {0, part.layout->rows}, {0, part.layout->columns}};
  std::vector<float> values(all.size());
  part.open()->read(all, values);
  check_timeline(part);
  return values;
}

io::Source take_keys(std::string_view& text) {
  io::Source source;
  for (size_t end = 0; text.starts_with('@') && (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    for (const Key& key : source.keys()) {
      if (!text.starts_with("@" + key.name + " ")) continue;
      const std::string_view value = text.substr(0, end).substr(key.name.size() + 2);
      if (const auto* list = std::get_if<std::vector<std::string>*>(&key.slot)) (*list)->emplace_back(value);
      if (const auto* count = std::get_if<std::optional<int>*>(&key.slot)) **count = static_cast<int>(value.size());
    }
  }
  return source;
}

void read_table(std::string_view text) {
  const io::Source source = take_keys(text);
  io::Source decided, found;
  const io::Part part =
      io::join_tables({io::parse_table(text, "table", source)}, source, {.decided = &decided, .found = &found});
  for (const auto key : {&io::Source::time_columns, &io::Source::station_column, &io::Source::value_columns})
    decided.*key = source.*key;
  const std::vector<float> values = checked_values(part);
  const io::Part again = [&]() noexcept {  // NOLINT(bugprone-exception-escape): a refusal now is a fault
    return io::join_tables({io::parse_table(text, "table", decided)}, decided, {});
  }();
  require(again.times.stamps == part.times.stamps && again.layout->names == part.layout->names);
  require(std::memcmp(values.data(), checked_values(again).data(), values.size() * sizeof(float)) == 0);
  checked_values(io::join_tables({io::parse_table(text, "table", found)}, found, {}));
}

void read_text(std::string_view text) {
  if (!text.starts_with("xmlns")) return read_table(text);
  const auto dataset = io::parse_cpt(text, "cpt", {});
  for (const io::Offer& offer : dataset->offers()) checked_values(dataset->part(offer.variable.name));
}

}  // namespace
}  // namespace eofcast::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, size_t size) {
  try {
    eofcast::fuzz::read_text({reinterpret_cast<const char*>(bytes), size});
  } catch (const eofcast::Error&) {
    return 0;
  }
  return 0;
}
