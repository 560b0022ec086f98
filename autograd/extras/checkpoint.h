// Activation checkpointing: trades time for memory. The operators inside `function` save nothing
// for the backward pass, which runs `function` again, with the same random numbers.
//
//   Tensor y = checkpoint([=](const variable_list& x) { return block->forward(x[0]); }, {x})[0];
//
// `function` is kept until then, so it must capture by value what may not live as long. It must
// compute the same both times. Tensors that it captures get their gradients too.
#pragma once

#include "autograd/extras/tensor_function.h"

namespace torch::autograd {

variable_list checkpoint(detail::TensorFunction function, const variable_list& inputs);

}  // namespace torch::autograd
