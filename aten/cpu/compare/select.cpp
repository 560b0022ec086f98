// Choosing between two operands by a mask.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/compare/select.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/compare_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::where(const Array& out, const Array& condition, const Array& self,
                          const Array& other) {
  const auto select = [](auto d, auto mask, auto x, auto y)
                          HWY_ATTR { return hn::IfThenElse(hn::Eq(mask, hn::Zero(d)), y, x); };
  map_numbers(out, select, condition, self, other);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
