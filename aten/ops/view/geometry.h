// What the view operators share: a geometry to edit, and the gradient of a view that selects part
// of its input.
#pragma once

#include <cstdint>

#include "aten/ops/support/support.h"

namespace at::ops {

struct Geometry {
  explicit Geometry(const Tensor& tensor)
      : sizes(tensor.sizes()), strides(tensor.strides()), offset(tensor.storage_offset()) {}

  void insert(int64_t dim, int64_t size, int64_t stride) {
    sizes.insert(sizes.begin() + dim, size);
    strides.insert(strides.begin() + dim, stride);
  }

  void erase(int64_t dim) {
    sizes.erase(sizes.begin() + dim);
    strides.erase(strides.begin() + dim);
  }

  // Keeps `length` positions of `dim`, from `start` on.
  void narrow(int64_t dim, int64_t start, int64_t length) {
    offset += start * strides[dim];
    sizes[dim] = length;
  }

  Tensor view_of(const Tensor& self) const { return make_view(self, sizes, strides, offset); }

  DimVector sizes;
  DimVector strides;
  int64_t offset;
};

// Like wrap_dim, for operators that need the dim to exist.
inline int64_t wrap_existing_dim(const char* op, int64_t dim, const Tensor& self) {
  TORCH_CHECK_INDEX(self.dim() > 0, op, ": cannot be applied to a 0-dim tensor");
  return wrap_dim(op, dim, self.dim());
}

// The gradient of `self` is zero except in the part that `select_part` views.
template <typename SelectPart>
void record_part(const char* node, const Tensor& result, const Tensor& self,
                 SelectPart select_part) {
  if (!needs_grad(self)) return;
  record(node, result,
         wrt(self, [sizes = DimVector(self.sizes()), select_part](const Tensor& grad) {
           Tensor whole = grad.new_zeros(sizes);
           select_part(whole).copy_(grad);
           return whole;
         }));
}

}  // namespace at::ops
