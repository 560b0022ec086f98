// The description of one matrix product, which gemm.h computes.
#pragma once

#include <cstdint>

#include "aten/cpu/gemm/matrix_view.h"

namespace at::cpu {

// C = alpha * A * B + beta * C + bias, where A is m by k, B is k by n and C is m by n.
// A and B may have any strides, zero included. C must overlap no operand, nor itself.
// With beta == 0, C is never read; with alpha == 0, A and B are never read.
template <typename T>
struct Product {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  MatrixView<const T> a;
  MatrixView<const T> b;
  MatrixView<T> c;
  T alpha = 1;
  T beta = 0;
  const T* bias = nullptr;    // Null, or n contiguous values: one for each column.
  bool bias_per_row = false;  // The bias has m values instead: one for each row.

  // The part that computes `count` rows of C from `first` on.
  [[nodiscard]] Product rows(int64_t first, int64_t count) const {
    Product part = *this;
    part.m = count;
    part.a = a.from(first, 0);
    part.c = c.from(first, 0);
    if (bias != nullptr && bias_per_row) part.bias += first;
    return part;
  }

  // The part that computes `count` columns of C from `first` on.
  [[nodiscard]] Product cols(int64_t first, int64_t count) const {
    return transposed().rows(first, count).transposed();
  }

  // The part that adds `count` terms of each sum from `first` on. Parts must run in order: the
  // first applies beta and the bias, and the others accumulate.
  [[nodiscard]] Product terms(int64_t first, int64_t count) const {
    if (first == 0) return {m, n, count, a, b, c, alpha, beta, bias, bias_per_row};
    return {m, n, count, a.from(0, first), b.from(first, 0), c, alpha, T{1}};
  }

  // The same work, stated as transpose(C) = transpose(B) * transpose(A).
  [[nodiscard]] Product transposed() const {
    return {n,     m,    k,    b.transposed(), a.transposed(), c.transposed(),
            alpha, beta, bias, !bias_per_row};
  }
};

}  // namespace at::cpu
