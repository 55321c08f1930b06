#include "data/forecast.hpp"

#include <algorithm>
#include <cmath>

namespace eofcast {

Matrix<float> Forecast::anomaly() const {
  Matrix<float> values = field.mean;
  std::ranges::transform(values.flat(), reference.normal.flat(), values.data(), std::minus());
  return values;
}

Matrix<float> Forecast::percent_of_normal(Matrix<float> values) const {
  for (size_t i = 0; i < values.flat().size(); ++i) {
    const float normal = reference.normal.data()[i];
    values.data()[i] =
        normal > 0 && !std::isnan(reference.lower_tercile.data()[i]) ? 100 * values.data()[i] / normal : missing_value;
  }
  return values;
}

}  // namespace eofcast
