// A = P * L * U with partial pivoting, in float and double, in LAPACK's packed form.
//
//   const int64_t singular_at = factor_lu<float>(m, n, {a, 1, m}, pivots);
#pragma once

#include <cstdint>

#include "aten/cpu/gemm/matrix_view.h"

namespace at::cpu {

// U replaces A's upper triangle, and L, without its unit diagonal, the rest. Step i swapped row i
// with row pivots[i] - 1; there are min(m, n) steps. Column-major storage is the fastest.
// Returns the position, counted from 1, of the first zero on U's diagonal, or 0 if it has none.
template <typename T>
int64_t factor_lu(int64_t m, int64_t n, MatrixView<T> a, int32_t* pivots);

}  // namespace at::cpu
