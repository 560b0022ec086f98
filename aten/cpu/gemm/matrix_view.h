// A matrix in memory that someone else owns: a pointer and two strides, counted in elements.
// Sizes travel separately, since the operands of a product share them.
//
//   MatrixView<const float> weight{data, in_features, 1};
//   weight.transposed()(i, j) == weight(j, i);
#pragma once

#include <cstdint>

namespace at::cpu {

template <typename T>
struct MatrixView {
  T* data = nullptr;
  int64_t row_stride = 0;
  int64_t col_stride = 1;

  T& operator()(int64_t row, int64_t col) const {
    return data[(row * row_stride) + (col * col_stride)];
  }

  // The submatrix whose first element is (row, col).
  [[nodiscard]] MatrixView from(int64_t row, int64_t col) const {
    return {data + (row * row_stride) + (col * col_stride), row_stride, col_stride};
  }

  [[nodiscard]] MatrixView transposed() const { return {data, col_stride, row_stride}; }
  [[nodiscard]] MatrixView<const T> as_const() const { return {data, row_stride, col_stride}; }
};

}  // namespace at::cpu
