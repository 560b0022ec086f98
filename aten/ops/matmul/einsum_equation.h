// Reads an einsum equation, and checks it against the sizes of the operands.
//
//   label_dims("ij,jk->ki", {a, b});  // a has labels {1, 2} and b {2, 0}; 2 is summed.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "aten/tensor.h"

namespace at::ops {

// Labels are numbered from 0: first the dims of the result, in order, and then those that are
// summed. Each dim that an ellipsis covers is a label too.
struct EinsumLabels {
  int64_t count = 0;
  int64_t output_rank = 0;
  std::vector<DimVector> of_operands;
};

EinsumLabels label_dims(std::string_view equation, TensorList operands);

}  // namespace at::ops
