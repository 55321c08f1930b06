#include "learn/seasonal/gram_modes.hpp"

#include <algorithm>
#include <numeric>

#include "core/archive_list.hpp"
#include "core/linalg.hpp"

namespace eofcast::seasonal {

std::vector<double> times(View<const double> matrix, std::span<const double> vector) {
  require_intact(matrix.rows() == 0 || matrix.columns() == vector.size());
  std::vector<double> result(matrix.rows());
  for (size_t r = 0; r < result.size(); ++r)
    result[r] = std::inner_product(vector.begin(), vector.end(), matrix.row(r).begin(), 0.0);
  return result;
}

GramModes GramModes::fit(Matrix<double> gram) {
  const size_t years = gram.rows();
  GramModes modes{.centre = times(gram, std::vector<double>(years, 1.0 / years))};
  const double mean = std::accumulate(modes.centre.begin(), modes.centre.end(), 0.0) / years;
  double trace = 0;
  for (size_t r = 0; r < years; ++r) {
    trace += gram(r, r);
    for (size_t c = 0; c < years; ++c) gram(r, c) += mean - modes.centre[r] - modes.centre[c];
  }
  const linalg::Spectrum spectrum = linalg::eigen_symmetric(std::move(gram));
  // The products were summed in single precision.
  const size_t rank = std::ranges::count_if(spectrum.values, [&](double value) { return value > 1e-6 * trace; });
  modes.squares.assign(spectrum.values.begin(), spectrum.values.begin() + rank);
  modes.series = Matrix<double>::copy_of(spectrum.vectors.view().row_range(0, rank));
  return modes;
}

std::vector<double> GramModes::locate(std::span<const double> products) const {
  require_intact(products.size() == centre.size());
  std::vector<double> centred(centre.size());
  std::ranges::transform(products, centre, centred.begin(), std::minus());
  std::vector<double> place = times(series, centred);
  for (size_t mode = 0; mode < size(); ++mode) place[mode] /= squares[mode];
  return place;
}

Archive GramModes::save() const {
  Archive archive;
  archive.put("squares", squares);
  archive.put("series", series);
  archive.put("centre", centre);
  return archive;
}

GramModes GramModes::load(const Archive& archive) {
  GramModes modes{archive.get<std::vector<double>>("squares"), archive.get<Matrix<double>>("series"),
                  archive.get<std::vector<double>>("centre")};
  require_intact(modes.series.rows() == modes.size() &&
                 (modes.size() == 0 || modes.series.columns() == modes.centre.size()));
  return modes;
}

}  // namespace eofcast::seasonal
