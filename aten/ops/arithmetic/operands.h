// How the arithmetic operators treat an operand that is a single number.
#pragma once

#include "aten/generated/arithmetic_ops.h"

namespace at::ops {

inline bool is_number(const Tensor& operand) {
  return operand.unsafeGetTensorImpl()->is_wrapped_number();
}

// libtorch numbers the node after the overload.
inline const char* node_name(const Tensor& other, const char* for_tensor, const char* for_number) {
  return is_number(other) ? for_number : for_tensor;
}

// `pointwise` for products and quotients. As in libtorch, a single factor or divisor keeps float
// precision beside a half tensor.
template <typename Kernel>
Tensor scale_by(const Output& out, Dtypes rule, Kernel&& kernel, const Tensor& self,
                const Tensor& other) {
  const ScalarType common = compute_dtype(out.name(), rule, {&self, &other});
  const bool keeps_precision = isReducedFloatingType(common) && other.numel() == 1;
  Tensor result = pointwise_result(out, common, {&self, &other});
  kernel(result, PromotedOperand(self, common, rule),
         PromotedOperand(other, keeps_precision ? kFloat : common, rule));
  return result;
}

}  // namespace at::ops
