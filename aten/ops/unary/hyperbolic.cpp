// The hyperbolic functions and their inverses.

#include "aten/ops/unary/unary.h"

namespace at {

Tensor ops::sinh(const Output& out, const Tensor& self) {
  return with_input_saved(out, kernels::sinh, "SinhBackward0", self,
                          [](const Tensor& grad, const Tensor& x) { return grad * x.cosh(); });
}

Tensor ops::cosh(const Output& out, const Tensor& self) {
  return with_input_saved(out, kernels::cosh, "CoshBackward0", self,
                          [](const Tensor& grad, const Tensor& x) { return grad * x.sinh(); });
}

Tensor ops::tanh(const Output& out, const Tensor& self) {
  return with_result_saved(
      out, kernels::tanh, "TanhBackward0", self,
      [](const Tensor& grad, const Tensor& y) { return at::tanh_backward(grad, y); });
}

Tensor ops::tanh_backward(const Output& out, const Tensor& grad_output, const Tensor& output) {
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::tanh_backward, grad_output, output);
  record("TanhBackwardBackward0", result,
         wrt(grad_output, save(output),
             [](const Tensor& grad, const Tensor& y) { return at::tanh_backward(grad, y); }),
         wrt(output, save(grad_output, output),
             [](const Tensor& grad, const Tensor& first, const Tensor& y) {
               return grad * first * (y * -2);
             }));
  return result;
}

Tensor ops::asinh(const Output& out, const Tensor& self) {
  return with_input_saved(
      out, kernels::asinh, "AsinhBackward0", self,
      [](const Tensor& grad, const Tensor& x) { return grad * (x * x + 1).rsqrt(); });
}

Tensor ops::acosh(const Output& out, const Tensor& self) {
  return with_input_saved(
      out, kernels::acosh, "AcoshBackward0", self,
      [](const Tensor& grad, const Tensor& x) { return grad * (x * x - 1).rsqrt(); });
}

Tensor ops::atanh(const Output& out, const Tensor& self) {
  return with_input_saved(out, kernels::atanh, "AtanhBackward0", self,
                          [](const Tensor& grad, const Tensor& x) { return grad / (1 - x * x); });
}

}  // namespace at
