// The gradient of an embedding table, from those of the rows that were looked up in it.
#pragma once

#include <cstdint>

#include "aten/tensor.h"

namespace at::ops {

// It holds no tensor, so a derivative may capture it.
struct TableGradient {
  int64_t row_count;
  // This row gets no gradient. A negative number names none.
  int64_t padding_idx;
  bool scales_by_frequency;
  bool is_sparse;

  // `rows` is contiguous int64 and in bounds, and `grad` has a vector for each of its elements.
  Tensor operator()(const Tensor& grad, const Tensor& rows) const;

  // How often each element of `rows` occurs in it.
  Tensor frequencies(const Tensor& rows, ScalarType dtype) const;
};

}  // namespace at::ops
