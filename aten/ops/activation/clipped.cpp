// The piecewise stand-ins for tanh, sigmoid and swish.

#include "aten/ops/activation/activation.h"

namespace at {

namespace {

auto hardtanh_formula(const Scalar& min_val, const Scalar& max_val) {
  return [=](const Tensor& grad, const Tensor& x) {
    return ops::hardtanh_backward(grad, x, min_val, max_val);
  };
}

}  // namespace

Tensor ops::hardtanh(const Output& out, const Tensor& self, const Scalar& min_val,
                     const Scalar& max_val) {
  for (const Scalar& given : {min_val, max_val}) {
    const Scalar limit = self.is_floating_point() ? given : Scalar(given.toLong());
    TORCH_CHECK(self.scalar_type() != kByte || limit.toLong() >= 0, out.name(),
                ": the limits for an unsigned type cannot be negative, got ", given);
    check_fits(out.name(), limit, self.scalar_type());
  }
  Tensor result = pointwise(out, Dtypes::kNoBool, kernels::hardtanh, self, min_val, max_val);
  record("HardtanhBackward0", result, wrt(self, save(self), hardtanh_formula(min_val, max_val)));
  return result;
}

Tensor ops::hardtanh_backward(const Tensor& grad_output, const Tensor& self, const Scalar& min_val,
                              const Scalar& max_val) {
  Tensor result = pointwise(Output("hardtanh_backward"), Dtypes::kFloatOnly,
                            kernels::hardtanh_backward, grad_output, self, min_val, max_val);
  record_fused_backward("HardtanhBackwardBackward0", result, grad_output, self,
                        hardtanh_formula(min_val, max_val));
  return result;
}

Tensor ops::relu6(const Output& out, const Tensor& self) { return ops::hardtanh(out, self, 0, 6); }

Tensor ops::hardsigmoid(const Output& out, const Tensor& self) {
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::hardsigmoid, self);
  record("HardsigmoidBackward0", result, wrt(self, save(self), &ops::hardsigmoid_backward));
  return result;
}

Tensor ops::hardsigmoid_backward(const Tensor& grad_output, const Tensor& self) {
  Tensor result = pointwise(Output("hardsigmoid_backward"), Dtypes::kFloatOnly,
                            kernels::hardsigmoid_backward, grad_output, self);
  record_fused_backward("HardsigmoidBackwardBackward0", result, grad_output, self,
                        &ops::hardsigmoid_backward);
  return result;
}

Tensor ops::hardswish(const Output& out, const Tensor& self) {
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::hardswish, self);
  record("HardswishBackward0", result, wrt(self, save(self), &ops::hardswish_backward));
  return result;
}

Tensor ops::hardswish_backward(const Tensor& grad_output, const Tensor& self) {
  Tensor result = pointwise(Output("hardswish_backward"), Dtypes::kFloatOnly,
                            kernels::hardswish_backward, grad_output, self);
  record_fused_backward(
      "HardswishBackwardBackward0", result, grad_output, self, &ops::hardswish_backward,
      [](const Tensor& grad, const Tensor& x) { return ops::hardsigmoid_backward(grad, x) * 2; });
  return result;
}

}  // namespace at
