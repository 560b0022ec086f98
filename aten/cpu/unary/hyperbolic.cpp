// The hyperbolic functions and their inverses.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/unary/hyperbolic.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/hyperbolic-inl.h"
#include "aten/generated/unary_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::sinh(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::sinh(d, x); }, self);
}

void HWY_NAMESPACE::cosh(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::cosh(d, x); }, self);
}

void HWY_NAMESPACE::tanh(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::tanh(d, x); }, self);
}

void HWY_NAMESPACE::tanh_backward(const Array& out, const Array& grad_output, const Array& output) {
  const auto function = [](auto d, auto grad, auto y)
                            HWY_ATTR { return hn::Mul(grad, hn::NegMulAdd(y, y, hn::Set(d, 1))); };
  map_floats(out, function, grad_output, output);
}

void HWY_NAMESPACE::asinh(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::asinh(d, x); }, self);
}

void HWY_NAMESPACE::acosh(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::acosh(d, x); }, self);
}

void HWY_NAMESPACE::atanh(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::atanh(d, x); }, self);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
