// Activations built on the logistic curve and on its integral, softplus.

#include "aten/ops/activation/activation.h"

namespace at {

namespace {

auto softplus_formula(const Scalar& beta, const Scalar& threshold) {
  return [=](const Tensor& grad, const Tensor& x) {
    return ops::softplus_backward(grad, x, beta, threshold);
  };
}

}  // namespace

Tensor ops::silu(const Output& out, const Tensor& self) {
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::silu, self);
  record("SiluBackward0", result, wrt(self, save(self), &ops::silu_backward));
  return result;
}

Tensor ops::silu_backward(const Tensor& grad_output, const Tensor& self) {
  Tensor result = pointwise(Output("silu_backward"), Dtypes::kFloatOnly, kernels::silu_backward,
                            grad_output, self);
  record_fused_backward("SiluBackwardBackward0", result, grad_output, self, &ops::silu_backward,
                        [](const Tensor& grad, const Tensor& x) {
                          const Tensor gate = x.sigmoid();
                          return at::sigmoid_backward(grad, gate) * (x * (1 - gate * 2) + 2);
                        });
  return result;
}

Tensor ops::mish(const Output& out, const Tensor& self) {
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::mish, self);
  record("MishBackward0", result, wrt(self, save(self), &ops::mish_backward));
  return result;
}

Tensor ops::mish_backward(const Tensor& grad_output, const Tensor& self) {
  Tensor result = pointwise(Output("mish_backward"), Dtypes::kFloatOnly, kernels::mish_backward,
                            grad_output, self);
  record_fused_backward("MishBackwardBackward0", result, grad_output, self, &ops::mish_backward,
                        [](const Tensor& grad, const Tensor& x) {
                          const Tensor gate = at::softplus(x).tanh();
                          const Tensor inner_slope = x.sigmoid();
                          return at::tanh_backward(grad, gate) * inner_slope *
                                 (x * (1 - inner_slope * (gate * 2 + 1)) + 2);
                        });
  return result;
}

Tensor ops::softplus(const Output& out, const Tensor& self, const Scalar& beta,
                     const Scalar& threshold) {
  check_floating(out.name(), self);
  check_parameters(out.name(), self.scalar_type(), {beta, threshold});
  Tensor result = pointwise(out, Dtypes::kAny, kernels::softplus, self, beta, threshold);
  record("SoftplusBackward0", result, wrt(self, save(self), softplus_formula(beta, threshold)));
  return result;
}

Tensor ops::softplus_backward(const Tensor& grad_output, const Tensor& self, const Scalar& beta,
                              const Scalar& threshold) {
  Tensor result = pointwise(Output("softplus_backward"), Dtypes::kFloatOnly,
                            kernels::softplus_backward, grad_output, self, beta, threshold);
  record_fused_backward(
      "SoftplusBackwardBackward0", result, grad_output, self, softplus_formula(beta, threshold),
      [=](const Tensor& grad, const Tensor& x) {
        const Tensor scaled = x * beta;
        return at::sigmoid_backward(grad, scaled.sigmoid()) * (scaled < threshold) * beta;
      });
  return result;
}

Tensor ops::log_sigmoid(const Output& out, const Tensor& self) {
  // As in libtorch, the result is contiguous whatever the strides of the input.
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::log_sigmoid, self.contiguous());
  record("LogSigmoidBackward0", result, wrt(self, save(self), &ops::log_sigmoid_backward));
  return result;
}

Tensor ops::log_sigmoid_backward(const Tensor& grad_output, const Tensor& self) {
  Tensor result = pointwise(Output("log_sigmoid_backward"), Dtypes::kFloatOnly,
                            kernels::log_sigmoid_backward, grad_output, self);
  record_fused_backward("LogSigmoidBackwardBackward0", result, grad_output, self,
                        &ops::log_sigmoid_backward, [](const Tensor& grad, const Tensor& x) {
                          return at::sigmoid_backward(grad, x.sigmoid()).neg();
                        });
  return result;
}

}  // namespace at
