// What the activations share. Each has a fused backward operator, grad * f'(x), which has
// derivatives of its own.
#pragma once

#include <initializer_list>

#include "aten/generated/activation_ops.h"

namespace at::ops {

// Throws unless the type that `dtype` computes in can hold each of `numbers`.
inline void check_parameters(const char* op, ScalarType dtype,
                             std::initializer_list<Scalar> numbers) {
  for (const Scalar& number : numbers)
    check_fits(op, number, isReducedFloatingType(dtype) ? kFloat : dtype);
}

// Records the derivatives of `result`, which is backward(grad_output, self).
// second_order(grad, x) gives grad * f''(x).
template <typename FirstOrder, typename SecondOrder>
void record_fused_backward(const char* node, const Tensor& result, const Tensor& grad_output,
                           const Tensor& self, FirstOrder backward, SecondOrder second_order) {
  record(node, result, wrt(grad_output, save(self), backward),
         wrt(self, save(grad_output, self),
             [second_order](const Tensor& grad, const Tensor& first, const Tensor& x) {
               return second_order(grad * first, x);
             }));
}

// The same for a piecewise linear function.
template <typename FirstOrder>
void record_fused_backward(const char* node, const Tensor& result, const Tensor& grad_output,
                           const Tensor& self, FirstOrder backward) {
  record(node, result, wrt(grad_output, save(self), backward),
         wrt(self, [](const Tensor& grad) { return at::zeros_like(grad); }));
}

// In place, these functions keep only their result. Its sign tells that of the input unless the
// negative branch is flipped.
inline void check_result_tells_sign(const char* op, const char* parameter, const Scalar& value) {
  TORCH_CHECK(value.toDouble() >= 0, op,
              ": the backward pass of the in-place form is not possible with a negative ",
              parameter, ", got ", value, ". Call the out-of-place version instead.");
}

}  // namespace at::ops
