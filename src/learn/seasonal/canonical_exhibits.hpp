#pragma once

#include <vector>

#include "data/exhibit.hpp"
#include "learn/training_set.hpp"

namespace eofcast::seasonal {

/// The loadings and time series of canonical pairs. Both matrices are pair x training year, with rows of length 1.
std::vector<Exhibit> canonical_exhibits(const TrainingSet& training, const Matrix<double>& predictor_series,
                                        const Matrix<double>& target_series);

}  // namespace eofcast::seasonal
