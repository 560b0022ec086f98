#include <algorithm>

#include "aten/generated/assemble_kernels.h"
#include "aten/generated/memory_kernels.h"
#include "aten/parallel/parallel.h"

namespace at {

void cpu::concatenate_into(const Array& out, ArrayRef<Array> parts, int64_t dim) {
  SmallVector<int64_t, 8> starts;
  int64_t start = 0;
  int64_t largest = 0;
  for (const Array& part : parts) {
    starts.push_back(start);
    if (part.numel > 0) start += part.sizes[dim];
    largest = std::max(largest, part.numel);
  }
  const bool parts_are_blocks =
      out.is_contiguous && std::all_of(out.sizes.begin(), out.sizes.begin() + dim,
                                       [](int64_t size) { return size == 1; });
  const auto copy_parts = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Array& part = parts[i];
      copy_elements({out.as<char>() + starts[i] * out.strides[dim] * out.itemsize(), part.sizes,
                     out.strides, part.numel, out.dtype, parts_are_blocks},
                    part);
    }
  };
  // A large part is copied by all threads. Small ones are shared out among them.
  const int64_t count = std::ssize(parts);
  if (largest > internal::GRAIN_SIZE) return copy_parts(0, count);
  if (largest > 0) parallel_for(0, count, internal::GRAIN_SIZE / largest, copy_parts);
}

}  // namespace at
