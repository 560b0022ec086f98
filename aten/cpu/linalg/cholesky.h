// A = L * transpose(L) for a symmetric, positive-definite A, in float and double.
//
//   const int64_t failed_at = factor_cholesky<float>(n, {a, 1, n});
#pragma once

#include <cstdint>

#include "aten/cpu/gemm/matrix_view.h"

namespace at::cpu {

// Reads A's lower triangle, and replaces all of A with L. Returns 0, or the order of the first
// leading minor that is not positive-definite, in which case A holds nothing of use.
template <typename T>
int64_t factor_cholesky(int64_t n, MatrixView<T> a);

}  // namespace at::cpu
