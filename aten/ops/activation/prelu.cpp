// ReLU with a learnt slope below zero, for all elements or per channel.

#include "aten/ops/activation/activation.h"

namespace at {

namespace {

using ops::Dtypes;
using ops::save;
using ops::wrt;

// self > 0 ? 0 : value * factor.
Tensor product_where_not_positive(const Tensor& value, const Tensor& factor, const Tensor& self) {
  Tensor result = ops::pointwise(ops::Output("prelu_backward"), Dtypes::kFloatOnly,
                                 kernels::product_where_not_positive, value, factor, self);
  ops::record("PreluKernelBackwardBackward0", result,
              wrt(value, save(factor, self), &product_where_not_positive),
              wrt(factor, save(value, self), &product_where_not_positive));
  return result;
}

// self > 0 ? value : value * factor.
Tensor scale_where_not_positive(const Tensor& value, const Tensor& factor, const Tensor& self) {
  Tensor result = ops::pointwise(ops::Output("prelu_backward"), Dtypes::kFloatOnly,
                                 kernels::scale_where_not_positive, value, factor, self);
  ops::record("PreluKernelBackwardBackward0", result,
              wrt(value, save(factor, self), &scale_where_not_positive),
              wrt(factor, save(value, self), &product_where_not_positive),
              wrt(self, [](const Tensor& grad) { return at::zeros_like(grad); }));
  return result;
}

// The weight, shaped to broadcast along dim 1 of `self`.
Tensor per_channel(const Tensor& weight, const Tensor& self) {
  TORCH_CHECK(weight.dim() <= 1, "prelu: weight must be a scalar or have 1 dim, got sizes ",
              weight.sizes());
  const int64_t channels = self.dim() > 1 ? self.size(1) : 1;
  TORCH_CHECK(weight.numel() == 1 || weight.numel() == channels,
              "prelu: weight must have 1 element or one per channel, got ", weight.numel(),
              " for the ", channels, " channels of sizes ", self.sizes());
  DimVector sizes(self.dim(), 1);
  if (self.dim() > 1) sizes[1] = weight.numel();
  return weight.reshape(sizes);
}

}  // namespace

Tensor ops::prelu(const Tensor& self, const Tensor& weight) {
  check_same_dtype("prelu", self, weight);
  const Tensor slopes = per_channel(weight, self);
  Tensor result = pointwise(Output("prelu"), Dtypes::kFloatOnly, kernels::scale_where_not_positive,
                            self, slopes, self);
  record("PreluKernelBackward0", result, wrt(self, save(slopes, self), &scale_where_not_positive),
         wrt(slopes, save(self, self), &product_where_not_positive));
  return result;
}

}  // namespace at
