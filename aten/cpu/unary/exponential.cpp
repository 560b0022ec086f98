// Exponentials, logarithms, and the logistic function with its inverse.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/unary/exponential.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/math/log-inl.h"
#include "aten/generated/unary_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::exp(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::exp(d, x); }, self);
}

void HWY_NAMESPACE::exp2(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::exp2(d, x); }, self);
}

void HWY_NAMESPACE::expm1(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::expm1(d, x); }, self);
}

void HWY_NAMESPACE::log(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::log(d, x); }, self);
}

void HWY_NAMESPACE::log10(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::log10(d, x); }, self);
}

void HWY_NAMESPACE::log1p(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::log1p(d, x); }, self);
}

void HWY_NAMESPACE::log2(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::log2(d, x); }, self);
}

void HWY_NAMESPACE::sigmoid(const Array& out, const Array& self) {
  map_floats<Cost::kCostly>(out, [](auto d, auto x) HWY_ATTR { return simd::sigmoid(d, x); }, self);
}

void HWY_NAMESPACE::sigmoid_backward(const Array& out, const Array& grad_output,
                                     const Array& output) {
  const auto function = [](auto d, auto grad, auto y) HWY_ATTR {
    return hn::Mul(hn::Mul(grad, hn::Sub(hn::Set(d, 1), y)), y);
  };
  map_floats(out, function, grad_output, output);
}

void HWY_NAMESPACE::logit(const Array& out, const Array& self, double low, double high) {
  const auto function = [](auto d, auto x, auto lowest, auto highest) HWY_ATTR {
    const auto p = hn::IfThenElse(hn::Lt(x, lowest), lowest, simd::at_most(x, highest));
    return simd::log(d, hn::Div(p, hn::Sub(hn::Set(d, 1), p)));
  };
  map_floats<Cost::kCostly>(out, function, self, low, high);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
