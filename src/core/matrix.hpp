#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

namespace eofcast {

using std::size_t;

/// Marks a value that was not observed or not forecast.
inline constexpr float missing_value = std::numeric_limits<float>::quiet_NaN();

/// A window on row-major values that it does not own.
template <class T>
class View {
 public:
  View() = default;
  View(T* data, size_t rows, size_t columns, size_t stride)
      : data_(data), rows_(rows), columns_(columns), stride_(stride) {}
  View(T* data, size_t rows, size_t columns) : View(data, rows, columns, columns) {}
  operator View<const T>() const requires(!std::is_const_v<T>) { return {data_, rows_, columns_, stride_}; }

  T* data() const { return data_; }
  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  size_t stride() const { return stride_; }
  bool empty() const { return rows_ == 0 || columns_ == 0; }
  T& operator()(size_t row, size_t column) const { return data_[row * stride_ + column]; }
  std::span<T> row(size_t index) const { return {data_ + index * stride_, columns_}; }
  View row_range(size_t first, size_t count) const { return {data_ + first * stride_, count, columns_, stride_}; }
  View column_range(size_t first, size_t count) const { return {data_ + first, rows_, count, stride_}; }

 private:
  T* data_ = nullptr;
  size_t rows_ = 0, columns_ = 0, stride_ = 0;
};

/// Row-major values.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t columns, T fill = T{}) : rows_(rows), columns_(columns), values_(rows * columns, fill) {}
  Matrix(size_t rows, size_t columns, std::vector<T> values)
      : rows_(rows), columns_(columns), values_(std::move(values)) {}

  /// A copy of a view, converted to T.
  template <class Other>
  static Matrix copy_of(View<Other> source) {
    Matrix result(source.rows(), source.columns());
    for (size_t r = 0; r < source.rows(); ++r)
      for (size_t c = 0; c < source.columns(); ++c) result(r, c) = static_cast<T>(source(r, c));
    return result;
  }

  View<T> view() { return {values_.data(), rows_, columns_}; }
  View<const T> view() const { return {values_.data(), rows_, columns_}; }
  operator View<T>() { return view(); }
  operator View<const T>() const { return view(); }

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  bool empty() const { return values_.empty(); }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  std::span<T> flat() { return values_; }
  std::span<const T> flat() const { return values_; }
  T& operator()(size_t row, size_t column) { return values_[row * columns_ + column]; }
  const T& operator()(size_t row, size_t column) const { return values_[row * columns_ + column]; }
  std::span<T> row(size_t index) { return view().row(index); }
  std::span<const T> row(size_t index) const { return view().row(index); }

  /// Gives up the storage, so that a caller can reshape it without a copy.
  std::vector<T> release() && { return std::move(values_); }

 private:
  size_t rows_ = 0, columns_ = 0;
  std::vector<T> values_;
};

}  // namespace eofcast
