// Backward passes. A pass runs on the calling thread and uses no recursion; separate threads may
// run separate graphs at once, even if these share leaves.
//
//   auto grads = torch::autograd::grad({loss}, {weight, bias});
#pragma once

#include <optional>

#include "autograd/node.h"

namespace torch::autograd {

// Adds the gradients of `tensors` to the grad() of every leaf, or only to that of `inputs`.
// A scalar needs no entry in `grad_tensors`. `retain_graph` defaults to `create_graph`.
void backward(const variable_list& tensors, const variable_list& grad_tensors = {},
              std::optional<bool> retain_graph = std::nullopt, bool create_graph = false,
              const variable_list& inputs = {});

// Returns the gradients of `outputs` with respect to `inputs`, and changes no leaf's grad(). With
// `allow_unused`, that of an input that was not used is undefined.
variable_list grad(const variable_list& outputs, const variable_list& inputs,
                   const variable_list& grad_outputs = {},
                   std::optional<bool> retain_graph = std::nullopt, bool create_graph = false,
                   bool allow_unused = false);

}  // namespace torch::autograd
