#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/guidance/forecast_part.hpp"
#include "io/part.hpp"
#include "io/source.hpp"

namespace eofcast::io {

/// A variable that a file has.
struct Offer {
  Variable variable;
  /// Another name that it goes by.
  std::string alias;
  /// Higher for a likelier subject of a forecast: a field in time, rather than its error, a flag or a mask.
  int merit = 0;
  /// As in "/group/name".
  std::string path = {};
};

/// An open file of named variables: NetCDF, Zarr, GRIB or CPT.
class Dataset {
 public:
  virtual ~Dataset() = default;
  virtual std::vector<Offer> offers() const = 0;
  /// `name` is that of one of the offers.
  virtual Part part(const std::string& name) const = 0;
  /// The same variable by start, lead, member and model. Throws `DataError` if it has no starts and leads.
  virtual ForecastPart forecasts(const std::string& name, const ForecastTarget& target) const = 0;
  /// A text attribute of the whole file; empty if it has none.
  virtual std::string attribute(const std::string& /*name*/) const { return {}; }
};

/// Throws `DataError` for a table, which has one variable and no name for it.
std::unique_ptr<Dataset> open_dataset(const std::string& path, const Source& source);

/// The offer that goes by a name, in any case if none matches exactly; or null. "old|new" gives alternatives.
const Offer* find_offer(const std::vector<Offer>& offers, const std::string& name);

/// The name of the one obvious variable. If there is none, a `UsageError` asks for `key`.
std::string obvious_variable(const std::vector<Offer>& offers, const std::string& path, const std::string& key);

std::vector<std::string> names_of(const std::vector<Offer>& offers);

}  // namespace eofcast::io
