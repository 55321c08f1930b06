#include "io/dataset.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/cpt/cpt_dataset.hpp"
#include "io/file_kind.hpp"
#include "io/grib/grib_dataset.hpp"
#include "io/netcdf/netcdf_dataset.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"

namespace eofcast::io {

std::unique_ptr<Dataset> open_dataset(const std::string& path, const Source& source) {
  switch (file_kind(path)) {
    case FileKind::table:
      throw DataError("{} is a table, where a NetCDF, GRIB or CPT file is expected; give files of one kind", path);
    case FileKind::archive:
      throw DataError("{} is an archive within an archive, or among files that are not; unpack it", path);
    case FileKind::snapshots:
      throw DataError("{} holds snapshots, where a NetCDF, GRIB or CPT file is expected; give files of one kind", path);
    case FileKind::cpt:
      return parse_cpt(read_text_file(path, source.encoding), path, source);
    case FileKind::grib:
      return open_grib(path, source);
    default:
      return open_netcdf(path, source);
  }
}

const Offer* find_offer(const std::vector<Offer>& offers, const std::string& name) {
  for (const Offer& offer : offers)
    if (offer.variable.name == name || (!name.empty() && (offer.path == name || offer.path == "/" + name)))
      return &offer;
  if (const size_t bar = name.find('|'); bar != std::string::npos) {
    const Offer* first = find_offer(offers, name.substr(0, bar));
    return first ? first : find_offer(offers, name.substr(bar + 1));
  }
  for (const Offer& offer : offers)
    if (lower_case(offer.variable.name) == lower_case(name) || (!name.empty() && offer.alias == name)) return &offer;
  return nullptr;
}

std::string obvious_variable(const std::vector<Offer>& offers, const std::string& path, const std::string& key) {
  if (offers.empty()) throw DataError("{}: the file has no variable with data", path);
  std::vector<Offer> best = offers;
  const int merit = std::ranges::max_element(offers, {}, &Offer::merit)->merit;
  std::erase_if(best, [&](const Offer& offer) { return offer.merit < merit; });
  if (best.size() > 1)
    throw UsageError("{} has several variables: {}; choose one with `{}`", path, listed(names_of(offers), 30), key);
  return best.front().variable.name;
}

std::vector<std::string> names_of(const std::vector<Offer>& offers) {
  std::vector<std::string> names;
  names.reserve(offers.size());
  for (const Offer& offer : offers) names.push_back(offer.variable.name);
  return names;
}

}  // namespace eofcast::io
