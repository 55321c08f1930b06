#pragma once

#include <vector>

#include "core/matrix.hpp"

/// Dense linear algebra on OpenBLAS and LAPACK. OpenBLAS is kept to one thread, since its bits depend on its
/// thread count; large products are cut into fixed blocks and shared out by `parallel_for`.
namespace eofcast::linalg {

/// out = scale * op(a) * op(b) + keep * out
struct Product {
  bool transpose_a = false;
  bool transpose_b = false;
  double scale = 1;
  double keep = 0;
};

void multiply_into(View<float> out, View<const float> a, View<const float> b, Product how = {});
void multiply_into(View<double> out, View<const double> a, View<const double> b, Product how = {});
Matrix<float> multiply(View<const float> a, View<const float> b, Product how = {});
Matrix<double> multiply(View<const double> a, View<const double> b, Product how = {});

/// The symmetric product a' a, or a a' with `of_rows`, at half the cost of `multiply`.
Matrix<float> gram(View<const float> a, bool of_rows = false);
Matrix<double> gram(View<const double> a, bool of_rows = false);

Matrix<double> transposed(View<const double> a);

/// Solves a x = b for symmetric, positive semi-definite a. A singular a gives the solution of least norm.
Matrix<double> solve_symmetric(View<const double> a, View<const double> b);

/// Eigenvalues of a symmetric matrix from the largest down, with one eigenvector in each row.
struct Spectrum {
  std::vector<double> values;
  Matrix<double> vectors;
};
/// All pairs, or only the first `count`.
Spectrum eigen_symmetric(Matrix<double> a, size_t count = 0);

/// a = left * diag(values) * right, in economy size.
struct Singular {
  Matrix<double> left;
  std::vector<double> values;
  Matrix<double> right;
};
Singular svd(Matrix<double> a);

/// The largest modulus among the eigenvalues of a square matrix.
double spectral_radius(Matrix<double> a);

}  // namespace eofcast::linalg
