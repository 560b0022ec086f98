// Copies a matrix between layouts, on the calling thread. Transposing copies are vectorised.
//
//   copy_matrix<float>(rows, cols, {row_major, cols, 1}, {column_major, 1, rows});
#pragma once

#include <cstdint>

#include "aten/cpu/gemm/kernels.h"
#include "aten/cpu/gemm/matrix_view.h"

namespace at::cpu {

// `from` and `to` must not overlap.
template <typename T>
void copy_matrix(int64_t rows, int64_t cols, MatrixView<const T> from, MatrixView<T> to) {
  if (to.col_stride == 1) {
    detail::best_kernels<T>().copy_to_rows(rows, cols, from, to.data, to.row_stride);
  } else if (to.row_stride == 1) {
    detail::best_kernels<T>().copy_to_rows(cols, rows, from.transposed(), to.data, to.col_stride);
  } else {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t col = 0; col < cols; ++col) to(row, col) = from(row, col);
    }
  }
}

}  // namespace at::cpu
