// The error function, its complement and its inverse for vectors of float or double.
#if defined(TAPER_ATEN_CPU_MATH_ERF_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_MATH_ERF_INL_H_
#undef TAPER_ATEN_CPU_MATH_ERF_INL_H_
#else
#define TAPER_ATEN_CPU_MATH_ERF_INL_H_
#endif

#include "aten/cpu/math/coefficients.h"
#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/math/lanes-inl.h"
#include "aten/cpu/math/log-inl.h"
#include "aten/cpu/math/piecewise-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE::simd {

namespace detail {

// x^2 - square, where square is x^2 rounded.
template <class D, class V>
HWY_INLINE V rounding_error_of_square([[maybe_unused]] D d, V x, V square) {
#if HWY_NATIVE_FMA
  return hn::MulSub(x, x, square);
#else
  const hn::RebindToUnsigned<D> du;
  constexpr int kDropped = (Limits<D>::digits + 1) / 2;
  const V high =
      hn::BitCast(d, hn::ShiftLeft<kDropped>(hn::ShiftRight<kDropped>(hn::BitCast(du, x))));
  return hn::MulAdd(hn::Sub(x, high), hn::Add(x, high), hn::MulSub(high, high, square));
#endif
}

template <class D, class V>
HWY_INLINE V erfc_of_magnitude(D d, V magnitude) {
  const V x = at_most(magnitude, constant(d, 10.25, 27.5));
  const V pivot = constant(d, 2);
  const V denominator = hn::Add(x, pivot);
  const V ratio = hn::Div(hn::Sub(x, pivot), denominator);
  const V scaled = polynomial(d, ratio, cpu::detail::Coefficients<hn::TFromD<D>>::kErfc);
  const V square = hn::Mul(x, x);
  const V error = rounding_error_of_square(d, x, square);
  return hn::Mul(exp_of_sum<true>(d, hn::Neg(square), hn::Neg(error)),
                 hn::Div(scaled, denominator));
}

template <class D, class V>
HWY_INLINE V erf_below_one(D d, V x) {
  constexpr auto& kErf = cpu::detail::Coefficients<hn::TFromD<D>>::kErf;
  return hn::MulAdd(x, polynomial(d, hn::Mul(x, x), kErf), x);
}

}  // namespace detail

template <class D, class V>
HWY_INLINE V erf(D d, V x) {
  if constexpr (detail::kHasLookup<D, 32>) {
    return detail::odd_piecewise(d, x, cpu::detail::kErf32Pieces, 3.99F);
  } else if constexpr (detail::kHasLookup<D, 8>) {
    return detail::odd_piecewise(d, x, cpu::detail::kErf8Pieces, 4.05F);
  } else {
    const V one = detail::constant(d, 1);
    // erf rounds to 1 well before 6, and stopping there avoids slow denormals.
    const V magnitude = at_most(hn::Abs(x), detail::constant(d, 6));
    const auto small = hn::Lt(magnitude, one);
    const V near_zero = detail::erf_below_one(d, x);
    if (hn::AllTrue(d, small)) return near_zero;
    const V far = hn::Sub(one, detail::erfc_of_magnitude(d, magnitude));
    return hn::IfThenElse(small, near_zero, hn::CopySignToAbs(far, x));
  }
}

// 1 - erf(x), with full relative precision where it is tiny.
template <class D, class V>
HWY_INLINE V erfc(D d, V x) {
  const V magnitude = hn::Abs(x);
  const V tail = detail::erfc_of_magnitude(d, magnitude);
  const V far = hn::IfNegativeThenElse(x, hn::Sub(detail::constant(d, 2), tail), tail);
  return hn::IfThenElse(hn::Lt(magnitude, detail::constant(d, 0.75)),
                        hn::Sub(detail::constant(d, 1), detail::erf_below_one(d, x)), far);
}

template <class D, class V>
HWY_INLINE V erfinv(D d, V x) {
  using Coefficients = cpu::detail::Coefficients<hn::TFromD<D>>;
  const V one = detail::constant(d, 1);
  const V w = hn::Neg(log(d, hn::Mul(hn::Sub(one, x), hn::Add(one, x))));
  V ratio = polynomial(d, hn::Sub(w, detail::constant(d, 2)), Coefficients::kErfinvCentre);
  const auto in_tail = hn::Ge(w, detail::constant(d, 4));
  if (!hn::AllFalse(d, in_tail)) {
    const V offset = hn::Sub(hn::Sqrt(w), detail::constant(d, 3, 4));
    ratio = hn::IfThenElse(in_tail, polynomial(d, offset, Coefficients::kErfinvTail), ratio);
    ratio = hn::IfThenElse(hn::IsInf(w), w, ratio);
  }
  return hn::Mul(x, ratio);
}

}  // namespace at::cpu::HWY_NAMESPACE::simd
HWY_AFTER_NAMESPACE();

#endif
