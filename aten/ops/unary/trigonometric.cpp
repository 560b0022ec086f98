// The trigonometric functions and their inverses.

#include "aten/ops/unary/unary.h"

namespace at {

Tensor ops::sin(const Output& out, const Tensor& self) {
  return with_input_saved(out, kernels::sin, "SinBackward0", self,
                          [](const Tensor& grad, const Tensor& x) { return grad * x.cos(); });
}

Tensor ops::cos(const Output& out, const Tensor& self) {
  return with_input_saved(out, kernels::cos, "CosBackward0", self,
                          [](const Tensor& grad, const Tensor& x) { return grad * x.sin().neg(); });
}

Tensor ops::tan(const Output& out, const Tensor& self) {
  return with_result_saved(out, kernels::tan, "TanBackward0", self,
                           [](const Tensor& grad, const Tensor& y) { return grad * (y * y + 1); });
}

Tensor ops::asin(const Output& out, const Tensor& self) {
  return with_input_saved(
      out, kernels::asin, "AsinBackward0", self,
      [](const Tensor& grad, const Tensor& x) { return grad * (1 - x * x).rsqrt(); });
}

Tensor ops::acos(const Output& out, const Tensor& self) {
  return with_input_saved(
      out, kernels::acos, "AcosBackward0", self,
      [](const Tensor& grad, const Tensor& x) { return grad * (1 - x * x).rsqrt().neg(); });
}

Tensor ops::atan(const Output& out, const Tensor& self) {
  return with_input_saved(out, kernels::atan, "AtanBackward0", self,
                          [](const Tensor& grad, const Tensor& x) { return grad / (x * x + 1); });
}

}  // namespace at
