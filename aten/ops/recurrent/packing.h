// Packed sequences: the rows of each time step in turn, with the longest sequences first.
#pragma once

#include "aten/tensor.h"

namespace at::ops {

struct Packed {
  Tensor rows;
  DimVector batch_sizes;
};

// Checks that `batch_sizes` describes `data`, and drops any rows that it leaves over.
Packed checked_packing(const char* op, const Tensor& data, const Tensor& batch_sizes);

}  // namespace at::ops
