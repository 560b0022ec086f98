// The piecewise stand-ins for tanh, sigmoid and swish.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/activation/clipped.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/lanes-inl.h"
#include "aten/generated/activation_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

namespace HWY_NAMESPACE {
namespace {

template <class D, class V>
HWY_INLINE V six_times_hardsigmoid(D d, V x) {
  return simd::at_most(simd::at_least(hn::Add(x, hn::Set(d, 3)), hn::Zero(d)), hn::Set(d, 6));
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::hardtanh(const Array& out, const Array& self, const Scalar& min_val,
                             const Scalar& max_val) {
  const auto function = [](auto, auto x, auto low, auto high) HWY_ATTR {
    const auto clipped = simd::at_most(simd::at_least(x, low), high);
    // A limit that is NaN makes every result NaN.
    return hn::IfThenElse(hn::And(hn::Eq(low, low), hn::Eq(high, high)), clipped,
                          hn::Add(low, high));
  };
  map_numbers(out, function, self, min_val, max_val);
}

void HWY_NAMESPACE::hardtanh_backward(const Array& out, const Array& grad_output, const Array& self,
                                      const Scalar& min_val, const Scalar& max_val) {
  const auto function = [](auto, auto grad, auto x, auto low, auto high) HWY_ATTR {
    return hn::IfThenZeroElse(hn::Or(hn::Le(x, low), hn::Ge(x, high)), grad);
  };
  map_floats(out, function, grad_output, self, min_val, max_val);
}

void HWY_NAMESPACE::hardsigmoid(const Array& out, const Array& self) {
  const auto function = [](auto d, auto x) HWY_ATTR {
    return hn::Div(six_times_hardsigmoid(d, x), hn::Set(d, 6));
  };
  map_floats(out, function, self);
}

void HWY_NAMESPACE::hardsigmoid_backward(const Array& out, const Array& grad_output,
                                         const Array& self) {
  const auto function = [](auto d, auto grad, auto x, auto slope) HWY_ATTR {
    return hn::IfThenElseZero(hn::Lt(hn::Abs(x), hn::Set(d, 3)), hn::Mul(grad, slope));
  };
  map_floats(out, function, grad_output, self, 1.0 / 6);
}

void HWY_NAMESPACE::hardswish(const Array& out, const Array& self) {
  const auto function = [](auto d, auto x) HWY_ATTR {
    return hn::Div(hn::Mul(x, six_times_hardsigmoid(d, x)), hn::Set(d, 6));
  };
  map_floats(out, function, self);
}

void HWY_NAMESPACE::hardswish_backward(const Array& out, const Array& grad_output,
                                       const Array& self) {
  const auto function = [](auto d, auto grad, auto x, auto third) HWY_ATTR {
    const auto on_curve = hn::Mul(grad, hn::MulAdd(x, third, hn::Set(d, 0.5)));
    return hn::IfThenZeroElse(hn::Le(x, hn::Set(d, -3)),
                              hn::IfThenElse(hn::Lt(x, hn::Set(d, 3)), on_curve, grad));
  };
  map_floats(out, function, grad_output, self, 1.0 / 3);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
