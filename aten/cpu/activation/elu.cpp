// The exponential linear unit, which also serves SELU and CELU.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/activation/elu.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/exp-inl.h"
#include "aten/generated/activation_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

void HWY_NAMESPACE::elu(const Array& out, const Array& self, const Scalar& alpha,
                        const Scalar& scale, const Scalar& input_scale) {
  const auto function = [](auto d, auto x, auto depth, auto slope, auto rate) HWY_ATTR {
    const auto curve = hn::Mul(simd::expm1(d, hn::Mul(x, rate)), depth);
    return hn::IfThenElse(hn::Le(x, hn::Zero(d)), curve, hn::Mul(x, slope));
  };
  map_floats<Cost::kCostly>(out, function, self, alpha.toDouble() * scale.toDouble(), scale,
                            input_scale);
}

void HWY_NAMESPACE::elu_backward(const Array& out, const Array& grad_output, const Scalar& alpha,
                                 const Scalar& scale, const Scalar& input_scale, bool is_result,
                                 const Array& self_or_result) {
  const auto from_result = [](auto d, auto grad, auto y, auto depth, auto slope,
                              auto rate) HWY_ATTR {
    const auto curve_slope = hn::Mul(rate, hn::Add(y, depth));
    return hn::Mul(grad, hn::IfThenElse(hn::Le(y, hn::Zero(d)), curve_slope, slope));
  };
  const auto from_input = [](auto d, auto grad, auto x, auto depth, auto slope,
                             auto rate) HWY_ATTR {
    const auto curve_slope = hn::Mul(hn::Mul(rate, depth), simd::exp(d, hn::Mul(x, rate)));
    return hn::Mul(grad, hn::IfThenElse(hn::Le(x, hn::Zero(d)), curve_slope, slope));
  };
  const double depth = alpha.toDouble() * scale.toDouble();
  if (is_result) {
    map_floats(out, from_result, grad_output, self_or_result, depth, scale, input_scale);
  } else {
    map_floats<Cost::kCostly>(out, from_input, grad_output, self_or_result, depth, scale,
                              input_scale);
  }
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
