// The free operators of namespace at. docs/operators.md lists them.
//
//   at::Tensor y = at::relu(at::mm(x, w) + 1);
#pragma once

#include "aten/generated/functions.h"
#include "aten/tensor_operators.h"

namespace at {

// The dtype that an element-wise operator gives these operands.
ScalarType result_type(const Tensor& a, const Tensor& b);
ScalarType result_type(const Tensor& a, const Scalar& b);
ScalarType result_type(const Scalar& a, const Tensor& b);

inline int64_t numel(const Tensor& tensor) { return tensor.numel(); }
inline int64_t size(const Tensor& tensor, int64_t dim) { return tensor.size(dim); }
inline int64_t stride(const Tensor& tensor, int64_t dim) { return tensor.stride(dim); }
inline bool is_floating_point(const Tensor& tensor) { return tensor.is_floating_point(); }

}  // namespace at
