// A block of reflections H1 H2 ... is kept in the compact form I - V S V', where V's columns are
// the reflection vectors and S is upper triangular. Panels are factored recursively, so that even
// they consist mostly of products.
#include "aten/cpu/linalg/householder_qr.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "aten/cpu/gemm/copy_matrix.h"
#include "aten/cpu/gemm/gemm.h"
#include "aten/cpu/gemm/matrix_view.h"
#include "aten/parallel/parallel.h"
#include "c10/memory_pool.h"

namespace at::cpu {
namespace {

using c10::detail::Scratch;

// Panels up to this width are factored a column at a time.
constexpr int64_t kLeafWidth = 8;

// `count` reflections of vectors with `rows` elements. V and S hold their zeros and ones.
template <typename T>
struct Reflections {
  int64_t rows;
  int64_t count;
  MatrixView<T> v;
  MatrixView<T> s;

  [[nodiscard]] Reflections part(int64_t first, int64_t length) const {
    return {rows - first, length, v.from(first, first), s.from(first, first)};
  }
};

template <typename T>
struct Reflection {
  T tau;    // The reflection is I - tau v v'.
  T pivot;  // What it leaves in the column's first element.
};

// The slow way, for columns whose squares overflow or underflow.
template <typename T>
Reflection<T> reflect_extreme_column(int64_t rows, const T* x, T* v) {
  if (std::all_of(x + 1, x + rows, [](T value) { return value == 0; })) {
    std::fill(v + 1, v + rows, T{0});
    return {0, x[0]};
  }
  T scale = 0;
  for (int64_t i = 0; i < rows; ++i) scale = std::max(scale, std::abs(x[i]));
  for (int64_t i = 0; i < rows; ++i) v[i] = x[i] / scale;
  const T head = v[0];
  const T pivot = -std::copysign(std::sqrt(dot<T>(rows, v, 1, v, 1)), head);
  for (int64_t i = 1; i < rows; ++i) v[i] /= head - pivot;
  return {(pivot - head) / pivot, pivot * scale};
}

// Finds the reflection that zeroes all of x but its first element, and writes v[1...].
template <typename T>
Reflection<T> reflect_column(int64_t rows, const T* x, T* v) {
  using Limits = std::numeric_limits<T>;
  const T tail = dot<T>(rows - 1, x + 1, 1, x + 1, 1);
  const T total = (x[0] * x[0]) + tail;
  if (tail < Limits::min() / Limits::epsilon() || !std::isfinite(total)) {
    return reflect_extreme_column(rows, x, v);
  }
  const T pivot = -std::copysign(std::sqrt(total), x[0]);
  const T factor = 1 / (x[0] - pivot);
  gemm<T>({1, rows - 1, 1, {&factor, 0, 0}, {x + 1, 0, 1}, {v + 1, 0, 1}});
  return {(pivot - x[0]) / pivot, pivot};
}

// C = (I - V S' V') C, which is the transposed block times C.
template <typename T>
void apply_transposed(const Reflections<T>& h, int64_t cols, MatrixView<T> c) {
  if (cols == 0) return;
  const Scratch<T> buffer(2 * cols * h.count);
  const MatrixView<T> projected{buffer.data(), 1, h.count};
  const MatrixView<T> weighted = projected.from(0, cols);
  const MatrixView<const T> v = h.v.as_const();
  gemm<T>({h.count, cols, h.rows, v.transposed(), c.as_const(), projected});
  gemm<T>({h.count, cols, h.count, h.s.as_const().transposed(), projected.as_const(), weighted});
  gemm<T>({h.rows, cols, h.count, v, weighted.as_const(), c, -1, 1});
}

// Multiplies Q by the block from the left, where Q's first `h.count` rows and columns are still
// those of the identity. Their share of V' Q then needs no product.
template <typename T>
void extend_q(const Reflections<T>& h, int64_t cols, MatrixView<T> q) {
  const int64_t width = h.count;
  const Scratch<T> buffer(2 * cols * width);
  const MatrixView<T> projected{buffer.data(), 1, width};
  const MatrixView<T> weighted = projected.from(0, cols);
  const MatrixView<const T> v = h.v.as_const();
  copy_matrix(width, width, v.transposed(), projected);
  gemm<T>({width, cols - width, h.rows - width, v.from(width, 0).transposed(),
           q.from(width, width).as_const(), projected.from(0, width)});
  gemm<T>({width, cols, width, h.s.as_const(), projected.as_const(), weighted});
  gemm<T>({h.rows, cols, width, v, weighted.as_const(), q, -1, 1});
}

template <typename T>
void factor_leaf(MatrixView<T> a, const Reflections<T>& h) {
  std::array<T, kLeafWidth * kLeafWidth> products;
  for (int64_t j = 0; j < h.count; ++j) {
    const int64_t rows = h.rows - j;
    const int64_t right = h.count - j - 1;
    T* v = &h.v(j, j);
    const auto [tau, pivot] = reflect_column<T>(rows, &a(j, j), v);
    v[0] = 1;
    a(j, j) = pivot;
    h.s(j, j) = tau;
    if (right == 0) break;
    const MatrixView<T> rest = a.from(j, j + 1);
    gemv<T>(right, rows, tau, rest.as_const().transposed(), v, 1, 0, products.data(), 1);
    gemm<T>({rows, right, 1, {v, 1, 0}, {products.data(), 0, 1}, rest, -1, 1});
  }
  // Column j of S is -tau S V' v, over the reflections before j.
  const MatrixView<T> gram{products.data(), kLeafWidth, 1};
  gemm<T>({h.count, h.count, h.rows, h.v.as_const().transposed(), h.v.as_const(), gram});
  for (int64_t j = 1; j < h.count; ++j) {
    for (int64_t i = 0; i < j; ++i) {
      T sum = 0;
      for (int64_t l = i; l < j; ++l) sum += h.s(i, l) * gram(l, j);
      h.s(i, j) = -h.s(j, j) * sum;
    }
  }
}

// Leaves R in the panel's upper triangle, and nothing of use below it.
template <typename T>
void factor_panel(MatrixView<T> a, const Reflections<T>& h) {
  if (h.count <= kLeafWidth) return factor_leaf(a, h);
  const int64_t half = (h.count + kLeafWidth) / (2 * kLeafWidth) * kLeafWidth;
  const Reflections<T> left = h.part(0, half);
  const Reflections<T> right = h.part(half, h.count - half);
  factor_panel(a, left);
  apply_transposed(left, right.count, a.from(0, half));
  factor_panel(a.from(half, half), right);

  // The corner that joins the two halves of S is -S1 V1' V2 S2.
  const Scratch<T> buffer(2 * half * right.count);
  const MatrixView<T> overlap{buffer.data(), 1, half};
  const MatrixView<T> weighted = overlap.from(0, right.count);
  gemm<T>({half, right.count, right.rows, h.v.from(half, 0).as_const().transposed(),
           right.v.as_const(), overlap});
  gemm<T>({half, right.count, half, left.s.as_const(), overlap.as_const(), weighted});
  gemm<T>({half, right.count, right.count, weighted.as_const(), right.s.as_const(),
           h.s.from(0, half), -1});
}

// Wider panels make faster products, but more of the work falls to the panels and to S.
int64_t panel_width(int64_t reflections) { return reflections >= 512 ? 64 : 32; }

// Columns start on cache lines, an odd number apart, so that they spread over the cache's sets.
template <typename T>
int64_t padded_height(int64_t rows) {
  constexpr int64_t kLine = 64 / sizeof(T);
  return (((rows + kLine - 1) / kLine) | 1) * kLine;
}

}  // namespace

template <typename T>
void householder_qr(int64_t m, int64_t n, MatrixView<const T> a, int64_t inner, T* q, T* r) {
  if (m == 0) return;
  const int64_t count = std::min(m, n);
  const int64_t width = panel_width(count);
  const int64_t height = padded_height<T>(m);
  const Scratch<T> buffer((height * (n + count)) + (width * count));
  const MatrixView<T> work{buffer.data(), 1, height};
  const MatrixView<T> v = work.from(0, n);
  const MatrixView<T> s{v.from(0, count).data, 1, width};
  const auto block_at = [&](int64_t first) {
    return Reflections<T>{m - first, std::min(width, count - first), v.from(first, first),
                          s.from(0, first)};
  };
  const int64_t grain = (internal::GRAIN_SIZE / m) + 1;

  parallel_for(0, n, grain, [&](int64_t begin, int64_t end) {
    copy_matrix(m, end - begin, a.from(0, begin), work.from(0, begin));
  });
  std::fill_n(s.data, width * count, T{0});
  for (int64_t first = 0; first < count; first += width) {
    const Reflections<T> h = block_at(first);
    for (int64_t j = 0; j < h.count; ++j) std::fill_n(&h.v(0, j), j, T{0});
    factor_panel(work.from(first, first), h);
    apply_transposed(h, n - first - h.count, work.from(first, first + h.count));
  }
  parallel_for(0, n, grain, [&](int64_t begin, int64_t end) {
    for (int64_t j = begin; j < end; ++j) {
      T* below = std::copy_n(&work(0, j), std::min(j + 1, count), r + (j * inner));
      std::fill(below, r + ((j + 1) * inner), T{0});
    }
  });

  if (q == nullptr) return;
  parallel_for(0, inner, grain, [&](int64_t begin, int64_t end) {
    std::fill(q + (begin * m), q + (end * m), T{0});
    for (int64_t j = begin; j < end; ++j) q[(j * m) + j] = 1;
  });
  for (int64_t block = (count + width - 1) / width; block > 0; --block) {
    const int64_t first = (block - 1) * width;
    extend_q(block_at(first), inner - first, MatrixView<T>{q, 1, m}.from(first, first));
  }
}

template void householder_qr(int64_t, int64_t, MatrixView<const float>, int64_t, float*, float*);
template void householder_qr(int64_t, int64_t, MatrixView<const double>, int64_t, double*, double*);

}  // namespace at::cpu
