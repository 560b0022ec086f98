// `index` and `index_put` on a plain list, in which an undefined tensor takes a whole dim.
// Subscripts come this way, which saves them the allocations of a c10::List.
#pragma once

#include "aten/ops/support/output.h"

namespace at::ops {

inline bool is_mask(const Tensor& index) {
  return index.scalar_type() == kBool || index.scalar_type() == kByte;
}

Tensor index_by_tensors(const char* op, const Tensor& self, TensorList indices);

Tensor index_put_by_tensors(const Output& out, const Tensor& self, TensorList indices,
                            const Tensor& values, bool accumulate);

}  // namespace at::ops
