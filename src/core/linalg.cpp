#include "core/linalg.hpp"

#include <cblas.h>

// Spares this file <complex>: no complex routine is called.
#define lapack_complex_float float _Complex
#define lapack_complex_double double _Complex
#include <lapacke.h>

#include <algorithm>
#include <cmath>

#include "core/blas_threads.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"

namespace eofcast::linalg {
namespace {

int narrow(size_t count) { return static_cast<int>(count); }

template <class T>
int leading(View<T> matrix) {
  return narrow(std::max<size_t>(matrix.stride(), 1));
}

void require(int status, const char* job) {
  if (status != 0)
    throw Error("{} failed (LAPACK status {}); the data may hold values too large to square", job, status);
}

template <class T>
void product(View<T> out, View<const T> a, View<const T> b, const Product& how) {
  const OneBlasThread alone;
  const auto side = [](bool transpose) { return transpose ? CblasTrans : CblasNoTrans; };
  const auto call = [&](auto gemm) {
    gemm(CblasRowMajor, side(how.transpose_a), side(how.transpose_b), narrow(out.rows()), narrow(out.columns()),
         narrow(how.transpose_a ? a.rows() : a.columns()), static_cast<T>(how.scale), a.data(), leading(a), b.data(),
         leading(b), static_cast<T>(how.keep), out.data(), leading(out));
  };
  if constexpr (std::is_same_v<T, float>) {
    call(cblas_sgemm);
  } else {
    call(cblas_dgemm);
  }
}

/// A block size that cuts a long side into a few parts, by the shape alone.
size_t block_of(size_t side) { return std::max<size_t>(128, (side / 16 + 63) / 64 * 64); }

template <class T>
void blocked_product(View<T> out, View<const T> a, View<const T> b, const Product& how) {
  const size_t rows = how.transpose_a ? a.columns() : a.rows(), inner = how.transpose_a ? a.rows() : a.columns();
  const size_t columns = how.transpose_b ? b.rows() : b.columns();
  if (inner != (how.transpose_b ? b.columns() : b.rows()) || rows != out.rows() || columns != out.columns()) {
    throw Error("cannot multiply {} x {} by {} x {} into {} x {}", a.rows(), a.columns(), b.rows(), b.columns(),
                out.rows(), out.columns());
  }
  if (out.empty()) return;
  if (rows * columns * inner < 4'000'000) {
    product(out, a, b, how);
  } else if (rows >= columns) {
    parallel_blocks(rows, block_of(rows), [&](size_t first, size_t count) {
      product(out.row_range(first, count), how.transpose_a ? a.column_range(first, count) : a.row_range(first, count),
              b, how);
    });
  } else {
    parallel_blocks(columns, block_of(columns), [&](size_t first, size_t count) {
      product(out.column_range(first, count), a,
              how.transpose_b ? b.row_range(first, count) : b.column_range(first, count), how);
    });
  }
}

template <class T>
Matrix<T> new_product(View<const T> a, View<const T> b, const Product& how) {
  Matrix<T> out(how.transpose_a ? a.columns() : a.rows(), how.transpose_b ? b.rows() : b.columns());
  blocked_product(out.view(), a, b, how);
  return out;
}

template <class T>
Matrix<T> symmetric_product(View<const T> a, bool of_rows) {
  const size_t size = of_rows ? a.rows() : a.columns(), inner = of_rows ? a.columns() : a.rows();
  Matrix<T> out(size, size);
  if (a.empty()) return out;
  const auto part = [&](size_t first, size_t count) {
    return of_rows ? a.row_range(first, count) : a.column_range(first, count);
  };
  // Each band of rows gets its triangle on the diagonal and the rectangle to the left of it.
  parallel_blocks(size, 256, [&](size_t first, size_t count) {
    const View<T> band = out.view().row_range(first, count);
    const auto triangle = [&](auto syrk) {
      const OneBlasThread alone;
      syrk(CblasRowMajor, CblasLower, of_rows ? CblasNoTrans : CblasTrans, narrow(count), narrow(inner), T{1},
           part(first, count).data(), leading(a), T{0}, &band(0, first), narrow(size));
    };
    if constexpr (std::is_same_v<T, float>) {
      triangle(cblas_ssyrk);
    } else {
      triangle(cblas_dsyrk);
    }
    if (first > 0) product(band.column_range(0, first), part(first, count), part(0, first), {!of_rows, of_rows});
  });
  for (size_t r = 0; r < size; ++r)
    for (size_t c = 0; c < r; ++c) out(c, r) = out(r, c);
  return out;
}

Matrix<double> solve_least_norm(View<const double> a, View<const double> b) {
  const Spectrum spectrum = eigen_symmetric(Matrix<double>::copy_of(a));
  Matrix<double> along = multiply(spectrum.vectors, b);
  for (size_t r = 0; r < along.rows(); ++r) {
    const double inverse = spectrum.values[r] > 1e-11 * spectrum.values[0] ? 1 / spectrum.values[r] : 0;
    for (double& value : along.row(r)) value *= inverse;
  }
  return multiply(spectrum.vectors, along, {.transpose_a = true});
}

}  // namespace

void multiply_into(View<float> out, View<const float> a, View<const float> b, Product how) {
  blocked_product(out, a, b, how);
}
void multiply_into(View<double> out, View<const double> a, View<const double> b, Product how) {
  blocked_product(out, a, b, how);
}
Matrix<float> multiply(View<const float> a, View<const float> b, Product how) { return new_product(a, b, how); }
Matrix<double> multiply(View<const double> a, View<const double> b, Product how) { return new_product(a, b, how); }
Matrix<float> gram(View<const float> a, bool of_rows) { return symmetric_product(a, of_rows); }
Matrix<double> gram(View<const double> a, bool of_rows) { return symmetric_product(a, of_rows); }

Matrix<double> transposed(View<const double> a) {
  Matrix<double> out(a.columns(), a.rows());
  for (size_t r = 0; r < a.rows(); ++r)
    for (size_t c = 0; c < a.columns(); ++c) out(c, r) = a(r, c);
  return out;
}

Matrix<double> solve_symmetric(View<const double> a, View<const double> b) {
  if (b.empty()) return {b.rows(), b.columns()};
  const OneBlasThread alone;
  const int size = narrow(a.rows());
  Matrix<double> factor = Matrix<double>::copy_of(a), solution = transposed(b);
  bool regular = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, factor.data(), size) == 0;
  // Rounding lets some singular matrices through the factorisation, with a pivot that is all noise.
  for (size_t i = 0; regular && i < a.rows(); ++i) regular = factor(i, i) * factor(i, i) > 1e-12 * a(i, i);
  if (!regular) return solve_least_norm(a, b);
  LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', size, narrow(b.columns()), factor.data(), size, solution.data(), size);
  return transposed(solution);
}

Spectrum eigen_symmetric(Matrix<double> a, size_t count) {
  const size_t size = a.rows();
  if (size == 0) return {};
  const OneBlasThread alone;
  if (count == 0 || count > size) count = size;
  Spectrum result{std::vector<double>(size), Matrix<double>(count, size)};
  std::vector<int> support(2 * size);
  int found = 0;
  require(LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', count == size ? 'A' : 'I', 'L', narrow(size), a.data(), narrow(size), 0,
                         0, narrow(size - count + 1), narrow(size), 0, &found, result.values.data(),
                         result.vectors.data(), narrow(size), support.data()),
          "an eigendecomposition");
  result.values.resize(count);
  std::reverse(result.values.begin(), result.values.end());
  for (size_t r = 0; r < count / 2; ++r) {
    const auto row = result.vectors.row(r);
    std::swap_ranges(row.begin(), row.end(), result.vectors.row(count - 1 - r).begin());
  }
  return result;
}

Singular svd(Matrix<double> a) {
  const size_t rank = std::min(a.rows(), a.columns());
  Singular result{Matrix<double>(a.rows(), rank), std::vector<double>(rank), Matrix<double>(rank, a.columns())};
  if (rank == 0) return result;
  const OneBlasThread alone;
  require(
      LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'S', narrow(a.rows()), narrow(a.columns()), a.data(), narrow(a.columns()),
                     result.values.data(), result.left.data(), narrow(rank), result.right.data(), narrow(a.columns())),
      "a singular value decomposition");
  return result;
}

double spectral_radius(Matrix<double> a) {
  const int size = narrow(a.rows());
  if (size == 0) return 0;
  const OneBlasThread alone;
  std::vector<double> real(a.rows()), imaginary(a.rows());
  require(LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', size, a.data(), size, real.data(), imaginary.data(), nullptr, 1,
                        nullptr, 1),
          "an eigendecomposition");
  double radius = 0;
  for (size_t i = 0; i < real.size(); ++i) radius = std::max(radius, std::hypot(real[i], imaginary[i]));
  return radius;
}

}  // namespace eofcast::linalg
