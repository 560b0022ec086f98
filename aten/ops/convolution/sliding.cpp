#include "aten/ops/convolution/sliding.h"

#include <algorithm>

namespace at::ops {

int64_t checked_size(const char* op, int64_t a, int64_t b, int64_t c) {
  int64_t size = 0;
  TORCH_CHECK(!__builtin_mul_overflow(a, b, &size) && !__builtin_add_overflow(size, c, &size), op,
              ": the size ", a, " * ", b, " + ", c, " overflows");
  return size;
}

void Sliding::check(const char* op) const {
  TORCH_CHECK(std::ranges::min(stride) > 0, op, ": stride must be positive, got ",
              IntArrayRef(stride));
  TORCH_CHECK(std::ranges::min(dilation) > 0, op, ": dilation must be positive, got ",
              IntArrayRef(dilation));
  TORCH_CHECK(std::ranges::min(padding) >= 0, op, ": padding must not be negative, got ",
              IntArrayRef(padding));
}

int64_t Sliding::reach(const char* op, IntArrayRef kernel, size_t dim) const {
  TORCH_CHECK(kernel[dim] > 0, op, ": the kernel's sizes must be positive, got ", kernel);
  return checked_size(op, dilation[dim], kernel[dim] - 1);
}

DimVector Sliding::positions(const char* op, IntArrayRef image, IntArrayRef kernel) const {
  DimVector sizes;
  for (size_t dim = 0; dim < image.size(); ++dim) {
    const int64_t padded = checked_size(op, padding[dim], 2, image[dim]);
    const int64_t span = reach(op, kernel, dim);
    TORCH_CHECK(span < padded, op, ": a kernel of sizes ", kernel, " with dilation ",
                IntArrayRef(dilation), " does not fit in an image of sizes ", image,
                " with padding ", IntArrayRef(padding));
    sizes.push_back(((padded - span - 1) / stride[dim]) + 1);
  }
  return sizes;
}

DimVector Sliding::pixels(const char* op, IntArrayRef positions, IntArrayRef kernel,
                          IntArrayRef output_padding) const {
  DimVector sizes;
  for (size_t dim = 0; dim < positions.size(); ++dim) {
    const int64_t last = checked_size(op, positions[dim] - 1, stride[dim], reach(op, kernel, dim));
    const int64_t padded = checked_size(op, last, 1, checked_size(op, output_padding[dim], 1, 1));
    sizes.push_back(checked_size(op, padding[dim], -2, padded));
  }
  return sizes;
}

}  // namespace at::ops
