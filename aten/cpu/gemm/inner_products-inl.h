// Products as inner products, vectorised along k. Nothing is packed or transposed, but each element
// of C costs a sum across lanes, so this suits long sums with few rows or few columns.
// Included once per SIMD target.
#if defined(TAPER_GEMM_INNER_PRODUCTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_GEMM_INNER_PRODUCTS_INL_H_
#undef TAPER_GEMM_INNER_PRODUCTS_INL_H_
#else
#define TAPER_GEMM_INNER_PRODUCTS_INL_H_
#endif

#include <algorithm>
#include <cstdint>

#include "aten/cpu/gemm/product.h"
#include "aten/cpu/gemm/registers-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::detail::HWY_NAMESPACE {

inline constexpr int kInnerTileRows = kHas32Registers ? 6 : 3;
inline constexpr int kInnerTileCols = 4;

template <class D>
HWY_INLINE auto sum_of_blocks(D /*d*/, hn::Vec<D> v) {
  if constexpr (HWY_MAX_LANES_D(D) == kBlockLanes<hn::TFromD<D>>) {
    return v;
  } else {
    const hn::Half<D> half;
    return sum_of_blocks(half, hn::Add(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  }
}

// A block whose lane i is the sum of the lanes of v[i].
template <typename T>
HWY_INLINE auto sum_each(const Vector<T>* v) {
  const Tag<T> d;
  const auto fold = [d](auto x, auto y) HWY_ATTR {
    return hn::Add(hn::InterleaveLower(d, x, y), hn::InterleaveUpper(d, x, y));
  };
  if constexpr (kBlockLanes<T> == 2) {
    return sum_of_blocks(d, fold(v[0], v[1]));
  } else {
    return sum_of_blocks(d, fold(fold(v[0], v[2]), fold(v[1], v[3])));
  }
}

// Writes up to one block of finished sums to C.
template <typename T>
HWY_INLINE void store_sums(const Product<T>& p, int64_t row, int64_t col,
                           hn::Vec<BlockTag<T>> sums) {
  const BlockTag<T> d;
  T* c = p.c.data + (row * p.c.row_stride) + col;
  const int64_t count = p.n - col;
  if (kBlockLanes<T> < kInnerTileCols && count <= 0) return;
  const bool whole = count >= kBlockLanes<T>;
  const auto load = [&](const T* from)
                        HWY_ATTR { return whole ? hn::LoadU(d, from) : hn::LoadN(d, from, count); };
  sums = hn::Mul(sums, hn::Set(d, p.alpha));
  if (p.bias != nullptr) {
    sums = hn::Add(sums, p.bias_per_row ? hn::Set(d, p.bias[row]) : load(p.bias + col));
  }
  if (p.beta != 0) sums = hn::MulAdd(load(c), hn::Set(d, p.beta), sums);
  if (whole) {
    hn::StoreU(sums, d, c);
  } else {
    store_first(sums, d, c, count);
  }
}

template <typename T, int kRows>
HWY_NOINLINE void compute_inner_strip(const Product<T>& p, int64_t first_row) {
  const Tag<T> d;
  const T* a = p.a.data + (first_row * p.a.row_stride);
  const int64_t a_stride = p.a.row_stride;
  const int64_t depth = p.k;
  for (int64_t col = 0; col < p.n; col += kInnerTileCols) {
    // Columns past the edge repeat the last one, and their sums are dropped.
    const T* b[kInnerTileCols];
    HWY_UNROLL(8)
    for (int j = 0; j < kInnerTileCols; ++j) {
      b[j] = p.b.data + (std::min(col + j, p.n - 1) * p.b.col_stride);
    }
    Vector<T> sums[kRows * kInnerTileCols];
    HWY_UNROLL(32)
    for (auto& sum : sums) sum = hn::Zero(d);

    const auto add_terms = [&](int64_t at, auto load) HWY_ATTR __attribute__((always_inline)) {
      Vector<T> a_terms[kRows];
      HWY_UNROLL(8)
      for (int i = 0; i < kRows; ++i) a_terms[i] = load(a + (i * a_stride) + at);
      HWY_UNROLL(8)
      for (int j = 0; j < kInnerTileCols; ++j) {
        const auto b_terms = load(b[j] + at);
        HWY_UNROLL(8)
        for (int i = 0; i < kRows; ++i) {
          auto& sum = sums[(i * kInnerTileCols) + j];
          sum = hn::MulAdd(a_terms[i], b_terms, sum);
        }
      }
    };
    const int64_t rest = depth % kLanes<T>;
    if (rest > 0) {
      add_terms(depth - rest, [&](const T* from) HWY_ATTR { return hn::LoadN(d, from, rest); });
    }
    for (int64_t at = 0; at < depth - rest; at += kLanes<T>) {
      add_terms(at, [&](const T* from) HWY_ATTR { return hn::LoadU(d, from); });
    }

    HWY_UNROLL(16)
    for (int i = 0; i < kRows * kInnerTileCols; i += kBlockLanes<T>) {
      store_sums(p, first_row + (i / kInnerTileCols), col + (i % kInnerTileCols),
                 sum_each<T>(sums + i));
    }
  }
}

template <typename T>
T dot(int64_t count, const T* x, const T* y) {
  constexpr int kChains = 4;
  constexpr int64_t kStep = kLanes<T>;
  const Tag<T> d;
  Vector<T> sums[kChains] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  int64_t at = 0;
  while (at + (kChains * kStep) <= count) {
    HWY_UNROLL(4)
    for (auto& sum : sums) {
      sum = hn::MulAdd(hn::LoadU(d, x + at), hn::LoadU(d, y + at), sum);
      at += kStep;
    }
  }
  auto total = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  for (; at < count; at += kStep) {
    total = hn::MulAdd(hn::LoadN(d, x + at, count - at), hn::LoadN(d, y + at, count - at), total);
  }
  return hn::ReduceSum(d, total);
}

template <typename T, int kRows = kInnerTileRows>
HWY_INLINE void compute_inner_strip_of(int64_t rows, const Product<T>& p, int64_t first_row) {
  if constexpr (kRows > 1) {
    if (rows < kRows) return compute_inner_strip_of<T, kRows - 1>(rows, p, first_row);
  }
  compute_inner_strip<T, kRows>(p, first_row);
}

template <typename T>
void single_inner_product(const Product<T>& p) {
  store_sums(p, 0, 0, hn::Set(BlockTag<T>(), dot(p.k, p.a.data, p.b.data)));
}

template <typename T>
void inner_products(const Product<T>& p) {
  for (int64_t row = 0; row < p.m;) {
    const int64_t rows = next_tile_rows(p.m - row, kInnerTileRows);
    compute_inner_strip_of(rows, p, row);
    row += rows;
  }
}

}  // namespace at::cpu::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
