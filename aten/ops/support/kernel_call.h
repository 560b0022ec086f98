// Turns tensors into what CPU kernels take. The generated calls in at::kernels use this.
#pragma once

#include "aten/cpu/array.h"
#include "aten/ops/support/allocate.h"
#include "aten/ops/support/checks.h"

namespace at::kernels {

using ops::check_cpu;
using ops::OptionalTensor;

inline cpu::Array to_array(const Tensor& tensor) {
  const TensorImpl& impl = *tensor.unsafeGetTensorImpl();
  return {impl.data(),  impl.sizes(),       impl.strides(),
          impl.numel(), impl.scalar_type(), impl.is_contiguous()};
}

inline cpu::Array to_array(OptionalTensor tensor) { return to_array(*tensor); }

inline SmallVector<cpu::Array, 8> to_array(TensorList tensors) {
  SmallVector<cpu::Array, 8> arrays;
  arrays.reserve(tensors.size());
  for (const Tensor& tensor : tensors) arrays.push_back(to_array(tensor));
  return arrays;
}

}  // namespace at::kernels
