// Checks derivatives against central differences, for every element of every input that requires
// grad. Use small float64 inputs, away from points where the function has a kink.
//
//   gradcheck([](const variable_list& x) { return x[0].sin() * x[1]; }, {a, b});
#pragma once

#include "autograd/extras/tensor_function.h"

namespace torch::autograd {

struct GradcheckOptions {
  double eps = 1e-6;
  double atol = 1e-5;
  double rtol = 1e-3;
  // Whether a mismatch throws, naming the element, or only makes the result false.
  bool raise_exception = true;
};

// `function` sees copies of the inputs.
bool gradcheck(const detail::TensorFunction& function, const variable_list& inputs,
               const GradcheckOptions& options = {});

// The same for second derivatives.
bool gradgradcheck(const detail::TensorFunction& function, const variable_list& inputs,
                   const GradcheckOptions& options = {});

}  // namespace torch::autograd
