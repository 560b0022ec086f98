// The one differentiable product behind mm, bmm, mv, dot, matmul, linear and their add- forms.
// Transposition is a flag, so neither it nor its derivative makes views or extra nodes.
//
//   multiply(out, "AddmmBackward0", {input}, {weight, /*transposed=*/true}, {bias});
#pragma once

#include "aten/ops/support/allocate.h"
#include "aten/ops/support/output.h"

namespace at::ops {

struct Factor {
  const Tensor& tensor;
  bool transposed = false;  // In its last two dims. Never set for a vector.
};

struct Scaling {
  const Tensor& addend = undefined_tensor();
  Scalar beta = 1;
  Scalar alpha = 1;
};

// alpha * a @ b + beta * addend, with matmul's rules for vectors and batch dims. Both factors have
// at least one dim; all else is checked here. `node` names the step in the autograd graph.
Tensor multiply(const Output& out, const char* node, Factor a, Factor b,
                const Scaling& scaling = {});

}  // namespace at::ops
