// Between tensors and plain elements. Only sparse tensors need operators for this.
#pragma once

#include "aten/tensor.h"
#include "aten/tests/runner/case.h"

namespace at::cases {

Tensor to_tensor(const Operand& operand);
std::vector<Tensor> to_tensors(const std::vector<Operand>& operands);

// Everything but the alias. A sparse tensor gives its dense values.
Answer observe(const Tensor& tensor);

}  // namespace at::cases
