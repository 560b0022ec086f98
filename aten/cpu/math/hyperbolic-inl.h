// The hyperbolic functions and their inverses for vectors of float or double.
#if defined(TAPER_ATEN_CPU_MATH_HYPERBOLIC_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_MATH_HYPERBOLIC_INL_H_
#undef TAPER_ATEN_CPU_MATH_HYPERBOLIC_INL_H_
#else
#define TAPER_ATEN_CPU_MATH_HYPERBOLIC_INL_H_
#endif

#include <numbers>

#include "aten/cpu/math/coefficients.h"
#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/math/lanes-inl.h"
#include "aten/cpu/math/log-inl.h"
#include "aten/cpu/math/piecewise-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE::simd {

namespace detail {

// Replaces the lanes of y where exp(magnitude) nears overflow by exp(magnitude) / 2.
template <class D, class V>
HWY_INLINE V with_half_exp_if_huge(D d, V magnitude, V y) {
  const auto huge = hn::Gt(magnitude, constant(d, 86, 707));
  if (HWY_LIKELY(hn::AllFalse(d, huge))) return y;
  // The subtraction is exact, and the factor is e^2 / 2.
  const V half_exp =
      hn::Mul(exp(d, hn::Sub(magnitude, constant(d, 2))), constant(d, 3.694528049465325));
  return hn::IfThenElse(huge, half_exp, y);
}

// log1p(argument), or log(2 x) where x is so large that the argument may have overflowed.
template <class D, class V>
HWY_INLINE V log1p_or_log_of_twice(D d, V argument, V x) {
  const auto huge = hn::Gt(x, constant(d, 0x1p30));
  return hn::Add(log1p(d, hn::IfThenElse(huge, hn::Sub(x, constant(d, 1)), argument)),
                 hn::IfThenElseZero(huge, constant(d, std::numbers::ln2)));
}

}  // namespace detail

template <class D, class V>
HWY_INLINE V tanh(D d, V x) {
  if constexpr (detail::kHasLookup<D, 32>) {
    return detail::odd_piecewise(d, x, cpu::detail::kTanh32Pieces, 9.25F);
  } else {
    const V magnitude = at_most(hn::Abs(x), detail::constant(d, 20));
    const V growth = detail::expm1_in_range(d, hn::Add(magnitude, magnitude));
    return hn::CopySignToAbs(hn::Div(growth, hn::Add(growth, detail::constant(d, 2))), x);
  }
}

template <class D, class V>
HWY_INLINE V sinh(D d, V x) {
  const V magnitude = hn::Abs(x);
  const V growth = detail::expm1_in_range(d, magnitude);
  const V twice = hn::Add(growth, hn::Div(growth, hn::Add(growth, detail::constant(d, 1))));
  const V y = hn::Mul(twice, detail::constant(d, 0.5));
  return hn::CopySignToAbs(detail::with_half_exp_if_huge(d, magnitude, y), x);
}

template <class D, class V>
HWY_INLINE V cosh(D d, V x) {
  const V magnitude = hn::Abs(x);
  const V half = detail::constant(d, 0.5);
  const V growth = exp(d, magnitude);
  return detail::with_half_exp_if_huge(d, magnitude,
                                       hn::MulAdd(growth, half, hn::Div(half, growth)));
}

template <class D, class V>
HWY_INLINE V asinh(D d, V x) {
  const V one = detail::constant(d, 1);
  const V magnitude = hn::Abs(x);
  const V square = hn::Mul(x, x);
  const V root_minus_one = hn::Div(square, hn::Add(hn::Sqrt(hn::Add(square, one)), one));
  const V y = detail::log1p_or_log_of_twice(d, hn::Add(magnitude, root_minus_one), magnitude);
  return hn::CopySignToAbs(y, x);
}

template <class D, class V>
HWY_INLINE V acosh(D d, V x) {
  const V excess = hn::Sub(x, detail::constant(d, 1));
  const V root = hn::Sqrt(hn::MulAdd(excess, excess, hn::Add(excess, excess)));
  const V y = detail::log1p_or_log_of_twice(d, hn::Add(excess, root), x);
  return hn::IfThenElse(hn::Lt(excess, hn::Zero(d)), hn::NaN(d), y);
}

template <class D, class V>
HWY_INLINE V atanh(D d, V x) {
  const V magnitude = hn::Abs(x);
  const V ratio =
      hn::Div(hn::Add(magnitude, magnitude), hn::Sub(detail::constant(d, 1), magnitude));
  return hn::CopySignToAbs(hn::Mul(log1p(d, ratio), detail::constant(d, 0.5)), x);
}

}  // namespace at::cpu::HWY_NAMESPACE::simd
HWY_AFTER_NAMESPACE();

#endif
