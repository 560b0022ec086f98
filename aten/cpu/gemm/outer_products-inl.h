// The main kernel of the matrix product: a tile of C stays in registers while the outer products of
// A's columns and B's rows are added to it.
// Included once per SIMD target.
#if defined(TAPER_GEMM_OUTER_PRODUCTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_GEMM_OUTER_PRODUCTS_INL_H_
#undef TAPER_GEMM_OUTER_PRODUCTS_INL_H_
#else
#define TAPER_GEMM_OUTER_PRODUCTS_INL_H_
#endif

#include <cstdint>

#include "aten/cpu/gemm/kernels.h"
#include "aten/cpu/gemm/lookahead.h"
#include "aten/cpu/gemm/product.h"
#include "aten/cpu/gemm/registers-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::detail::HWY_NAMESPACE {

// kRows by kVectors vectors of C. Every loop over them is unrolled, so that they are registers.
template <typename T, int kRows, int kVectors>
class OuterTile {
 public:
  HWY_INLINE OuterTile() {
    HWY_UNROLL(32)
    for (int i = 0; i < kCount; ++i) sums_[i] = hn::Zero(kTag);
  }

  HWY_INLINE void add_outer_product(const T* a_column, int64_t a_stride, const T* b_row,
                                    int64_t last_lanes) {
    Vector<T> b[kVectors];
    if constexpr (kVectors == 1) {
      // So narrow a tile waits on latency, which leaves time for a masked load.
      b[0] = hn::LoadN(kTag, b_row, last_lanes);
    } else {
      HWY_UNROLL(8)
      for (int v = 0; v < kVectors; ++v) b[v] = hn::LoadU(kTag, b_row + (v * kStep));
    }
    HWY_UNROLL(8)
    for (int row = 0; row < kRows; ++row) {
      const auto a = hn::Set(kTag, a_column[row * a_stride]);
      HWY_UNROLL(8)
      for (int v = 0; v < kVectors; ++v) {
        sums_[(row * kVectors) + v] = hn::MulAdd(a, b[v], sums_[(row * kVectors) + v]);
      }
    }
  }

  HWY_INLINE void scale(T factor) {
    HWY_UNROLL(32)
    for (int i = 0; i < kCount; ++i) sums_[i] = hn::Mul(sums_[i], hn::Set(kTag, factor));
  }

  HWY_INLINE void add_to_rows(const T* values) {
    HWY_UNROLL(32)
    for (int i = 0; i < kCount; ++i)
      sums_[i] = hn::Add(sums_[i], hn::Set(kTag, values[i / kVectors]));
  }

  // Adds a multiple of a matrix. Only `last_lanes` of each row's last vector are read.
  HWY_INLINE void add(T factor, const T* matrix, int64_t stride, int64_t last_lanes) {
    HWY_UNROLL(32)
    for (int i = 0; i < kCount; ++i) {
      const T* from = matrix + offset(i, stride);
      const auto term =
          is_whole(i, last_lanes) ? hn::LoadU(kTag, from) : hn::LoadN(kTag, from, last_lanes);
      sums_[i] = hn::MulAdd(term, hn::Set(kTag, factor), sums_[i]);
    }
  }

  HWY_INLINE void store(T* matrix, int64_t stride, int64_t last_lanes) const {
    HWY_UNROLL(32)
    for (int i = 0; i < kCount; ++i) {
      if (is_whole(i, last_lanes)) {
        hn::StoreU(sums_[i], kTag, matrix + offset(i, stride));
      } else {
        store_first(sums_[i], kTag, matrix + offset(i, stride), last_lanes);
      }
    }
  }

  static HWY_INLINE void prefetch(const T* matrix, int64_t stride) {
    HWY_UNROLL(32)
    for (int i = 0; i < kCount; ++i) __builtin_prefetch(matrix + offset(i, stride), 1, 2);
  }

 private:
  static constexpr Tag<T> kTag{};
  static constexpr int kCount = kRows * kVectors;
  static constexpr int64_t kStep = kLanes<T>;

  static HWY_INLINE int64_t offset(int i, int64_t stride) {
    return (i / kVectors * stride) + (i % kVectors * kStep);
  }

  static HWY_INLINE bool is_whole(int i, int64_t last_lanes) {
    return i % kVectors != kVectors - 1 || last_lanes == kStep;
  }

  Vector<T> sums_[kCount];
};

// A shallower tile ends before its lines of C could arrive.
inline constexpr int64_t kDepthToPrefetch = 64;

// Tiles of equal width, side by side in C.
template <typename T>
struct Strip {
  int64_t row;
  int64_t col;
  int64_t tiles;
  int64_t last_lanes;
  const T* b;
  int64_t b_row_stride;
  int64_t b_panel_stride;
};

template <typename T, int kRows, int kVectors, bool kLooksAhead = false>
HWY_NOINLINE void compute_strip(const Product<T>& p, const Strip<T>& strip,
                                Lookahead<T>* lookahead = nullptr) {
  using Tile = OuterTile<T, kRows, kVectors>;
  const int64_t a_row_stride = p.a.row_stride;
  const int64_t a_col_stride = p.a.col_stride;
  const int64_t b_row_stride = strip.b_row_stride;
  const int64_t last_lanes = strip.last_lanes;
  for (int64_t t = 0; t < strip.tiles; ++t) {
    const int64_t col = strip.col + (t * kPanelWidth<T>);
    const T* a = p.a.data + (strip.row * a_row_stride);
    const T* b = strip.b + (t * strip.b_panel_stride);
    T* c = p.c.data + (strip.row * p.c.row_stride) + col;
    Prefetches prefetches{};
    if constexpr (kLooksAhead) {
      prefetches = lookahead->next_tile();
    } else if (p.k >= kDepthToPrefetch) {
      Tile::prefetch(c, p.c.row_stride);
    }
    Tile tile;
    HWY_UNROLL(2)
    for (int64_t left = p.k; left > 0; --left) {
      if constexpr (kLooksAhead) {
        __builtin_prefetch(prefetches.base + prefetches.offsets[left - 1], 0, 2);
        // The hardware follows B, but stops at the end of each page.
        __builtin_prefetch(b + (16 * kPanelWidth<T>), 0, 3);
      }
      tile.add_outer_product(a, a_row_stride, b, last_lanes);
      a += a_col_stride;
      b += b_row_stride;
    }
    if (p.alpha != 1) tile.scale(p.alpha);
    if (p.bias != nullptr) {
      if (p.bias_per_row) {
        tile.add_to_rows(p.bias + strip.row);
      } else {
        tile.add(1, p.bias + col, 0, last_lanes);
      }
    }
    if (p.beta != 0) tile.add(p.beta, c, p.c.row_stride, last_lanes);
    tile.store(c, p.c.row_stride, last_lanes);
  }
}

// Turns the run-time size of a tile into template arguments.
template <typename T, int kRows = kTileRows, int kVectors = kPanelVectors>
HWY_INLINE void compute_strip_of(int64_t rows, int64_t vectors, const Product<T>& p,
                                 const Strip<T>& strip) {
  if constexpr (kRows > 1) {
    if (rows < kRows) return compute_strip_of<T, kRows - 1, kVectors>(rows, vectors, p, strip);
  }
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) {
      return compute_strip_of<T, kRows, kVectors - 1>(kRows, vectors, p, strip);
    }
  }
  compute_strip<T, kRows, kVectors>(p, strip);
}

template <typename T>
void outer_products(const Product<T>& p, const Panels<T>& b, Lookahead<T>* lookahead) {
  const int64_t whole_panels = p.n / kPanelWidth<T>;
  const int64_t rest = p.n % kPanelWidth<T>;
  const int64_t rest_vectors = (rest + kLanes<T> - 1) / kLanes<T>;
  const int64_t last_lanes = rest - ((rest_vectors - 1) * kLanes<T>);
  Strip<T> whole{0, 0, whole_panels, kLanes<T>, b.data, b.row_stride, b.panel_stride};
  Strip<T> narrow{0, p.n - rest, 1, last_lanes, b.last, b.last_row_stride, 0};
  for (int64_t row = 0; row < p.m;) {
    const int64_t rows = next_tile_rows(p.m - row, kTileRows);
    whole.row = narrow.row = row;
    if (kHas32Registers && lookahead != nullptr && rows == kTileRows) {
      lookahead->start_strip(p, row);
      compute_strip<T, kTileRows, kPanelVectors, true>(p, whole, lookahead);
    } else if (whole_panels > 0) {
      compute_strip_of(rows, kPanelVectors, p, whole);
    }
    if (rest > 0) compute_strip_of(rows, rest_vectors, p, narrow);
    row += rows;
  }
}

}  // namespace at::cpu::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
