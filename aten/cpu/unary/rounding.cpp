// Rounding of floating-point numbers. Ties go to the even neighbour.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/unary/rounding.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include <cmath>

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/unary_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

// The sign is copied because Highway's rounding for SSE2 can lose that of a zero.
void HWY_NAMESPACE::ceil(const Array& out, const Array& self) {
  map_floats(out, [](auto, auto x) HWY_ATTR { return hn::CopySign(hn::Ceil(x), x); }, self);
}

void HWY_NAMESPACE::floor(const Array& out, const Array& self) {
  map_floats(out, [](auto, auto x) HWY_ATTR { return hn::CopySign(hn::Floor(x), x); }, self);
}

void HWY_NAMESPACE::trunc(const Array& out, const Array& self) {
  map_floats(out, [](auto, auto x) HWY_ATTR { return hn::CopySign(hn::Trunc(x), x); }, self);
}

void HWY_NAMESPACE::round(const Array& out, const Array& self) {
  map_floats(out, [](auto, auto x) HWY_ATTR { return hn::CopySign(hn::Round(x), x); }, self);
}

void HWY_NAMESPACE::frac(const Array& out, const Array& self) {
  map_floats(
      out, [](auto, auto x) HWY_ATTR { return hn::Sub(x, hn::CopySign(hn::Trunc(x), x)); }, self);
}

void HWY_NAMESPACE::round_to_decimals(const Array& out, const Array& self, int64_t decimals) {
  // Only positive powers of ten are exact, so a negative count divides first.
  const auto function = [decimals](auto, auto x, auto power) HWY_ATTR {
    const auto whole = hn::Round(decimals < 0 ? hn::Div(x, power) : hn::Mul(x, power));
    return hn::CopySign(decimals < 0 ? hn::Mul(whole, power) : hn::Div(whole, power), x);
  };
  map_floats(out, function, self, std::pow(10.0, std::abs(static_cast<double>(decimals))));
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
