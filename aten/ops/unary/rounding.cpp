// Rounding, and the fraction that it drops.

#include "aten/generated/memory_ops.h"
#include "aten/ops/unary/unary.h"

namespace at {

namespace {

Tensor round_with(const ops::Output& out, ops::UnaryKernel kernel, const char* node,
                  const Tensor& self) {
  Tensor result = ops::pointwise(out, ops::Dtypes::kNoBool,
                                 self.is_floating_point() ? kernel : kernels::copy_elements, self);
  ops::record(node, result, ops::wrt(self, ops::kZeroGrad));
  return result;
}

}  // namespace

Tensor ops::ceil(const Output& out, const Tensor& self) {
  return round_with(out, kernels::ceil, "CeilBackward0", self);
}

Tensor ops::floor(const Output& out, const Tensor& self) {
  return round_with(out, kernels::floor, "FloorBackward0", self);
}

Tensor ops::trunc(const Output& out, const Tensor& self) {
  return round_with(out, kernels::trunc, "TruncBackward0", self);
}

Tensor ops::round(const Output& out, const Tensor& self) {
  return round_with(out, kernels::round, "RoundBackward0", self);
}

Tensor ops::round(const Output& out, const Tensor& self, int64_t decimals) {
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::round_to_decimals, self, decimals);
  record("RoundBackward1", result, wrt(self, kZeroGrad));
  return result;
}

Tensor ops::frac(const Output& out, const Tensor& self) {
  Tensor result = pointwise(out, Dtypes::kFloatOnly, kernels::frac, self);
  record("FracBackward0", result, wrt(self, kPassGrad));
  return result;
}

}  // namespace at
