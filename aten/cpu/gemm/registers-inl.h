// What the product kernels share: the shape of the register file, and transposition in registers.
// Included once per SIMD target.
#if defined(TAPER_GEMM_REGISTERS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_GEMM_REGISTERS_INL_H_
#undef TAPER_GEMM_REGISTERS_INL_H_
#else
#define TAPER_GEMM_REGISTERS_INL_H_
#endif

#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
template <typename T>
inline constexpr int kLanes = HWY_MAX_LANES_D(Tag<T>);

// A block is 128 bits of a vector. Shuffles within blocks are cheap on every CPU.
template <typename T>
using BlockTag = hn::Full128<T>;
template <typename T>
inline constexpr int kBlockLanes = 16 / sizeof(T);

inline constexpr bool kHas32Registers = HWY_ARCH_ARM_A64 || HWY_MAX_BYTES >= 64;
inline constexpr int kPanelVectors = kHas32Registers ? 4 : 2;
template <typename T>
inline constexpr int kPanelWidth = kPanelVectors * kLanes<T>;

// StoreN, but in pieces with AVX2, whose masked store takes AMD's CPUs dozens of operations.
template <class D>
HWY_INLINE void store_first(hn::Vec<D> v, D d, hn::TFromD<D>* to, size_t count) {
  constexpr size_t kAll = HWY_MAX_LANES_D(D);
  if constexpr (HWY_TARGET != HWY_AVX2) {
    hn::StoreN(v, d, to, count);
  } else if (count >= kAll) {
    hn::StoreU(v, d, to);
  } else if constexpr (kAll > 1) {
    const hn::Half<D> half;
    auto rest = hn::LowerHalf(half, v);
    if (count >= kAll / 2) {
      hn::StoreU(rest, half, to);
      rest = hn::UpperHalf(half, v);
    }
    store_first(rest, half, to + (count & kAll / 2), count % (kAll / 2));
  }
}

// The height of the next tile, with `left` rows to go. The last two tiles share their rows evenly,
// since a very low tile has too few independent sums to hide the latency of a multiply-add.
HWY_INLINE int64_t next_tile_rows(int64_t left, int64_t most) {
  if (left >= 2 * most) return most;
  return left > most ? (left + 1) / 2 : left;
}

// Transposes each square that the same block of kBlockLanes<T> vectors forms.
template <typename T>
HWY_INLINE void transpose_blocks(Vector<T>* v) {
  const Tag<T> d;
  if constexpr (kBlockLanes<T> == 2) {
    const auto lower = hn::InterleaveLower(d, v[0], v[1]);
    v[1] = hn::InterleaveUpper(d, v[0], v[1]);
    v[0] = lower;
  } else {
    const auto even_lower = hn::InterleaveLower(d, v[0], v[2]);
    const auto even_upper = hn::InterleaveUpper(d, v[0], v[2]);
    const auto odd_lower = hn::InterleaveLower(d, v[1], v[3]);
    const auto odd_upper = hn::InterleaveUpper(d, v[1], v[3]);
    v[0] = hn::InterleaveLower(d, even_lower, odd_lower);
    v[1] = hn::InterleaveUpper(d, even_lower, odd_lower);
    v[2] = hn::InterleaveLower(d, even_upper, odd_upper);
    v[3] = hn::InterleaveUpper(d, even_upper, odd_upper);
  }
}

}  // namespace at::cpu::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
