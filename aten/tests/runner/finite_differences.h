// Compares autograd's derivative of a float64 function with central differences, along one random
// direction per variable.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "aten/tensor.h"
#include "aten/tests/runner/case.h"

namespace at::cases {

// An undefined output counts as zeros.
using Function = std::function<std::vector<Tensor>(const std::vector<Tensor>&)>;

// Contiguous float64 in [-1, 1).
Operand random_operand(const Sizes& sizes, int64_t seed);

// Takes the function's `count` variables and then a cotangent for each output, and returns the
// variables' gradients, which can be differentiated again.
Function gradient_of(const Function& function, size_t count);

// `point` is contiguous. Throws a Difference, which calls variable i "input labels[i]", or "a
// cotangent" for a negative label.
void compare_with_differences(const std::string& what, const Function& function,
                              const std::vector<Operand>& point, const Sizes& labels);

}  // namespace at::cases
