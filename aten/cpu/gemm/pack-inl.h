// Copies that bring an operand of any strides into the layout that a product kernel reads.
// Included once per SIMD target.
#if defined(TAPER_GEMM_PACK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_GEMM_PACK_INL_H_
#undef TAPER_GEMM_PACK_INL_H_
#else
#define TAPER_GEMM_PACK_INL_H_
#endif

#include <algorithm>
#include <cstdint>

#include "aten/cpu/gemm/kernels.h"
#include "aten/cpu/gemm/matrix_view.h"
#include "aten/cpu/gemm/registers-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::detail::HWY_NAMESPACE {

// A vector whose block i comes from block_at(i). Inserting blocks as they load does the part of a
// transposition that crosses blocks, and spares the shuffle unit.
template <typename T, int kBlock = (kLanes<T> / kBlockLanes<T>)-1, class BlockAt>
HWY_INLINE Vector<T> gather_blocks(const BlockAt& block_at) {
  const auto block = hn::LoadU(BlockTag<T>(), block_at(kBlock));
  if constexpr (kBlock == 0) {
    return hn::ResizeBitCast(Tag<T>(), block);
  } else {
    return hn::InsertBlock<kBlock>(gather_blocks<T, kBlock - 1>(block_at), block);
  }
}

// Transposes up to one vector's worth of contiguous columns, of at least one block's length.
template <typename T, bool kWhole>
HWY_INLINE void transpose_columns(int64_t rows, int64_t cols, const T* from, int64_t from_stride,
                                  T* to, int64_t to_stride) {
  constexpr int kSide = kBlockLanes<T>;
  const Tag<T> d;
  for (int64_t next = 0; next < rows; next += kSide) {
    // The last step overlaps the one before it.
    const int64_t row = std::min(next, rows - kSide);
    Vector<T> v[kSide];
    HWY_UNROLL(4)
    for (int i = 0; i < kSide; ++i) {
      v[i] = gather_blocks<T>([&](int block) {
        const int64_t col = (block * kSide) + i;
        return from + row + ((kWhole ? col : std::min(col, cols - 1)) * from_stride);
      });
    }
    transpose_blocks<T>(v);
    HWY_UNROLL(4)
    for (int i = 0; i < kSide; ++i) {
      if constexpr (kWhole) {
        hn::StoreU(v[i], d, to + ((row + i) * to_stride));
      } else {
        store_first(v[i], d, to + ((row + i) * to_stride), cols);
      }
    }
  }
}

template <typename T>
HWY_INLINE void copy_row(int64_t count, const T* from, T* to) {
  const Tag<T> d;
  int64_t at = 0;
  for (; at + kLanes<T> <= count; at += kLanes<T>) hn::StoreU(hn::LoadU(d, from + at), d, to + at);
  if (at < count) store_first(hn::LoadN(d, from + at, count - at), d, to + at, count - at);
}

template <typename T>
HWY_NOINLINE void copy_to_rows(int64_t rows, int64_t cols, MatrixView<const T> from, T* to,
                               int64_t to_stride) {
  if (from.col_stride == 1) {
    for (int64_t row = 0; row < rows; ++row) {
      copy_row(cols, &from(row, 0), to + (row * to_stride));
    }
  } else if (from.row_stride == 1 && rows >= kBlockLanes<T> && cols > 1) {
    int64_t col = 0;
    for (; col + kLanes<T> <= cols; col += kLanes<T>) {
      transpose_columns<T, true>(rows, kLanes<T>, &from(0, col), from.col_stride, to + col,
                                 to_stride);
    }
    if (col < cols) {
      transpose_columns<T, false>(rows, cols - col, &from(0, col), from.col_stride, to + col,
                                  to_stride);
    }
  } else {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t col = 0; col < cols; ++col) to[(row * to_stride) + col] = from(row, col);
    }
  }
}

// Packs whole panels from contiguous rows. A few rows at a time cross all the panels, so that the
// reads are long runs that the hardware prefetches.
template <typename T>
HWY_INLINE void pack_from_rows(int64_t rows, int64_t cols, MatrixView<const T> from, T* to) {
  constexpr int64_t kRowsAtOnce = 8;
  const Tag<T> d;
  for (int64_t first = 0; first < rows; first += kRowsAtOnce) {
    const int64_t end = std::min(first + kRowsAtOnce, rows);
    for (int64_t col = 0; col < cols; col += kPanelWidth<T>) {
      for (int64_t row = first; row < end; ++row) {
        const T* source = from.data + (row * from.row_stride) + col;
        T* target = to + (col * rows) + (row * kPanelWidth<T>);
        HWY_UNROLL(4)
        for (int at = 0; at < kPanelWidth<T>; at += kLanes<T>) {
          hn::Store(hn::LoadU(d, source + at), d, target + at);
        }
      }
    }
  }
}

template <typename T>
Panels<T> pack_panels(int64_t rows, int64_t cols, MatrixView<const T> from, T* to) {
  const Tag<T> d;
  const int64_t rest = cols % kPanelWidth<T>;
  const int64_t whole = cols - rest;
  if (from.col_stride == 1) {
    pack_from_rows(rows, whole, from, to);
  } else {
    for (int64_t col = 0; col < whole; col += kPanelWidth<T>) {
      copy_to_rows(rows, kPanelWidth<T>, from.from(0, col), to + (col * rows), kPanelWidth<T>);
    }
  }
  T* last = to + (whole * rows);
  const int64_t last_width = (rest + kLanes<T> - 1) / kLanes<T> * kLanes<T>;
  if (last_width > rest) {
    // Stale padding could hold denormals, which slow a multiply-add even in lanes that are dropped.
    for (int64_t row = 1; row <= rows; ++row) {
      hn::Store(hn::Zero(d), d, last + (row * last_width) - kLanes<T>);
    }
  }
  if (rest > 0) copy_to_rows(rows, rest, from.from(0, whole), last, last_width);
  return {to, kPanelWidth<T>, rows * kPanelWidth<T>, last, last_width};
}

}  // namespace at::cpu::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
