#include "aten/cpu/linalg/lu.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "aten/cpu/gemm/gemm.h"
#include "aten/cpu/gemm/matrix_view.h"
#include "aten/cpu/linalg/triangular_solve.h"
#include "aten/parallel/parallel.h"

namespace at::cpu {
namespace {

// Applies the swaps of steps [first, last) to `cols` columns.
template <typename T>
void swap_rows(MatrixView<T> a, int64_t cols, const int32_t* pivots, int64_t first, int64_t last) {
  const int64_t grain = (internal::GRAIN_SIZE / (4 * (last - first))) + 1;
  parallel_for(0, cols, grain, [&](int64_t begin, int64_t end) {
    for (int64_t col = begin; col < end; ++col) {
      for (int64_t row = first; row < last; ++row) std::swap(a(row, col), a(pivots[row] - 1, col));
    }
  });
}

// Eliminates in the first column, and returns the pivot's row counted from 1.
template <typename T>
int32_t eliminate_column(int64_t m, int64_t n, MatrixView<T> a) {
  int64_t best = 0;
  T largest = std::abs(a(0, 0));
  for (int64_t row = 1; row < m; ++row) {
    if (std::abs(a(row, 0)) > largest) {
      largest = std::abs(a(row, 0));
      best = row;
    }
  }
  for (int64_t col = 0; col < n; ++col) std::swap(a(0, col), a(best, col));
  if (const T pivot = a(0, 0); pivot != 0) {
    for (int64_t row = 1; row < m; ++row) a(row, 0) /= pivot;
  }
  return static_cast<int32_t>(best + 1);
}

// Factors the left half of the columns, updates the right half with it, and factors what remains.
template <typename T>
void factor_halves(int64_t m, int64_t n, MatrixView<T> a, int32_t* pivots) {
  const int64_t steps = std::min(m, n);
  if (steps == 1) {
    pivots[0] = eliminate_column(m, n, a);
    return;
  }
  const int64_t half = steps / 2;
  const MatrixView<T> right = a.from(0, half);
  factor_halves(m, half, a, pivots);
  swap_rows(right, n - half, pivots, 0, half);
  solve_triangular<T>({.upper = false, .unit_diagonal = true}, half, n - half, a.as_const(), right);
  gemm<T>({m - half, n - half, half, a.from(half, 0).as_const(), right.as_const(),
           a.from(half, half), -1, 1});
  factor_halves(m - half, n - half, a.from(half, half), pivots + half);
  for (int64_t i = half; i < steps; ++i) pivots[i] += static_cast<int32_t>(half);
  swap_rows(a, half, pivots, half, steps);
}

}  // namespace

template <typename T>
int64_t factor_lu(int64_t m, int64_t n, MatrixView<T> a, int32_t* pivots) {
  if (m == 0 || n == 0) return 0;
  factor_halves(m, n, a, pivots);
  for (int64_t i = 0; i < std::min(m, n); ++i) {
    if (a(i, i) == 0) return i + 1;
  }
  return 0;
}

template int64_t factor_lu(int64_t, int64_t, MatrixView<float>, int32_t*);
template int64_t factor_lu(int64_t, int64_t, MatrixView<double>, int32_t*);

}  // namespace at::cpu
