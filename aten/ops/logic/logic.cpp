// Logical and bitwise operators. The kernels convert their operands to the result's dtype, so the
// same ones serve both.

#include "aten/generated/logic_ops.h"

namespace at {
namespace {

using BinaryKernel = void (*)(const Tensor& out, const Tensor& self, const Tensor& other);

Tensor combine_truths(const ops::Output& out, BinaryKernel kernel, const Tensor& self,
                      const Tensor& other) {
  return ops::pointwise(out, ops::Dtypes::kToBool, kernel, self, other);
}

Tensor combine_bits(const ops::Output& out, BinaryKernel kernel, const Tensor& self,
                    const Tensor& other) {
  const ScalarType dtype = at::result_type(self, other);
  if (isFloatingType(dtype)) ops::fail_dtype(out.name(), dtype);
  Tensor result = ops::pointwise_result(out, dtype, {&self, &other});
  kernel(result, self, other);
  return result;
}

}  // namespace

Tensor ops::logical_and(const Output& out, const Tensor& self, const Tensor& other) {
  return combine_truths(out, kernels::bitwise_and, self, other);
}

Tensor ops::logical_or(const Output& out, const Tensor& self, const Tensor& other) {
  return combine_truths(out, kernels::bitwise_or, self, other);
}

Tensor ops::logical_xor(const Output& out, const Tensor& self, const Tensor& other) {
  return combine_truths(out, kernels::bitwise_xor, self, other);
}

Tensor ops::logical_not(const Output& out, const Tensor& self) {
  return pointwise(out, Dtypes::kToBool, kernels::bitwise_not, self);
}

Tensor ops::bitwise_and(const Output& out, const Tensor& self, const Tensor& other) {
  return combine_bits(out, kernels::bitwise_and, self, other);
}

Tensor ops::bitwise_or(const Output& out, const Tensor& self, const Tensor& other) {
  return combine_bits(out, kernels::bitwise_or, self, other);
}

Tensor ops::bitwise_xor(const Output& out, const Tensor& self, const Tensor& other) {
  return combine_bits(out, kernels::bitwise_xor, self, other);
}

Tensor ops::bitwise_not(const Output& out, const Tensor& self) {
  if (self.is_floating_point()) fail_dtype(out.name(), self.scalar_type());
  return pointwise(out, Dtypes::kAny, kernels::bitwise_not, self);
}

}  // namespace at
