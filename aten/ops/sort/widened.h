// The form in which the searching kernels take their operands.
#pragma once

#include "aten/tensor.h"

namespace at::ops {

// The values that `tensor` has as `dtype`, contiguous and held in float, double or int64.
inline Tensor widened(const Tensor& tensor, ScalarType dtype) {
  const ScalarType wide = dtype == kDouble ? kDouble : isFloatingType(dtype) ? kFloat : kLong;
  return tensor.detach().to(dtype).to(wide).contiguous();
}

}  // namespace at::ops
