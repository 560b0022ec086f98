// Quotients rounded to whole numbers, and their remainders. Integer divisors are never zero.

#include <cmath>
#include <cstddef>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/arithmetic/rounding_division.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/lanes-inl.h"
#include "aten/generated/arithmetic_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {

struct Division {
  int64_t quotient;
  int64_t remainder;
};

Division divide_toward_zero(int64_t x, int64_t y) {
  // The processor traps on INT64_MIN / -1.
  if (y == -1) return {static_cast<int64_t>(-static_cast<uint64_t>(x)), 0};
  return {x / y, x % y};
}

Division divide_down(int64_t x, int64_t y) {
  const Division cut = divide_toward_zero(x, y);
  const bool was_rounded_up = cut.remainder != 0 && (cut.remainder < 0) != (y < 0);
  return was_rounded_up ? Division{cut.quotient - 1, cut.remainder + y} : cut;
}

template <class D, class V>
HWY_NOINLINE V fmod_by_lanes(D d, V x, V y) {
  HWY_ALIGN hn::TFromD<D> divisors[hn::MaxLanes(D())];
  hn::Store(y, d, divisors);
  size_t lane = 0;
  return simd::map_lanes(d, x,
                         [&](auto dividend) { return std::fmod(dividend, divisors[lane++]); });
}

// Exact. While the quotient is a small integer, a fused multiply-add leaves no rounding error.
template <class D, class V>
HWY_INLINE V exact_fmod(D d, V x, V y) {
  if constexpr (HWY_NATIVE_FMA) {
    const V dividend = hn::Abs(x);
    const V divisor = hn::Abs(y);
    const V quotient = hn::Trunc(hn::Div(dividend, divisor));
    const V limit = hn::Set(d, hwy::MantissaEnd<hn::TFromD<D>>());
    if (hn::AllFalse(d, hn::Or(hn::Ge(quotient, limit), hn::IsInf(y)))) {
      // The division may have rounded up to the next integer.
      const V rest = hn::NegMulAdd(quotient, divisor, dividend);
      return hn::CopySign(hn::MaskedAddOr(rest, hn::Lt(rest, hn::Zero(d)), rest, divisor), x);
    }
  }
  return fmod_by_lanes(d, x, y);
}

template <class D, class V>
HWY_INLINE hn::Mask<D> has_opposite_sign(D d, V rest, V y) {
  const V zero = hn::Zero(d);
  return hn::AndNot(hn::Eq(rest, zero), hn::Xor(hn::Lt(rest, zero), hn::Lt(y, zero)));
}

// Python's x // y. It agrees with the remainder, which floor(x / y) does not: 1 // 0.1 is 9.
template <class D, class V>
HWY_INLINE V floor_quotient(D d, V x, V y) {
  const V zero = hn::Zero(d);
  const V ratio = hn::Div(x, y);
  const V rest = exact_fmod(d, x, y);
  const V cut = hn::Div(hn::Sub(x, rest), y);
  const V near = hn::MaskedSubOr(cut, has_opposite_sign(d, rest, y), cut, hn::Set(d, 1));
  const V below = hn::Floor(near);
  const auto is_nearer_above = hn::Gt(hn::Sub(near, below), hn::Set(d, 0.5F));
  const V whole = hn::MaskedAddOr(below, is_nearer_above, below, hn::Set(d, 1));
  return hn::IfThenElse(hn::Eq(y, zero), ratio,
                        hn::IfThenElse(hn::Eq(near, zero), hn::CopySign(zero, ratio), whole));
}

template <Division (*kDivide)(int64_t, int64_t), int64_t Division::* kPart, typename Function>
void divide(const Array& out, const Function& for_floats, const Array& self, const Array& other) {
  if (isFloatingType(out.dtype)) return map_floats<Cost::kCostly>(out, for_floats, self, other);
  map_elements_as<int64_t>(
      out, [](int64_t x, int64_t y) { return kDivide(x, y).*kPart; }, self, other);
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE

namespace at::cpu {

void HWY_NAMESPACE::trunc_divide(const Array& out, const Array& self, const Array& other) {
  divide<divide_toward_zero, &Division::quotient>(
      out, [](auto, auto x, auto y) HWY_ATTR { return hn::Trunc(hn::Div(x, y)); }, self, other);
}

void HWY_NAMESPACE::fmod(const Array& out, const Array& self, const Array& other) {
  divide<divide_toward_zero, &Division::remainder>(
      out, [](auto d, auto x, auto y) HWY_ATTR { return exact_fmod(d, x, y); }, self, other);
}

void HWY_NAMESPACE::floor_divide(const Array& out, const Array& self, const Array& other) {
  divide<divide_down, &Division::quotient>(
      out, [](auto d, auto x, auto y) HWY_ATTR { return floor_quotient(d, x, y); }, self, other);
}

void HWY_NAMESPACE::remainder(const Array& out, const Array& self, const Array& other) {
  const auto for_floats = [](auto d, auto x, auto y) HWY_ATTR {
    const auto rest = exact_fmod(d, x, y);
    return hn::MaskedAddOr(rest, has_opposite_sign(d, rest, y), rest, y);
  };
  divide<divide_down, &Division::remainder>(out, for_floats, self, other);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
