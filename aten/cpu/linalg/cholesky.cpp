#include "aten/cpu/linalg/cholesky.h"

#include <cmath>
#include <cstdint>

#include "aten/cpu/gemm/gemm.h"
#include "aten/cpu/gemm/matrix_view.h"
#include "aten/cpu/linalg/triangular_solve.h"

namespace at::cpu {
namespace {

// C -= X * transpose(X), in C's lower triangle at least.
template <typename T>
void subtract_gram(int64_t n, int64_t k, MatrixView<const T> x, MatrixView<T> c) {
  // Below this size, skipping the upper triangle saves less than smaller products lose.
  constexpr int64_t kWholeSquare = 128;
  if (n <= kWholeSquare) return gemm<T>({n, n, k, x, x.transposed(), c, -1, 1});
  const int64_t half = n / 2;
  subtract_gram(half, k, x, c);
  gemm<T>({n - half, half, k, x.from(half, 0), x.transposed(), c.from(half, 0), -1, 1});
  subtract_gram(n - half, k, x.from(half, 0), c.from(half, half));
}

template <typename T>
int64_t factor_halves(int64_t n, MatrixView<T> a) {
  if (n == 1) {
    if (std::isnan(a(0, 0)) || a(0, 0) <= 0) return 1;
    a(0, 0) = std::sqrt(a(0, 0));
    return 0;
  }
  const int64_t half = n / 2;
  const MatrixView<T> below = a.from(half, 0);
  if (const int64_t failed_at = factor_halves(half, a); failed_at != 0) return failed_at;
  solve_triangular<T>({.upper = false, .unit_diagonal = false}, half, n - half, a.as_const(),
                      below.transposed());
  subtract_gram(n - half, half, below.as_const(), a.from(half, half));
  const int64_t failed_at = factor_halves(n - half, a.from(half, half));
  return failed_at == 0 ? 0 : half + failed_at;
}

}  // namespace

template <typename T>
int64_t factor_cholesky(int64_t n, MatrixView<T> a) {
  if (n == 0) return 0;
  const int64_t failed_at = factor_halves(n, a);
  for (int64_t col = 1; col < n; ++col) {
    for (int64_t row = 0; row < col; ++row) a(row, col) = 0;
  }
  return failed_at;
}

template int64_t factor_cholesky(int64_t, MatrixView<float>);
template int64_t factor_cholesky(int64_t, MatrixView<double>);

}  // namespace at::cpu
