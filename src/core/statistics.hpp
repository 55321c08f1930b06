#pragma once

namespace eofcast {

/// The textbook distributions. This is the only user of Boost.Math, which is slow to compile.

double normal_below(double deviate);
double normal_quantile(double level);
double student_quantile(double freedom, double level);
/// With a scale of 1, to the precision of a float.
double gamma_below(double shape, double value);
double gamma_quantile(double shape, double level);
/// The most likely shape, from the logarithm of a sample's mean less the mean of its logarithms, which is above 0.
double gamma_shape(double log_ratio);
/// The chance of an F statistic at least this large, with 1 and `freedom` degrees of freedom.
double f_test_probability(double statistic, double freedom);

}  // namespace eofcast
