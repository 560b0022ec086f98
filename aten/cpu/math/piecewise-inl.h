// Piecewise polynomials whose tables fit in registers. One permutation fetches a coefficient for
// every lane, which beats the exponential and the division of a closed formula.
#if defined(TAPER_ATEN_CPU_MATH_PIECEWISE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_MATH_PIECEWISE_INL_H_
#undef TAPER_ATEN_CPU_MATH_PIECEWISE_INL_H_
#else
#define TAPER_ATEN_CPU_MATH_PIECEWISE_INL_H_
#endif

#include <cstddef>

#include "aten/cpu/math/coefficients.h"
#include "aten/cpu/math/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE::simd::detail {

// Whether vectors of D can look up a table of kCount floats in one instruction.
template <class D, size_t kCount>
inline constexpr bool kHasLookup = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && kIsFloat<D> &&
                                   hn::MaxLanes(D()) == (kCount == 32 ? 16 : kCount);

// The x86 permutations read only the low bits of an index, so `index` needs no masking.
template <class D, class V, size_t kCount>
HWY_INLINE V lookup(D d, const float (&table)[kCount], V index) {
  using Indices = decltype(hn::IndicesFromVec(d, hn::Zero(hn::RebindToSigned<D>())));
  const Indices indices{hn::BitCast(hn::RebindToSigned<D>(), index).raw};
  if constexpr (kCount == 32) {
    return hn::TwoTablesLookupLanes(d, hn::Load(d, table), hn::Load(d, table + 16), indices);
  } else {
    return hn::TableLookupLanes(hn::Load(d, table), indices);
  }
}

// An odd function that is constant from `limit` on.
template <class D, class V, size_t kCount, size_t kTerms>
HWY_INLINE V odd_piecewise(D d, V x, const cpu::detail::Pieces<kCount, kTerms>& pieces,
                           float limit) {
  const V shift = constant(d, kRoundingShift<D>);
  const V magnitude = at_most(hn::Abs(x), hn::Set(d, limit));
  const V index = hn::MulAdd(magnitude, hn::Set(d, 1 / pieces.width), shift);
  const V offset = hn::NegMulAdd(hn::Sub(index, shift), hn::Set(d, pieces.width), magnitude);
  V sum = lookup(d, pieces.coefficients[kTerms - 1], index);
  HWY_UNROLL(16)
  for (size_t i = 2; i <= kTerms; ++i) {
    sum = hn::MulAdd(sum, offset, lookup(d, pieces.coefficients[kTerms - i], index));
  }
  return hn::CopySignToAbs(sum, x);
}

}  // namespace at::cpu::HWY_NAMESPACE::simd::detail
HWY_AFTER_NAMESPACE();

#endif
