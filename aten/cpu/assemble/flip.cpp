#include "aten/generated/assemble_kernels.h"
#include "aten/generated/memory_kernels.h"

namespace at {

// A copy from the far end, with strides that lead backwards.
void cpu::flip_into(const Array& out, const Array& self, IntArrayRef dims) {
  if (self.numel == 0) return;
  DimVector strides(self.strides);
  char* last = self.as<char>();
  for (const int64_t dim : dims) {
    last += (self.sizes[dim] - 1) * strides[dim] * self.itemsize();
    strides[dim] = -strides[dim];
  }
  copy_elements(out, {last, self.sizes, strides, self.numel, self.dtype, /*is_contiguous=*/false});
}

}  // namespace at
