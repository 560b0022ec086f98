// Lane-wise steps that the vector maths functions share.
#if defined(TAPER_ATEN_CPU_MATH_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_MATH_LANES_INL_H_
#undef TAPER_ATEN_CPU_MATH_LANES_INL_H_
#else
#define TAPER_ATEN_CPU_MATH_LANES_INL_H_
#endif

#include <cstddef>
#include <limits>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE::simd {

namespace hn = hwy::HWY_NAMESPACE;

namespace detail {

template <class D>
using Limits = std::numeric_limits<hn::TFromD<D>>;

template <class D>
inline constexpr bool kIsFloat = hwy::IsSame<hn::TFromD<D>, float>();

template <class D>
inline constexpr int kMantissaBits = Limits<D>::digits - 1;

template <class D>
inline constexpr int kExponentBias = Limits<D>::max_exponent - 1;

// Adding this to a small number rounds it to an integer, which the sum holds in its lowest bits.
template <class D>
inline constexpr double kRoundingShift = 1.5 * static_cast<double>(1ULL << kMantissaBits<D>);

template <class D>
HWY_INLINE hn::Vec<D> constant(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

template <class D>
HWY_INLINE hn::Vec<D> constant(D d, double if_float, double if_double) {
  return constant(d, kIsFloat<D> ? if_float : if_double);
}

}  // namespace detail

// min(x, bound) that keeps a NaN in x. The x86 instruction returns its second operand on NaN.
template <class V>
HWY_INLINE V at_most(V x, V bound) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
  return hn::Min(bound, x);
#else
  return hn::IfThenElse(hn::Gt(x, bound), bound, x);
#endif
}

// max(x, bound) that keeps a NaN in x.
template <class V>
HWY_INLINE V at_least(V x, V bound) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
  return hn::Max(bound, x);
#else
  return hn::IfThenElse(hn::Lt(x, bound), bound, x);
#endif
}

// Horner's rule, for coefficients that start at the lowest power.
template <class D, class V, size_t kTerms>
HWY_INLINE V polynomial(D d, V x, const hn::TFromD<D> (&coefficients)[kTerms]) {
  V sum = hn::Set(d, coefficients[kTerms - 1]);
  HWY_UNROLL(64)
  for (size_t i = 2; i <= kTerms; ++i)
    sum = hn::MulAdd(sum, x, hn::Set(d, coefficients[kTerms - i]));
  return sum;
}

// Applies a scalar function to each lane: the slow way, for rare arguments and rare functions.
template <class D, class V, class Function>
HWY_INLINE V map_lanes(D d, V x, Function function) {
  HWY_ALIGN hn::TFromD<D> lanes[hn::MaxLanes(D())];
  hn::Store(x, d, lanes);
  for (size_t i = 0; i < hn::Lanes(d); ++i) lanes[i] = function(lanes[i]);
  return hn::Load(d, lanes);
}

}  // namespace at::cpu::HWY_NAMESPACE::simd
HWY_AFTER_NAMESPACE();

#endif
