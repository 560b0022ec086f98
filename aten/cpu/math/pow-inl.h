// pow for vectors of float or double. exp(y log x) magnifies the error of the logarithm, so that is
// computed with extra bits: in double for float, and as a sum of two doubles for double.
#if defined(TAPER_ATEN_CPU_MATH_POW_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_MATH_POW_INL_H_
#undef TAPER_ATEN_CPU_MATH_POW_INL_H_
#else
#define TAPER_ATEN_CPU_MATH_POW_INL_H_
#endif

#include <cmath>
#include <cstddef>

#include "aten/cpu/math/coefficients.h"
#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/math/lanes-inl.h"
#include "aten/cpu/math/log-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE::simd {

namespace detail {

template <class D, class V>
HWY_INLINE V pow_through_double(D d, V x, V y) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    const hn::Rebind<double, D> wide;
    return hn::DemoteTo(
        d, exp(wide, hn::Mul(hn::PromoteTo(wide, y), log(wide, hn::PromoteTo(wide, x)))));
  } else {
    const hn::Half<D> half;
    const hn::Repartition<double, D> wide;
    const auto lower = hn::Mul(hn::PromoteLowerTo(wide, y), log(wide, hn::PromoteLowerTo(wide, x)));
    const auto upper = hn::Mul(hn::PromoteUpperTo(wide, y), log(wide, hn::PromoteUpperTo(wide, x)));
    return hn::Combine(d, hn::DemoteTo(half, exp(wide, upper)),
                       hn::DemoteTo(half, exp(wide, lower)));
  }
}

// Returns larger + smaller, and adds the rounding error of that to `error`.
template <class V>
HWY_INLINE V add_tracking_error(V larger, V smaller, V& error) {
  const V sum = hn::Add(larger, smaller);
  error = hn::Add(error, hn::Add(hn::Sub(larger, sum), smaller));
  return sum;
}

// log(x) as the result plus `low`. Needs fused multiply-add.
template <class D, class V>
HWY_INLINE V extended_log(D d, V x, V& low) {
  using Coefficients = cpu::detail::Coefficients<double>;
  const V two = constant(d, 2);
  V exponent;
  const V f = split_exponent(d, x, exponent);
  const V s = hn::Div(f, hn::Add(f, two));
  // The remainder f - s (2 + f) over 2 + f, whose reciprocal is (1 - s) / 2.
  const V remainder = hn::NegMulAdd(s, f, hn::NegMulAdd(s, two, f));
  const V twice_s_low = hn::NegMulAdd(remainder, s, remainder);

  const V square = hn::Mul(s, s);
  const V cube = hn::Mul(square, s);
  const V cube_low = hn::MulAdd(hn::MulSub(s, s, square), s, hn::MulSub(square, s, cube));
  const V two_thirds = constant(d, 2.0 / 3);
  const V cubic = hn::Mul(cube, two_thirds);
  const V two_thirds_low = constant(d, 0x1p-53 / 3);
  const V higher = hn::MulAdd(square, polynomial(d, square, Coefficients::kLog), two_thirds_low);

  low = hn::MulAdd(cube_low, two_thirds, hn::MulSub(cube, two_thirds, cubic));
  low = hn::Add(low, hn::MulAdd(twice_s_low, square, twice_s_low));
  low = hn::MulAdd(exponent, hn::Set(d, Coefficients::kLn2[1]), hn::MulAdd(cube, higher, low));
  const V whole = hn::Mul(exponent, hn::Set(d, Coefficients::kLn2[0]));
  const V sum = add_tracking_error(add_tracking_error(whole, hn::Add(s, s), low), cubic, low);
  const V rest = low;
  low = hn::Zero(d);
  return hn::IfThenElse(hn::IsFinite(exponent), add_tracking_error(sum, rest, low), exponent);
}

// x^y for x >= 0, except that x = 1 and y = 0 may give NaN.
template <class D, class V>
HWY_INLINE V pow_of_magnitude(D d, V x, V y) {
  if constexpr (kIsFloat<D>) {
    return pow_through_double(d, x, y);
  } else if constexpr (HWY_NATIVE_FMA) {
    V low;
    const V high = extended_log(d, x, low);
    const V product = hn::Mul(y, high);
    const V error = hn::MulAdd(y, low, hn::MulSub(y, high, product));
    const auto in_range = hn::Lt(hn::Abs(product), constant(d, 1000));
    return exp_of_sum<true>(d, product, hn::IfThenElseZero(in_range, error));
  } else {
    HWY_ALIGN double exponents[hn::MaxLanes(D())];
    hn::Store(y, d, exponents);
    size_t lane = 0;
    return map_lanes(d, x, [&](double base) { return std::pow(base, exponents[lane++]); });
  }
}

}  // namespace detail

template <class D, class V>
HWY_INLINE V pow(D d, V x, V y) {
  const V one = detail::constant(d, 1);
  const V magnitude = hn::Abs(x);
  const auto trivial = hn::Or(hn::Eq(magnitude, one), hn::Eq(y, hn::Zero(d)));
  const V power = hn::IfThenElse(trivial, one, detail::pow_of_magnitude(d, magnitude, y));
  if (hn::AllFalse(d, hn::IsNegative(x))) return power;

  const V half_y = hn::Mul(y, detail::constant(d, 0.5));
  const auto integer = hn::Eq(hn::Trunc(y), y);
  const auto odd = hn::AndNot(hn::Eq(hn::Trunc(half_y), half_y), integer);
  const auto complex = hn::AndNot(integer, hn::And(hn::Lt(x, hn::Zero(d)), hn::IsFinite(x)));
  return hn::IfThenElse(complex, hn::NaN(d),
                        hn::IfThenElse(odd, hn::CopySignToAbs(power, x), power));
}

}  // namespace at::cpu::HWY_NAMESPACE::simd
HWY_AFTER_NAMESPACE();

#endif
