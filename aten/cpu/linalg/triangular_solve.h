// Solves A * X = B for a triangular A, in float and double. X replaces B.
// For X * A = B, pass the transposed views and the other triangle.
//
//   solve_triangular<float>({.upper = false, .unit_diagonal = false}, n, cols, a, b);
#pragma once

#include <cstdint>

#include "aten/cpu/gemm/matrix_view.h"

namespace at::cpu {

// The part of A that is read.
struct Triangle {
  bool upper;
  bool unit_diagonal;  // The diagonal counts as ones, whatever it holds.
};

// A is n by n and B is n by `cols`. A zero on the diagonal gives infinities or NaN.
template <typename T>
void solve_triangular(Triangle triangle, int64_t n, int64_t cols, MatrixView<const T> a,
                      MatrixView<T> b);

}  // namespace at::cpu
