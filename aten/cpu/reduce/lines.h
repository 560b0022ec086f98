// A contiguous array seen as [outer, length, inner], for kernels that work along one dim.
#pragma once

#include <cstdint>

#include "aten/cpu/array.h"

namespace at::cpu {

struct Lines {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};

// A 0-dim array is one line of one element. The array must not be empty.
inline Lines lines_along(const Array& array, int64_t dim) {
  Lines lines;
  for (int64_t d = 0; d < array.dim(); ++d) {
    if (d < dim) lines.outer *= array.sizes[d];
    if (d == dim) lines.length = array.sizes[d];
    if (d > dim) lines.inner *= array.sizes[d];
  }
  return lines;
}

}  // namespace at::cpu
