// Any text, as a table or as CPT, gives a record with a sound time axis or an `Error`.

#include <cstdint>

#include "checks.hpp"
#include "core/error.hpp"
#include "io/cpt/cpt_dataset.hpp"
#include "io/table/tables.hpp"

namespace eofcast::fuzz {
namespace {

void check_part(const io::Part& part) {
  const io::Slab all{{0, part.times.stamps.size()}, {0, part.layout->rows}, {0, part.layout->columns}};
  std::vector<float> values(all.size());
  part.open()->read(all, values);
  check_timeline(part);
}

void read_text(std::string_view text) {
  if (!text.starts_with("xmlns")) return check_part(io::join_tables({io::parse_table(text, "table", {})}, {}, {}));
  const auto dataset = io::parse_cpt(text, "cpt", {});
  for (const io::Offer& offer : dataset->offers()) check_part(dataset->part(offer.variable.name));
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
