// A = Q * R by Householder reflections, in float and double, with LAPACK's signs: each diagonal
// element of R has the opposite sign to the pivot that it replaces, unless the column below that
// pivot is zero already. Nearly all the work is matrix products.
//
//   const int64_t k = std::min(m, n);
//   householder_qr<float>(m, n, {a, n, 1}, k, q, r);  // The reduced form.
#pragma once

#include <cstdint>

#include "aten/cpu/gemm/matrix_view.h"

namespace at::cpu {

// A is m by n. `inner` is min(m, n) for the reduced form and m for the complete one. Q is m by
// `inner` and R is `inner` by n, both dense and column-major. A null `q` skips Q.
template <typename T>
void householder_qr(int64_t m, int64_t n, MatrixView<const T> a, int64_t inner, T* q, T* r);

}  // namespace at::cpu
