// Views of one part of a tensor.

#include <algorithm>

#include "aten/generated/view_ops.h"
#include "aten/ops/view/geometry.h"

namespace at {

Tensor ops::select(const Tensor& self, int64_t dim, int64_t index) {
  dim = wrap_existing_dim("select", dim, self);
  const int64_t size = self.sizes()[dim];
  TORCH_CHECK_INDEX(index >= -size && index < size, "select: index ", index,
                    " out of range for tensor of size ", self.sizes(), " at dimension ", dim);
  Geometry geometry(self);
  geometry.narrow(dim, index < 0 ? index + size : index, 1);
  geometry.erase(dim);
  Tensor result = geometry.view_of(self);
  record_part("SelectBackward0", result, self,
              [dim, index](const Tensor& whole) { return whole.select(dim, index); });
  return result;
}

Tensor ops::slice(const Tensor& self, int64_t dim, std::optional<int64_t> start,
                  std::optional<int64_t> end, int64_t step) {
  dim = wrap_existing_dim("slice", dim, self);
  TORCH_CHECK(step > 0, "slice: step must be positive, got ", step);
  const int64_t size = self.sizes()[dim];
  const auto position = [size](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  };
  const int64_t first = position(start.value_or(0));
  const int64_t last = position(end.value_or(size));
  const int64_t length = last > first ? (last - first - 1) / step + 1 : 0;
  Geometry geometry(self);
  geometry.narrow(dim, first, length);
  // A step that large leaves one element, whose stride does not matter.
  if (int64_t stride = 0; !__builtin_mul_overflow(geometry.strides[dim], step, &stride)) {
    geometry.strides[dim] = stride;
  }
  Tensor result = geometry.view_of(self);
  record_part("SliceBackward0", result, self, [dim, first, last, step](const Tensor& whole) {
    return whole.slice(dim, first, last, step);
  });
  return result;
}

Tensor ops::narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length) {
  dim = wrap_existing_dim("narrow", dim, self);
  const int64_t size = self.sizes()[dim];
  TORCH_CHECK_INDEX(start >= -size && start <= size, "narrow: start must be in [", -size, ", ",
                    size, "] for dim ", dim, " of sizes ", self.sizes(), ", got ", start);
  if (start < 0) start += size;
  TORCH_CHECK(length >= 0 && length <= size - start, "narrow: length must be in [0, ", size - start,
              "] for start ", start, " in dim ", dim, " of sizes ", self.sizes(), ", got ", length);
  return ops::slice(self, dim, start, start + length, 1);
}

Tensor ops::narrow(const Tensor& self, int64_t dim, const Tensor& start, int64_t length) {
  TORCH_CHECK(start.dim() == 0 && isIntegralType(start.scalar_type(), /*includeBool=*/false),
              "narrow: start must be a 0-dim integer tensor, got ", start.toString(),
              start.sizes());
  return ops::narrow(self, dim, start.item<int64_t>(), length);
}

Tensor ops::diagonal(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  dim1 = wrap_dim("diagonal", dim1, self.dim());
  dim2 = wrap_dim("diagonal", dim2, self.dim());
  TORCH_CHECK(dim1 != dim2, "diagonal: the two dims must differ, but both are ", dim1);
  const int64_t rows = self.sizes()[dim1];
  const int64_t columns = self.sizes()[dim2];
  const int64_t length = std::max<int64_t>(
      offset >= 0 ? std::min(rows, columns - offset) : std::min(rows + offset, columns), 0);
  Geometry geometry(self);
  if (length > 0) geometry.narrow(offset >= 0 ? dim2 : dim1, std::abs(offset), length);
  geometry.insert(self.dim(), length, self.strides()[dim1] + self.strides()[dim2]);
  geometry.erase(std::max(dim1, dim2));
  geometry.erase(std::min(dim1, dim2));
  Tensor result = geometry.view_of(self);
  record_part("DiagonalBackward0", result, self, [offset, dim1, dim2](const Tensor& whole) {
    return whole.diagonal(offset, dim1, dim2);
  });
  return result;
}

}  // namespace at
