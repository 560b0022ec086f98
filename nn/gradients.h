// What zero_grad does to one parameter, for modules and optimizers alike.
#pragma once

#include "aten/tensor.h"

namespace torch::nn::detail {

inline void clear_gradient(const at::Tensor& parameter, bool set_to_none) {
  if (!parameter.defined() || !parameter.grad().defined()) return;
  at::Tensor& gradient = parameter.mutable_grad();
  if (set_to_none) {
    gradient.reset();
    return;
  }
  // A backward pass with create_graph leaves a history, which must not reach the next pass.
  if (gradient.requires_grad()) gradient = gradient.detach();
  gradient.zero_();
}

}  // namespace torch::nn::detail
