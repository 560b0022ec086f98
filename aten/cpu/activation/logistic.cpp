// Activations built on the logistic curve and on its integral, softplus.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/activation/logistic.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/math/log-inl.h"
#include "aten/generated/activation_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu {

namespace HWY_NAMESPACE {
namespace {

// From x = 20 on, the factors of Mish that depend on this have rounded to their limits.
template <class D, class V>
HWY_INLINE V capped_exp(D d, V x) {
  return simd::exp(d, simd::at_most(x, hn::Set(d, 20)));
}

// tanh(log(1 + e)) = ((1 + e)^2 - 1) / ((1 + e)^2 + 1).
template <class D, class V>
HWY_INLINE V tanh_of_log1p(D d, V e) {
  const V numerator = hn::Mul(e, hn::Add(e, hn::Set(d, 2)));
  return hn::Div(numerator, hn::Add(numerator, hn::Set(d, 2)));
}

}  // namespace
}  // namespace HWY_NAMESPACE

void HWY_NAMESPACE::silu(const Array& out, const Array& self) {
  const auto function = [](auto d, auto x) HWY_ATTR { return hn::Mul(x, simd::sigmoid(d, x)); };
  map_floats<Cost::kCostly>(out, function, self);
}

void HWY_NAMESPACE::silu_backward(const Array& out, const Array& grad_output, const Array& self) {
  const auto function = [](auto d, auto grad, auto x) HWY_ATTR {
    const auto one = hn::Set(d, 1);
    const auto gate = simd::sigmoid(d, x);
    return hn::Mul(hn::Mul(grad, gate), hn::MulAdd(x, hn::Sub(one, gate), one));
  };
  map_floats<Cost::kCostly>(out, function, grad_output, self);
}

void HWY_NAMESPACE::mish(const Array& out, const Array& self) {
  const auto function = [](auto d, auto x)
                            HWY_ATTR { return hn::Mul(x, tanh_of_log1p(d, capped_exp(d, x))); };
  map_floats<Cost::kCostly>(out, function, self);
}

void HWY_NAMESPACE::mish_backward(const Array& out, const Array& grad_output, const Array& self) {
  const auto function = [](auto d, auto grad, auto x) HWY_ATTR {
    const auto one = hn::Set(d, 1);
    const auto e = capped_exp(d, x);
    const auto gate = tanh_of_log1p(d, e);
    const auto gate_slope = hn::Mul(hn::NegMulAdd(gate, gate, one), hn::Div(e, hn::Add(e, one)));
    return hn::Mul(grad, hn::MulAdd(x, gate_slope, gate));
  };
  map_floats<Cost::kCostly>(out, function, grad_output, self);
}

void HWY_NAMESPACE::softplus(const Array& out, const Array& self, const Scalar& beta,
                             const Scalar& threshold) {
  const auto function = [](auto d, auto x, auto sharpness, auto limit) HWY_ATTR {
    const auto scaled = hn::Mul(x, sharpness);
    const auto curve = simd::log1p(d, simd::exp(d, simd::at_most(scaled, limit)));
    return hn::IfThenElse(hn::Gt(scaled, limit), x, hn::Div(curve, sharpness));
  };
  map_floats<Cost::kCostly>(out, function, self, beta, threshold);
}

void HWY_NAMESPACE::softplus_backward(const Array& out, const Array& grad_output, const Array& self,
                                      const Scalar& beta, const Scalar& threshold) {
  const auto function = [](auto d, auto grad, auto x, auto sharpness, auto limit) HWY_ATTR {
    const auto scaled = hn::Mul(x, sharpness);
    return hn::IfThenElse(hn::Gt(scaled, limit), grad, hn::Mul(grad, simd::sigmoid(d, scaled)));
  };
  map_floats<Cost::kCostly>(out, function, grad_output, self, beta, threshold);
}

void HWY_NAMESPACE::log_sigmoid(const Array& out, const Array& self) {
  const auto function = [](auto d, auto x) HWY_ATTR {
    return hn::Sub(simd::at_most(x, hn::Zero(d)),
                   simd::log1p(d, simd::exp(d, hn::Neg(hn::Abs(x)))));
  };
  map_floats<Cost::kCostly>(out, function, self);
}

void HWY_NAMESPACE::log_sigmoid_backward(const Array& out, const Array& grad_output,
                                         const Array& self) {
  const auto function = [](auto d, auto grad, auto x)
                            HWY_ATTR { return hn::Mul(grad, simd::sigmoid(d, hn::Neg(x))); };
  map_floats<Cost::kCostly>(out, function, grad_output, self);
}

void HWY_NAMESPACE::gated(const Array& out, const Array& value, const Array& gate) {
  const auto function = [](auto d, auto x, auto logit)
                            HWY_ATTR { return hn::Mul(x, simd::sigmoid(d, logit)); };
  map_floats<Cost::kCostly>(out, function, value, gate);
}

void HWY_NAMESPACE::gate_backward(const Array& out, const Array& grad_output, const Array& value,
                                  const Array& gate) {
  const auto function = [](auto d, auto grad, auto x, auto logit) HWY_ATTR {
    const auto open = simd::sigmoid(d, logit);
    return hn::Mul(hn::Mul(hn::Mul(hn::Sub(hn::Set(d, 1), open), open), x), grad);
  };
  map_floats<Cost::kCostly>(out, function, grad_output, value, gate);
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
