#pragma once

#include <string>
#include <vector>

#include "app/stored_model.hpp"

/// Makes one record agree with what another expects of it, where that is safe, and refuses it otherwise.
namespace eofcast::app {

/// The names that messages give to the record at hand and to what it must agree with.
struct Parties {
  std::string found, wanted;
};

/// Marks a location that the record's grid or table does not have.
inline constexpr size_t off_grid = static_cast<size_t>(-1);
/// Marks a cell of the record's grid that holds no value.
inline constexpr size_t unobserved = static_cast<size_t>(-2);

/// Where each wanted location is in another space. Throws `DataError` if the two are of different kinds or
/// resolutions. The wanted grid's axes may run either way, and longitudes may follow any convention.
std::vector<size_t> match_locations(const Space& wanted, const Space& found, const Parties& parties);

/// Some columns of a matrix, with missing values for `off_grid` and `unobserved`.
Matrix<float> pick_columns(const Matrix<float>& values, const std::vector<size_t>& columns);

void conform_calendar(const TimeAxis& time, Calendar wanted, const Parties& parties);
void conform_units(Series& series, const std::string& wanted, const Parties& parties);

/// Tells whether forecasts and their observations can be the same quantity in the same units.
class Agreement {
 public:
  void add(std::span<const float> forecast, std::span<const float> observed);
  /// Throws `DataError` if they cannot. `observed` is the whole record.
  void check(const Series& observed, const Parties& parties) const;

 private:
  double count_ = 0, forecast_sum_ = 0, observed_sum_ = 0;
  bool any_negative_ = false;
};

/// The record on the model's locations and in its units. Throws `DataError` if its grid, calendar, time step or
/// units differ.
Series conform(Series series, const KnownInput& model, const std::string& label);

}  // namespace eofcast::app
