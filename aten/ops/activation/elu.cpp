// The exponential linear unit, with SELU and CELU as special cases.

#include "aten/ops/activation/activation.h"

namespace at {

namespace {

auto elu_formula(const Scalar& alpha, const Scalar& scale, const Scalar& input_scale,
                 bool is_result) {
  return [=](const Tensor& grad, const Tensor& self_or_result) {
    return at::elu_backward(grad, alpha, scale, input_scale, is_result, self_or_result);
  };
}

Tensor elu_as(const char* node, const ops::Output& out, const Tensor& self, const Scalar& alpha,
              const Scalar& scale, const Scalar& input_scale) {
  ops::check_floating(out.name(), self);
  ops::check_parameters(out.name(), self.scalar_type(), {alpha, scale, input_scale});
  Tensor result =
      ops::pointwise(out, ops::Dtypes::kAny, kernels::elu, self, alpha, scale, input_scale);
  // With a negative alpha both branches are positive, so only the input tells them apart.
  const bool is_result = out.is_in_place();
  ops::record(node, result,
              ops::wrt(self, is_result ? ops::save(ops::kResult) : ops::save(self),
                       elu_formula(alpha, scale, input_scale, is_result)));
  return result;
}

}  // namespace

Tensor ops::elu(const Output& out, const Tensor& self, const Scalar& alpha, const Scalar& scale,
                const Scalar& input_scale) {
  return elu_as(out.is_in_place() ? "EluBackward1" : "EluBackward0", out, self, alpha, scale,
                input_scale);
}

Tensor ops::elu_backward(const Output& out, const Tensor& grad_output, const Scalar& alpha,
                         const Scalar& scale, const Scalar& input_scale, bool is_result,
                         const Tensor& self_or_result) {
  if (is_result) check_result_tells_sign(out.name(), "alpha", alpha);
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::elu_backward, grad_output, alpha,
                            scale, input_scale, is_result, self_or_result);
  const auto formula = elu_formula(alpha, scale, input_scale, is_result);
  record_fused_backward("EluBackwardBackward0", result, grad_output, self_or_result, formula,
                        [=](const Tensor& grad, const Tensor& saved) {
                          // The slope of the negative branch is linear in the result, and
                          // exponential in the input.
                          const Tensor scaled = grad * input_scale;
                          return (is_result ? scaled : formula(scaled, saved)) * (saved < 0);
                        });
  return result;
}

Tensor ops::selu(const Output& out, const Tensor& self) {
  // These keep a mean of 0 and a variance of 1 from layer to layer.
  constexpr double kAlpha = 1.6732632423543772;
  constexpr double kScale = 1.0507009873554805;
  return ops::elu(out, self, kAlpha, kScale, 1);
}

Tensor ops::celu(const Output& out, const Tensor& self, const Scalar& alpha) {
  TORCH_CHECK(alpha.toDouble() != 0, out.name(), ": alpha cannot be 0");
  return elu_as(out.is_in_place() ? "CeluBackward1" : "CeluBackward0", out, self, alpha, 1,
                1 / alpha.toDouble());
}

}  // namespace at
