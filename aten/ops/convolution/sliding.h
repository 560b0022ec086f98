// The sizes that a sliding kernel gives, and the checks that keep them from overflowing.
#pragma once

#include <cstdint>

#include "aten/tensor.h"

namespace at::ops {

// One value for each spatial dim.
struct Sliding {
  DimVector stride;
  DimVector padding;
  DimVector dilation;

  // Throws for a stride or dilation below 1, and for negative padding.
  void check(const char* op) const;

  // How many places the kernel has in each dim of the padded image. Throws if it has none.
  DimVector positions(const char* op, IntArrayRef image, IntArrayRef kernel) const;

  // The image that a transposed convolution makes. Its sizes may be zero or negative.
  DimVector pixels(const char* op, IntArrayRef positions, IntArrayRef kernel,
                   IntArrayRef output_padding) const;

  // The distance from the first tap of the kernel to its last.
  int64_t reach(const char* op, IntArrayRef kernel, size_t dim) const;
};

// a * b + c. Throws if that overflows.
int64_t checked_size(const char* op, int64_t a, int64_t b, int64_t c = 0);

}  // namespace at::ops
