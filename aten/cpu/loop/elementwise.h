// Runs an inner loop over broadcast operands of any strides and dtypes, on threads. The inner loop
// sees only runs of consecutive elements of the types that it computes in: operands that are not
// like that pass through a small buffer. Kernels usually reach this through map-inl.h.
#pragma once

#include <cstdint>

#include "aten/cpu/array.h"
#include "c10/function_ref.h"

namespace at::cpu {

// runs[0] is the output and the rest are the inputs. The output may be one of the inputs.
using InnerLoop = function_ref<void(void* const* runs, int64_t count)>;

struct LoopTypes {
  ScalarType output;
  ScalarType inputs;
};

// operands[0] is the output. `grain` is the number of elements that is worth a thread.
void run_elementwise(ArrayRef<const Array*> operands, LoopTypes types, int64_t grain,
                     InnerLoop inner_loop);

}  // namespace at::cpu
