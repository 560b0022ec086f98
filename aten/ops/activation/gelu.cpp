// The Gaussian error linear unit, exact and with its tanh approximation.

#include <string_view>

#include "aten/cpu/activation/gelu_constants.h"
#include "aten/ops/activation/activation.h"

namespace at {

namespace {

using cpu::gelu_constants::kCubic;
using cpu::gelu_constants::kLinear;
using cpu::gelu_constants::kPeakDensity;

bool uses_tanh(const char* op, std::string_view approximate) {
  TORCH_CHECK(approximate == "none" || approximate == "tanh", op,
              ": approximate must be either none or tanh, got '", approximate, "'");
  return approximate == "tanh";
}

auto gelu_formula(bool with_tanh) {
  return [=](const Tensor& grad, const Tensor& x) {
    return at::gelu_backward(grad, x, with_tanh ? "tanh" : "none");
  };
}

Tensor exact_second_order(const Tensor& grad, const Tensor& x) {
  const Tensor square = x * x;
  return grad * (square * -0.5).exp() * (2 - square) * kPeakDensity;
}

// With t = tanh(u): f'' = (1 - t^2) (u' + x u'' / 2 - x t u'^2).
Tensor tanh_second_order(const Tensor& grad, const Tensor& x) {
  const Tensor square = x * x;
  const Tensor t = (x * (square * kCubic + kLinear)).tanh();
  const Tensor inner_slope = square * (3 * kCubic) + kLinear;
  return at::tanh_backward(grad, t) *
         (inner_slope + square * (3 * kCubic) - x * t * inner_slope.square());
}

}  // namespace

Tensor ops::gelu(const Output& out, const Tensor& self, std::string_view approximate) {
  const bool with_tanh = uses_tanh(out.name(), approximate);
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::gelu, self, approximate);
  record("GeluBackward0", result, wrt(self, save(self), gelu_formula(with_tanh)));
  return result;
}

Tensor ops::gelu_backward(const Output& out, const Tensor& grad_output, const Tensor& self,
                          std::string_view approximate) {
  const bool with_tanh = uses_tanh(out.name(), approximate);
  Tensor result =
      pointwise(out, Dtypes::kFloatOnly, kernels::gelu_backward, grad_output, self, approximate);
  record_fused_backward("GeluBackwardBackward0", result, grad_output, self, gelu_formula(with_tanh),
                        with_tanh ? &tanh_second_order : &exact_second_order);
  return result;
}

}  // namespace at
