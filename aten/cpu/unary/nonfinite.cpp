// Finding and replacing NaN and infinity.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/unary/nonfinite.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/unary_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

// x - x is 0 for integers and finite numbers, and NaN for the rest.
void HWY_NAMESPACE::isfinite(const Array& out, const Array& self) {
  test_numbers(
      out, [](auto d, auto x) HWY_ATTR { return hn::Eq(hn::Sub(x, x), hn::Zero(d)); }, self);
}

void HWY_NAMESPACE::isinf(const Array& out, const Array& self) {
  const auto function = [](auto d, auto x) HWY_ATTR {
    return hn::AndNot(hn::Eq(hn::Sub(x, x), hn::Zero(d)), hn::Eq(x, x));
  };
  test_numbers(out, function, self);
}

void HWY_NAMESPACE::isnan(const Array& out, const Array& self) {
  test_numbers(out, [](auto, auto x) HWY_ATTR { return hn::Not(hn::Eq(x, x)); }, self);
}

void HWY_NAMESPACE::nan_to_num(const Array& out, const Array& self, double nan, double posinf,
                               double neginf) {
  const auto function = [](auto, auto x, auto for_nan, auto highest, auto lowest) HWY_ATTR {
    const auto bounded =
        hn::IfThenElse(hn::IsInf(x), hn::IfNegativeThenElse(x, lowest, highest), x);
    return hn::IfThenElse(hn::IsNaN(x), for_nan, bounded);
  };
  map_floats(out, function, self, nan, posinf, neginf);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
