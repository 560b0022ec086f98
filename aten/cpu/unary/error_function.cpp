// The error function, its complement and its inverse.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/unary/error_function.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/erf-inl.h"
#include "aten/generated/unary_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::erf(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::erf(d, x); }, self);
}

void HWY_NAMESPACE::erfc(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::erfc(d, x); }, self);
}

void HWY_NAMESPACE::erfinv(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::erfinv(d, x); }, self);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
