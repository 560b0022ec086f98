// Exponentials, logarithms, and the logistic function with its inverse.

#include <limits>
#include <numbers>
#include <optional>

#include "aten/ops/unary/unary.h"

namespace at {

Tensor ops::exp(const Output& out, const Tensor& self) {
  return with_result_saved(out, kernels::exp, "ExpBackward0", self,
                           [](const Tensor& grad, const Tensor& y) { return grad * y; });
}

Tensor ops::exp2(const Output& out, const Tensor& self) {
  return with_result_saved(
      out, kernels::exp2, "Exp2Backward0", self,
      [](const Tensor& grad, const Tensor& y) { return grad * y * std::numbers::ln2; });
}

Tensor ops::expm1(const Output& out, const Tensor& self) {
  return with_result_saved(out, kernels::expm1, "Expm1Backward0", self,
                           [](const Tensor& grad, const Tensor& y) { return grad * (y + 1); });
}

Tensor ops::log(const Output& out, const Tensor& self) {
  return with_input_saved(out, kernels::log, "LogBackward0", self,
                          [](const Tensor& grad, const Tensor& x) { return grad / x; });
}

Tensor ops::log10(const Output& out, const Tensor& self) {
  return with_input_saved(
      out, kernels::log10, "Log10Backward0", self,
      [](const Tensor& grad, const Tensor& x) { return grad / (x * std::numbers::ln10); });
}

Tensor ops::log1p(const Output& out, const Tensor& self) {
  return with_input_saved(out, kernels::log1p, "Log1pBackward0", self,
                          [](const Tensor& grad, const Tensor& x) { return grad / (x + 1); });
}

Tensor ops::log2(const Output& out, const Tensor& self) {
  return with_input_saved(
      out, kernels::log2, "Log2Backward0", self,
      [](const Tensor& grad, const Tensor& x) { return grad / (x * std::numbers::ln2); });
}

Tensor ops::sigmoid(const Output& out, const Tensor& self) {
  return with_result_saved(
      out, kernels::sigmoid, "SigmoidBackward0", self,
      [](const Tensor& grad, const Tensor& y) { return at::sigmoid_backward(grad, y); });
}

Tensor ops::sigmoid_backward(const Output& out, const Tensor& grad_output, const Tensor& output) {
  Tensor result =
      pointwise(out, Dtypes::kFloatOnly, kernels::sigmoid_backward, grad_output, output);
  record("SigmoidBackwardBackward0", result,
         wrt(grad_output, save(output),
             [](const Tensor& grad, const Tensor& y) { return at::sigmoid_backward(grad, y); }),
         wrt(output, save(grad_output, output),
             [](const Tensor& grad, const Tensor& first, const Tensor& y) {
               return grad * first * (y * -2 + 1);
             }));
  return result;
}

Tensor ops::logit(const Output& out, const Tensor& self, std::optional<double> eps) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool clamps = eps && *eps >= 0;
  const double low = clamps ? *eps : 0;
  Tensor result = pointwise(out, Dtypes::kToFloat, kernels::logit, self, clamps ? low : -kInfinity,
                            clamps ? 1 - low : kInfinity);
  record("LogitBackward0", result, wrt(self, save(self), [=](const Tensor& grad, const Tensor& x) {
           const double outside = clamps ? 0 : std::numeric_limits<double>::quiet_NaN();
           return (grad / (x * (1 - x))).masked_fill((x < low) | (x > 1 - low), outside);
         }));
  return result;
}

}  // namespace at
