// The gated linear unit: one half of a tensor times the sigmoid of the other.

#include "aten/generated/activation_ops.h"

namespace at {

namespace {

// Half number `index` along `dim`, without history.
Tensor half_of(const Tensor& tensor, int64_t dim, int64_t index) {
  DimVector sizes(tensor.sizes());
  sizes[dim] /= 2;
  const int64_t offset = tensor.storage_offset() + index * sizes[dim] * tensor.stride(dim);
  return ops::make_alias(tensor, sizes, tensor.strides(), offset);
}

Tensor glu_backward(const Tensor& grad, const Tensor& self, int64_t dim) {
  if (ops::needs_grad(grad, self)) {
    const int64_t length = self.size(dim) / 2;
    const Tensor open = self.narrow(dim, length, length).sigmoid();
    return at::cat({grad * open, at::sigmoid_backward(grad * self.narrow(dim, 0, length), open)},
                   dim);
  }
  Tensor result = at::empty_like(self);
  const Tensor gate = half_of(self, dim, 1);
  kernels::gated(half_of(result, dim, 0), grad, gate);
  kernels::gate_backward(half_of(result, dim, 1), grad, half_of(self, dim, 0), gate);
  return result;
}

}  // namespace

Tensor ops::glu(const Output& out, const Tensor& self, int64_t dim) {
  TORCH_CHECK(self.dim() > 0, out.name(), ": a 0-dimensional tensor cannot be halved");
  dim = wrap_dim(out.name(), dim, self.dim());
  TORCH_CHECK(self.size(dim) % 2 == 0, out.name(),
              ": the halving dimension must be even, but dimension ", dim, " of sizes ",
              self.sizes(), " is ", self.size(dim));
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::gated, half_of(self, dim, 0),
                            half_of(self, dim, 1));
  record("GluBackward0", result, wrt(self, save(self), [dim](const Tensor& grad, const Tensor& x) {
           return glu_backward(grad, x, dim);
         }));
  return result;
}

}  // namespace at
