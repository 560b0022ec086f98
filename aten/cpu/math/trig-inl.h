// sin, cos and tan for vectors of float or double. Huge arguments go to libm, lane by lane.
#if defined(TAPER_ATEN_CPU_MATH_TRIG_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_MATH_TRIG_INL_H_
#undef TAPER_ATEN_CPU_MATH_TRIG_INL_H_
#else
#define TAPER_ATEN_CPU_MATH_TRIG_INL_H_
#endif

#include <cmath>
#include <numbers>

#include "aten/cpu/math/coefficients.h"
#include "aten/cpu/math/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE::simd {

namespace detail {

// The lanes that sincos_in_range cannot reduce accurately.
template <class D, class V>
HWY_INLINE hn::Mask<D> is_huge_angle(D d, V x) {
  return hn::Gt(hn::Abs(x), constant(d, HWY_NATIVE_FMA ? 0x1p17 : 0x1p12, 0x1p21));
}

// Replaces only the huge lanes, so that a result never depends on its neighbours.
template <class D, class V, class Function>
HWY_INLINE V with_libm_if_huge(D d, V x, V y, Function function) {
  const auto huge = is_huge_angle(d, x);
  if (HWY_LIKELY(hn::AllFalse(d, huge))) return y;
  return hn::IfThenElse(huge, map_lanes(d, x, function), y);
}

}  // namespace detail

// sincos without the check for huge arguments: |x| must not exceed 4096.
template <class D, class V>
HWY_INLINE void sincos_in_range(D d, V x, V& sine, V& cosine) {
  using Coefficients = cpu::detail::Coefficients<hn::TFromD<D>>;
#if HWY_NATIVE_FMA
  constexpr auto& kHalfPi = Coefficients::kHalfPiFused;
#else
  constexpr auto& kHalfPi = Coefficients::kHalfPi;
#endif
  const V shift = detail::constant(d, detail::kRoundingShift<D>);
  V r = hn::Abs(x);
  const V shifted = hn::MulAdd(r, detail::constant(d, 2 / std::numbers::pi), shift);
  const V quadrant = hn::Sub(shifted, shift);
  HWY_UNROLL(4)
  for (const auto part : kHalfPi) r = hn::NegMulAdd(quadrant, hn::Set(d, part), r);

  const V square = hn::Mul(r, r);
  const V sin_r = hn::MulAdd(hn::Mul(r, square), polynomial(d, square, Coefficients::kSin), r);
  const V cos_r =
      hn::MulAdd(square, polynomial(d, square, Coefficients::kCos), detail::constant(d, 1));

  // The two low bits of the quadrant, each moved to the sign bit.
  constexpr int kBits = 8 * sizeof(hn::TFromD<D>);
  const auto bits = hn::BitCast(hn::RebindToUnsigned<D>(), shifted);
  const V odd = hn::BitCast(d, hn::ShiftLeft<kBits - 1>(bits));
  const V second_half = hn::BitCast(d, hn::ShiftLeft<kBits - 2>(bits));
  const V sign = hn::SignBit(d);
  sine = hn::Xor(hn::IfNegativeThenElse(odd, cos_r, sin_r), hn::And(hn::Xor(second_half, x), sign));
  cosine =
      hn::Xor(hn::IfNegativeThenElse(odd, sin_r, cos_r), hn::And(hn::Xor(second_half, odd), sign));
}

template <class D, class V>
HWY_INLINE V sin(D d, V x) {
  V sine;
  V cosine;
  sincos_in_range(d, x, sine, cosine);
  return detail::with_libm_if_huge(d, x, sine, [](auto angle) { return std::sin(angle); });
}

template <class D, class V>
HWY_INLINE V cos(D d, V x) {
  V sine;
  V cosine;
  sincos_in_range(d, x, sine, cosine);
  return detail::with_libm_if_huge(d, x, cosine, [](auto angle) { return std::cos(angle); });
}

template <class D, class V>
HWY_INLINE void sincos(D d, V x, V& sine, V& cosine) {
  sincos_in_range(d, x, sine, cosine);
  sine = detail::with_libm_if_huge(d, x, sine, [](auto angle) { return std::sin(angle); });
  cosine = detail::with_libm_if_huge(d, x, cosine, [](auto angle) { return std::cos(angle); });
}

template <class D, class V>
HWY_INLINE V tan(D d, V x) {
  V sine;
  V cosine;
  sincos_in_range(d, x, sine, cosine);
  return detail::with_libm_if_huge(d, x, hn::Div(sine, cosine),
                                   [](auto angle) { return std::tan(angle); });
}

}  // namespace at::cpu::HWY_NAMESPACE::simd
HWY_AFTER_NAMESPACE();

#endif
