// A function of one tensor with its derivative, which reads the input or the result.
//
//   return with_input_saved(out, kernels::log, "LogBackward0", self,
//                           [](const Tensor& grad, const Tensor& x) { return grad / x; });
#pragma once

#include "aten/generated/unary_ops.h"

namespace at::ops {

using UnaryKernel = void (*)(const Tensor& out, const Tensor& self);

// Integers and bool compute in the default dtype.
template <typename Formula>
Tensor with_input_saved(const Output& out, UnaryKernel kernel, const char* node, const Tensor& self,
                        Formula formula) {
  Tensor result = pointwise(out, Dtypes::kToFloat, kernel, self);
  record(node, result, wrt(self, save(self), formula));
  return result;
}

template <typename Formula>
Tensor with_result_saved(const Output& out, UnaryKernel kernel, const char* node,
                         const Tensor& self, Formula formula) {
  Tensor result = pointwise(out, Dtypes::kToFloat, kernel, self);
  record(node, result, wrt(self, save(kResult), formula));
  return result;
}

// The formula of a step function.
inline constexpr auto kZeroGrad = [](const Tensor& grad) { return at::zeros_like(grad); };

}  // namespace at::ops
