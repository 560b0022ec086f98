// What all losses share: the `reduction` argument, and constant weights.
#pragma once

#include <cstdint>

#include "aten/ops/support/derivative.h"

namespace at::ops {

inline void check_reduction(const char* op, int64_t reduction) {
  TORCH_CHECK(reduction >= Reduction::None && reduction < Reduction::END, op,
              ": reduction must be None (0), Mean (1) or Sum (2), got ", reduction);
}

inline void check_constant(const char* op, const char* argument, OptionalTensor tensor) {
  TORCH_CHECK(!needs_grad(*tensor), op, ": not differentiable with respect to argument '", argument,
              "'. This input cannot have requires_grad True.");
}

// Differentiable.
inline Tensor reduce_losses(const char* op, const Tensor& losses, int64_t reduction) {
  check_reduction(op, reduction);
  if (reduction == Reduction::None) return losses;
  return reduction == Reduction::Mean ? losses.mean() : losses.sum();
}

// What each of `count` losses counts for in the result.
inline double share_of_loss(int64_t reduction, int64_t count) {
  return reduction == Reduction::Mean ? 1 / static_cast<double>(count) : 1;
}

}  // namespace at::ops
