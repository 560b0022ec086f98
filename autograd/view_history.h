// The nodes that describe a view as a window on its base. Sizes, strides and offset say all there
// is to say, so a view remembers nothing of the operators that made it, and costs nothing until
// someone writes.
#pragma once

#include "autograd/node.h"

namespace torch::autograd::detail {

// The history of `view`, given that of its base.
Edge read_window(const at::Tensor& view, const at::Tensor& base, Edge base_origin);

// The history of `base` once `view` has been overwritten with values whose history is `written`.
Edge write_window(const at::Tensor& view, const at::Tensor& base, Edge base_origin, Edge written);

}  // namespace torch::autograd::detail
